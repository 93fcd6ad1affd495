#include "report/json.h"
#include "report/sections.h"

static void show_warnings(OvPage *page, const OvStudy *study)
{
    bool headed = false;
    for (guint i = 0; i < study->warnings->len; i++) {
        const OvWarning *warning = study->warnings->pdata[i];
        if (g_str_equal(warning->code, "unchecked") || g_str_equal(warning->code, "results_vary")) {
            continue; /* the result check's own section says it */
        }
        if (!headed) {
            ov_page_heading(page, "Warnings");
            headed = true;
        }
        ov_page_item(page, "%s.", warning->message);
    }
}

static void show_footer(OvPage *page, const OvStudy *study)
{
    g_autofree char *again = g_strdup_printf(" Again: ovadvise report %ld", study->study);
    ov_page_say(page, "%ld build%s, %ld run%s, %.0f s.%s", study->builds,
                study->builds == 1 ? "" : "s", study->runs, study->runs == 1 ? "" : "s",
                study->seconds, study->study > 0 ? again : "");
}

char *ov_report_study(const OvStudy *study, OvStyle style)
{
    if (style.format == OV_FORMAT_JSON) {
        return ov_json_record(&ov_study_type, study);
    }
    OvPage page = ov_page_start(style);
    if (style.format == OV_FORMAT_CSV) {
        ov_section_trials_csv(&page, study);
        return ov_page_finish(&page);
    }
    ov_section_answer(&page, study);
    show_warnings(&page, study);
    ov_section_result_check(&page, study);
    ov_section_trials(&page, study);
    show_footer(&page, study);
    return ov_page_finish(&page);
}
