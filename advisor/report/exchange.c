#include "report/exchange.h"

#include "report/figures.h"
#include "report/json.h"
#include "report/page.h"

GString *ov_export_start(void)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{\"schema\":%d,\"export\":[", OV_JSON_SCHEMA);
    return text;
}

void ov_export_add(GString *text, const OvParcel *parcel)
{
    g_autoptr(json_t) item = ov_record_to_json(&ov_parcel_type, parcel);
    g_autofree char *line = json_dumps(item, JSON_COMPACT | JSON_ENSURE_ASCII);
    g_string_append(text, text->str[text->len - 1] == '[' ? "\n" : ",\n");
    g_string_append(text, line);
}

char *ov_export_finish(GString *text)
{
    return g_string_free(g_string_append(text, "\n]}\n"), FALSE);
}

char *ov_arrival_sentence(const OvArrival *arrival)
{
    static const char *const openings[] = {
        [OV_ARRIVAL_ADDED] = "Imported as study",
        [OV_ARRIVAL_UPDATED] = "Imported over an earlier state of study",
        [OV_ARRIVAL_KNOWN] = "Nothing new: it is already here as study",
    };
    return g_strdup_printf("%s %ld.", openings[arrival->outcome], arrival->study);
}

char *ov_report_arrivals(const GPtrArray *arrivals, const OvStudy *last, OvStyle style)
{
    if (style.format == OV_FORMAT_JSON) {
        json_t *members = ov_json_study_members(last);
        json_object_set_new(members, "imported", ov_list_to_json(&ov_arrival_type, arrivals));
        return ov_json_document(members);
    }
    if (arrivals->len == 1) {
        return ov_report_study(last, style);
    }
    OvPage page = ov_page_start(style);
    OvTable table = ov_table_start("study|outcome|program", "rll");
    guint counts[OV_ARRIVAL_KNOWN + 1] = {0};
    for (guint i = 0; i < arrivals->len; i++) {
        const OvArrival *arrival = arrivals->pdata[i];
        counts[arrival->outcome]++;
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_count(arrival->study));
        ov_table_cell(&table, "%s", ov_arrival_names[arrival->outcome]);
        ov_table_take(&table, g_strdup(arrival->program));
    }
    ov_page_table(&page, &table);
    ov_page_say(&page, "%u added, %u updated, %u already here.", counts[OV_ARRIVAL_ADDED],
                counts[OV_ARRIVAL_UPDATED], counts[OV_ARRIVAL_KNOWN]);
    return ov_page_finish(&page);
}

char *ov_report_forgotten(const GArray *ids, OvStyle style)
{
    g_autoptr(json_t) numbers = json_array();
    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++) {
        json_array_append_new(numbers, json_integer(g_array_index(ids, long, i)));
        g_string_append_printf(listed, "%s%ld", i > 0 ? ", " : "", g_array_index(ids, long, i));
    }
    if (style.format == OV_FORMAT_JSON) {
        return ov_json_document(json_pack("{sO}", "forgotten", numbers));
    }
    OvPage page = ov_page_start(style);
    ov_page_say(&page, "Forgot stud%s %s.", ids->len == 1 ? "y" : "ies", listed->str);
    return ov_page_finish(&page);
}
