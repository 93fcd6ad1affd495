#include "measure/results/vocabulary.h"

#include "base/embedded.h"

enum {
    LONGEST_LABEL_BYTES = 160,
    MOST_KNOWN_LABELS = 20000,
    MOST_KNOWN_LINES = 5000,
};

/* In the order of OvSays and OvSpanKind. */
static const char *const LABELS[] = {
    "speed",      "throughput",   "clock",     "time",       "rate",         "timing_section",
    "step",       "simulated",    "statistic", "threads",    "per_thread",   "thread_id",
    "work_item",  "process",      "memory",    "date",       "residual",     "result",
    "setting",    "announcement", "verdict",   "short_time", "microseconds", "nanoseconds",
    "per_second", "memory_unit",  "placement", "average",
};
static const char *const UNITS[] = {"seconds", "other_time", "minutes"};
static const char *const SPANS[] = {"date", "file_name", "banner"};

struct OvVocabulary {
    GPtrArray *meanings; /* a GRegex for each bit of OvSays */
    GPtrArray *spans;
    GRegex *recent;
    GHashTable *known; /* label to OvSays: long outputs repeat a few labels */
    GHashTable *plain; /* lines without a span, with every digit made 0 */
    GString *label;
};

static GRegex *compile(const char *pattern)
{
    g_autoptr(GError) error = NULL;
    GRegex *regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, &error);
    if (!regex) {
        g_error("rules/results.ini: %s", error->message);
    }
    return regex;
}

static void add_pattern(GPtrArray *patterns, GKeyFile *keys, const char *group, const char *key,
                        const char *before, const char *after)
{
    g_autofree char *value = g_key_file_get_value(keys, group, key, NULL);
    g_assert(value);
    g_autofree char *pattern = g_strconcat(before, "(?:", value, ")", after, NULL);
    g_ptr_array_add(patterns, compile(pattern));
}

static GRegex *compile_recent(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    int year = g_date_time_get_year(now);
    long epoch = g_date_time_to_unix(now) / 1000000;
    g_autofree char *pattern =
        g_strdup_printf("(?<!\\d)((%d|%d)(?!\\d)|(%d|%d)[01]\\d[0-3]\\d|(%ld|%ld)\\d{6})", year,
                        year - 1, year, year - 1, epoch, epoch - 1);
    return compile(pattern);
}

OvVocabulary *ov_vocabulary_new(void)
{
    g_autoptr(GKeyFile) keys = ov_embedded_key_file("rules/results.ini");
    OvVocabulary *vocabulary = g_new0(OvVocabulary, 1);
    vocabulary->meanings = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    vocabulary->spans = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(LABELS); i++) {
        add_pattern(vocabulary->meanings, keys, "labels", LABELS[i], "(?<!\\S)", "(?!\\S)");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        add_pattern(vocabulary->meanings, keys, "units", UNITS[i], "^([(\\[] )?", "(?!\\S)");
    }
    add_pattern(vocabulary->meanings, keys, "labels", "per_rank", "(?<!\\S)", "(?!\\S)");
    for (size_t i = 0; i < G_N_ELEMENTS(SPANS); i++) {
        add_pattern(vocabulary->spans, keys, "spans", SPANS[i], "", "");
    }
    vocabulary->recent = compile_recent();
    vocabulary->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    vocabulary->plain = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    vocabulary->label = g_string_new(NULL);
    return vocabulary;
}

void ov_vocabulary_free(OvVocabulary *vocabulary)
{
    g_ptr_array_unref(vocabulary->meanings);
    g_ptr_array_unref(vocabulary->spans);
    g_regex_unref(vocabulary->recent);
    g_hash_table_unref(vocabulary->known);
    g_hash_table_unref(vocabulary->plain);
    g_string_free(vocabulary->label, TRUE);
    g_free(vocabulary);
}

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || (c & 0x80);
}

/* "MaxAbsDiff(s):" becomes "max abs diff ( s ) :". Returns whether there is a word in it. */
static bool normalize(GString *label, const char *text, size_t length)
{
    bool has_word = false;
    g_string_truncate(label, 0);
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isspace(text[i]) || text[i] == '_') {
            continue;
        }
        bool continues = i > 0 && is_in_word(text[i]) && is_in_word(text[i - 1]) &&
                         !(g_ascii_isupper(text[i]) && g_ascii_islower(text[i - 1]));
        if (label->len > 0 && !continues) {
            g_string_append_c(label, ' ');
        }
        g_string_append_c(label, g_ascii_tolower(text[i]));
        has_word |= is_in_word(text[i]);
    }
    return has_word;
}

guint32 ov_vocabulary_read(OvVocabulary *vocabulary, const char *text, size_t length)
{
    size_t skipped = length > LONGEST_LABEL_BYTES ? length - LONGEST_LABEL_BYTES : 0;
    if (!normalize(vocabulary->label, text + skipped, length - skipped)) {
        return 0;
    }
    const char *label = vocabulary->label->str;
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(vocabulary->known, label, NULL, &known)) {
        return GPOINTER_TO_UINT(known);
    }
    /* So many different labels are data. Saying nothing of them keeps them compared. */
    if (g_hash_table_size(vocabulary->known) >= MOST_KNOWN_LABELS) {
        return 0;
    }
    guint32 says = 0;
    for (guint i = 0; i < vocabulary->meanings->len; i++) {
        says |= g_regex_match(vocabulary->meanings->pdata[i], label, 0, NULL) ? 1U << i : 0;
    }
    g_hash_table_insert(vocabulary->known, g_strdup(label), GUINT_TO_POINTER(says));
    return says;
}

bool ov_vocabulary_find(const OvVocabulary *vocabulary, OvSpanKind kind, const char *line,
                        int length, int *start, int *end)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match_full(vocabulary->spans->pdata[kind], line, length, *start, 0, &match,
                              NULL) &&
           g_match_info_fetch_pos(match, 0, start, end);
}

bool ov_vocabulary_has_span(OvVocabulary *vocabulary, const char *line, int length)
{
    g_autofree char *form = g_strndup(line, length);
    for (char *at = form; *at; at++) {
        *at = g_ascii_isdigit(*at) ? '0' : *at;
    }
    if (g_hash_table_contains(vocabulary->plain, form)) {
        return false;
    }
    for (guint i = 0; i < vocabulary->spans->len; i++) {
        if (g_regex_match_full(vocabulary->spans->pdata[i], line, length, 0, 0, NULL, NULL)) {
            return true;
        }
    }
    if (g_hash_table_size(vocabulary->plain) >= MOST_KNOWN_LINES) {
        g_hash_table_remove_all(vocabulary->plain);
    }
    g_hash_table_add(vocabulary->plain, g_steal_pointer(&form));
    return false;
}

bool ov_vocabulary_is_recent(const OvVocabulary *vocabulary, const char *text, size_t length)
{
    return g_regex_match_full(vocabulary->recent, text, (gssize)length, 0, 0, NULL, NULL);
}
