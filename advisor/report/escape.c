#include "report/escape.h"

#include "base/words.h"
#include "report/report.h"

#include <string.h>

char *ov_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        if (character == '\r' && next[1] == '\n') {
            continue;
        }
        if (character == '\n' || character == '\t' || ov_character_is_visible(character)) {
            g_string_append_unichar(printable, character);
        } else {
            g_string_append_printf(printable, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        }
    }
    return g_string_free(printable, FALSE);
}

char *ov_printable_line(const char *text)
{
    return g_strdelimit(ov_printable(text), "\n\t", ' ');
}

/* `start` is the line's first character that is no space. */
static bool is_markup(const char *start, const char *next)
{
    bool after_number = next > start && start + strspn(start, G_CSET_DIGITS) == next;
    bool after_www = next - start >= 3 && g_ascii_strncasecmp(next - 3, "www", 3) == 0;
    return strchr("\\`*_[]<>|&~#$", *next) || (next == start && strchr("-+=", *next)) ||
           (after_number && strchr(".)", *next) && (!next[1] || next[1] == ' ')) ||
           (after_www && *next == '.') || g_str_has_prefix(next, "://");
}

char *ov_markdown_text(const char *text)
{
    g_autofree char *printable = ov_printable_line(text);
    const char *start = printable + strspn(printable, " ");
    GString *escaped = g_string_new(NULL);
    for (const char *next = start; *next; next++) {
        g_string_append(escaped, is_markup(start, next) ? "\\" : "");
        g_string_append_c(escaped, *next);
        /* No backslash keeps this from becoming a mail address or a mention. */
        g_string_append(escaped, *next == '@' ? "<!-- -->" : "");
    }
    return g_string_free(escaped, FALSE);
}

/* Some spreadsheets take the full-width signs too. */
static bool starts_formula(const char *text)
{
    gunichar first = g_utf8_get_char(text + strspn(text, " \""));
    return first && g_utf8_strchr("=+-@\uff1d\uff0b\uff0d\uff20", -1, first);
}

static bool is_plain_number(const char *text)
{
    char *rest = NULL;
    g_ascii_strtod(text, &rest);
    return !*rest && !text[strspn(text, G_CSET_DIGITS "+-.eE")];
}

char *ov_csv_field(const char *text)
{
    g_autofree char *printable = ov_printable_line(text);
    GString *field = g_string_new(NULL);
    bool is_number = is_plain_number(printable);
    for (const char *next = printable; *next; next++) {
        bool may_start_cell = next == printable || next[-1] == ';'; /* in some locales */
        g_string_append(field, may_start_cell && !is_number && starts_formula(next) ? "'" : "");
        g_string_append_c(field, *next);
    }
    if (strpbrk(field->str, ",;\"")) {
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_prepend_c(field, '"');
        g_string_append_c(field, '"');
    }
    return g_string_free(field, FALSE);
}
