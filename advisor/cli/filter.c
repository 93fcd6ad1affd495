#include "cli/filter.h"

#include <stdlib.h>
#include <string.h>

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static GDateTime *moment_of(const char *text, bool is_end)
{
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    g_autoptr(GDateTime) now = g_date_time_new_now(local);
    if (matches("^[0-9]{1,4}[hdw]$", text)) {
        char *unit = NULL;
        int count = (int)strtol(text, &unit, 10);
        return g_date_time_add_hours(now, -count * (*unit == 'h' ? 1 : *unit == 'd' ? 24 : 7 * 24));
    }
    /* A day or a minute lasts until its last second. */
    const char *rest = matches("^[0-9-]+$", text)            ? (is_end ? "T23:59:59" : "T00:00:00")
                       : matches("[T ]\\d\\d:\\d\\d$", text) ? (is_end ? ":59" : ":00")
                                                             : "";
    g_autofree char *whole = g_strconcat(text, rest, NULL);
    return matches("^[1-9]", whole) ? g_date_time_new_from_iso8601(whole, local) : NULL;
}

static bool parse_date(const char *option, const char *text, char **time, GError **error)
{
    if (!text) {
        return true;
    }
    g_autoptr(GDateTime) moment = moment_of(text, g_str_equal(option, "--until"));
    *time = moment ? ov_time_text(moment) : NULL;
    return *time || ov_fail(error, OV_ERROR_USAGE,
                            "%s takes a date such as 2031-01-31 or '2031-01-31 14:30', or an age "
                            "such as 12h, 7d or 2w, not \"%s\"",
                            option, text);
}

/* Sources are stored without it. */
static char *without_dot(const char *path)
{
    return g_strdup(path && g_str_has_prefix(path, "./") ? path + 2 : path);
}

bool ov_filter_parse(const OvFilterOptions *given, const char *text, OvStudyFilter *filter,
                     GError **error)
{
    filter->text = without_dot(text);
    filter->program = without_dot(given->program);
    filter->machine = g_strdup(given->machine);
    filter->compiler = g_strdup(given->compiler);
    return parse_date("--since", given->since, &filter->since, error) &&
           parse_date("--until", given->until, &filter->until, error);
}

void ov_filter_clear(OvStudyFilter *filter)
{
    g_free(filter->text);
    g_free(filter->program);
    g_free(filter->machine);
    g_free(filter->compiler);
    g_free(filter->since);
    g_free(filter->until);
}

bool ov_filter_is_set(const OvStudyFilter *filter)
{
    return filter->text || filter->program || filter->machine || filter->compiler ||
           filter->since || filter->until;
}

GArray *ov_ids_parse(char *const *words, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(long));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (; words && *words; words++) {
        long id = 0;
        if (!ov_parse_count("a study's id", *words, 0, G_MAXINT32, &id, error)) {
            return NULL;
        }
        if (g_hash_table_add(seen, g_memdup2(&id, sizeof id))) {
            g_array_append_val(ids, id);
        }
    }
    return g_steal_pointer(&ids);
}

OvStudy *ov_named_study_load(const OvOptions *options, GError **error)
{
    g_autoptr(GArray) ids = ov_ids_parse(options->operands, error);
    g_autoptr(OvStore) store = ids ? ov_store_open(options->database, false, error) : NULL;
    return store ? ov_store_load_study(
                       store, ids->len > 0 ? g_array_index(ids, long, 0) : OV_UNKNOWN, error)
                 : NULL;
}
