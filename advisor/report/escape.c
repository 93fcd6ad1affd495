#include "report/escape.h"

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
        if (character != '\n' && character != '\t' && !g_unichar_isprint(character)) {
            g_string_append_printf(printable, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        } else {
            g_string_append_unichar(printable, character);
        }
    }
    return g_string_free(printable, FALSE);
}

char *ov_markdown_text(const char *text)
{
    g_autofree char *printable = g_strdelimit(ov_printable(text), "\n", ' ');
    GString *escaped = g_string_new(NULL);
    for (const char *next = printable; *next; next++) {
        if (strchr("\\`*_[]<>|&~#$", *next) ||
            (next == printable && strchr("-+=", *next) && next[1])) {
            g_string_append_c(escaped, '\\');
        }
        g_string_append_c(escaped, *next);
    }
    return g_string_free(escaped, FALSE);
}

char *ov_csv_field(const char *text)
{
    g_autofree char *printable = g_strdelimit(ov_printable(text), "\n", ' ');
    GString *field = g_string_new(printable);
    char *after_number = NULL;
    g_ascii_strtod(printable, &after_number);
    char first = printable[strspn(printable, " \t")];
    if (first && strchr("=+-@", first) && *after_number) {
        g_string_prepend_c(field, '\''); /* or a spreadsheet would run it */
    }
    if (strpbrk(field->str, ",;\"\t")) {
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_prepend_c(field, '"');
        g_string_append_c(field, '"');
    }
    return g_string_free(field, FALSE);
}
