#include "report/hints.h"

#include "base/words.h"

/* Up to the place for the option, unless it is there. */
static const char HINT[] =
    "(?:`|\\| )ovadvise (?:report|apply|history|export|import|bench|main\\.c)\\b"
    "(?: \\d+)?+(?! --db)";

static gboolean add_option(const GMatchInfo *match, GString *text, void *database)
{
    g_autofree char *command = g_match_info_fetch(match, 0);
    g_autofree char *quoted = ov_word_quote(database);
    g_string_append_printf(text, "%s --db %s", command, quoted);
    return FALSE;
}

char *ov_hints_for_database(const char *text, const char *database)
{
    if (!database) {
        return g_strdup(text);
    }
    g_autoptr(GRegex) hint = g_regex_new(HINT, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(hint, text, -1, 0, 0, add_option, (char *)database, NULL);
}
