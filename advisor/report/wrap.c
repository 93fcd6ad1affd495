#include "report/wrap.h"

#include <stdbool.h>
#include <string.h>

void ov_wrap_words(GString *out, const char *text, long column, long indent)
{
    size_t lead = strspn(text, " ");
    g_string_append_len(out, text, (gssize)lead);
    column += (long)lead;
    g_auto(GStrv) words = g_strsplit_set(text + lead, " \t\n", -1);
    for (char **word = words; *word; word++) {
        long width = g_utf8_strlen(*word, -1);
        if (width > 0 && word > words && column + 1 + width > OV_PAGE_WIDTH) {
            column = indent + (long)lead;
            g_string_append_printf(out, "\n%*s", (int)column, "");
        } else if (width > 0 && word > words) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += width;
    }
    g_string_append_c(out, '\n');
}

static const char *end_of_shell_word(const char *next)
{
    for (bool quoted = false; *next && (quoted || *next != ' '); next++) {
        quoted ^= *next == '\'';
        next += !quoted && *next == '\\' && next[1];
    }
    return next;
}

void ov_wrap_command(GString *out, const char *command, long indent)
{
    const long room = OV_PAGE_WIDTH - (long)strlen(" \\");
    long column = indent;
    g_string_append_printf(out, "%*s", (int)indent, "");
    for (const char *word = command; *word;) {
        const char *end = end_of_shell_word(word);
        long width = g_utf8_strlen(word, end - word);
        if (word > command && column + 1 + width > room) {
            column = indent + 2;
            g_string_append_printf(out, " \\\n%*s", (int)column, "");
        } else if (word > command) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append_len(out, word, end - word);
        column += width;
        word = end + (*end == ' ');
    }
    g_string_append_c(out, '\n');
}
