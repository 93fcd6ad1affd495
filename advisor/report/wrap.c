#include "report/wrap.h"

#include <stdbool.h>
#include <string.h>

enum {
    LEAST_INDENT = 2,
};

long ov_text_width(const char *text, gssize length)
{
    const char *end = text + (length < 0 ? strlen(text) : (size_t)length);
    long width = 0;
    for (const char *next = text; next < end; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

static void break_line(GString *out, long indent)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ') {
        g_string_truncate(out, out->len - 1);
    }
    bool has_text = out->len > 0 && out->str[out->len - 1] != '\n';
    g_string_append_printf(out, "%s%*s", has_text ? "\n" : "", (int)indent, "");
}

void ov_wrap_words(GString *out, const char *text, long column, long indent)
{
    size_t lead = strspn(text, " ");
    g_string_append_len(out, text, (gssize)lead);
    column += (long)lead;
    g_auto(GStrv) words = g_strsplit_set(text + lead, " \t\n", -1);
    for (char **word = words; *word; word++) {
        long width = ov_text_width(*word, -1);
        long gap = width > 0 && word > words;
        /* A long word, such as a path, gives up indentation to stay whole. */
        long start = MIN(indent + (long)lead, MAX(OV_PAGE_WIDTH - width, LEAST_INDENT));
        if (width > 0 && column + gap + width > OV_PAGE_WIDTH && column + gap > start) {
            break_line(out, start);
            column = start;
        } else if (gap) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += width;
    }
    g_string_append_c(out, '\n');
}

/* Whether what begins here has rules of its own, so that no break after it is known to be safe: a
 * comment, a here-document, or a substitution other than that of ov_word_quote. */
static bool is_opaque(const char *next, char quote)
{
    return *next == '`' || g_str_has_prefix(next, "${") ||
           (g_str_has_prefix(next, "$(") && !g_str_has_prefix(next, "$(printf '")) ||
           (!quote &&
            (*next == '#' || g_str_has_prefix(next, "<<") || g_str_has_prefix(next, "$'")));
}

static const char *end_of_shell_word(const char *next)
{
    for (char quote = '\0'; *next && (quote || *next != ' '); next++) {
        if (quote != '\'' && is_opaque(next, quote)) {
            return next + strlen(next);
        }
        if (*next == quote) {
            quote = '\0';
        } else if (!quote && (*next == '\'' || *next == '"')) {
            quote = *next;
        } else if (quote != '\'' && *next == '\\' && next[1]) {
            next++;
        }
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
        long width = ov_text_width(word, end - word);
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
