#include "base/words.h"

#include <string.h>

size_t ov_words_count(char *const *words)
{
    return words ? g_strv_length((GStrv)words) : 0;
}

bool ov_words_contain(char *const *words, const char *word)
{
    return words && g_strv_contains((const char *const *)words, word);
}

static void take(GStrv *words, char *word)
{
    size_t count = ov_words_count(*words);
    *words = g_renew(char *, *words, count + 2);
    (*words)[count] = word;
    (*words)[count + 1] = NULL;
}

bool ov_words_equal(char *const *a, char *const *b)
{
    return ov_words_count(a) == ov_words_count(b) &&
           (!a || !b || g_strv_equal((const char *const *)a, (const char *const *)b));
}

bool ov_letters_among(const char *word, size_t length, const char *words)
{
    while (*words) {
        const char *end = strchrnul(words, ' ');
        if (words + length == end && memcmp(word, words, length) == 0) {
            return true;
        }
        words = end + (*end == ' ');
    }
    return false;
}

bool ov_word_among(const char *word, const char *words)
{
    return ov_letters_among(word, strlen(word), words);
}

bool ov_word_starts(const char *word, const char *stems)
{
    while (*stems) {
        const char *end = strchrnul(stems, ' ');
        if (strncmp(word, stems, end - stems) == 0) {
            return true;
        }
        stems = end + (*end == ' ');
    }
    return false;
}

void ov_words_add(GStrv *words, const char *word)
{
    take(words, g_strdup(word));
}

void ov_words_addf(GStrv *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    take(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void ov_words_extend(GStrv *words, char *const *more)
{
    size_t added = ov_words_count(more);
    if (added > 0) {
        size_t count = ov_words_count(*words);
        *words = g_renew(char *, *words, count + added + 1);
        for (size_t i = 0; i <= added; i++) {
            (*words)[count + i] = g_strdup(more[i]);
        }
    }
}

/* What spelled_by_printf writes. */
static const char BY_PRINTF[] = "\"\\$\\(printf '((?:[\\w/. ]|\\\\[0-3][0-7]{2})*)'\\)(\\n*)\"";

static gboolean requote(const GMatchInfo *match, GString *text, void *unused G_GNUC_UNUSED)
{
    g_autofree char *spelled = g_match_info_expand_references(match, "\\1\\2", NULL);
    g_autofree char *word = g_strcompress(spelled);
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append(text, quoted);
    return FALSE;
}

bool ov_words_parse(GStrv *words, const char *text, GError **error)
{
    if (text[strspn(text, " \t\r\n")] == '\0') {
        return true;
    }
    g_auto(GStrv) parsed = NULL;
    g_autoptr(GRegex) by_printf = g_regex_new(BY_PRINTF, G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_eval(by_printf, text, -1, 0, 0, requote, NULL, NULL);
    if (!g_shell_parse_argv(plain ? plain : text, NULL, &parsed, error)) {
        return false;
    }
    ov_words_extend(words, parsed);
    return true;
}

bool ov_character_is_visible(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return g_unichar_isprint(character) && type != G_UNICODE_LINE_SEPARATOR &&
           type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

static bool is_visible(const char *word)
{
    if (!g_utf8_validate(word, -1, NULL)) {
        return false;
    }
    while (*word && ov_character_is_visible(g_utf8_get_char(word))) {
        word = g_utf8_next_char(word);
    }
    return !*word;
}

/* dash has no $'...'. A substitution drops final line ends, so those follow as they are. */
static char *spelled_by_printf(const char *word)
{
    const char *end = word + strlen(word);
    while (end > word && end[-1] == '\n') {
        end--;
    }
    GString *spelled = g_string_new("\"$(printf '");
    for (const char *next = word; next < end; next++) {
        bool is_plain = g_ascii_isalnum(*next) || strchr("_/. ", *next);
        g_string_append_printf(spelled, is_plain ? "%c" : "\\%03o", (guchar)*next);
    }
    g_string_append_printf(spelled, "')%s\"", end);
    return g_string_free(spelled, FALSE);
}

char *ov_word_quote(const char *word)
{
    size_t plain = strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+=/.,:@%");
    bool names_a_program = word[0] == '=' || strstr(word, ":="); /* to zsh */
    if (plain > 0 && word[plain] == '\0' && !names_a_program) {
        return g_strdup(word);
    }
    return is_visible(word) ? g_shell_quote(word) : spelled_by_printf(word);
}

char *ov_words_quote(char *const *words)
{
    GString *line = g_string_new(NULL);
    for (size_t i = 0; words && words[i]; i++) {
        g_autofree char *quoted = ov_word_quote(words[i]);
        g_string_append_printf(line, "%s%s", i > 0 ? " " : "", quoted);
    }
    return g_string_free(line, FALSE);
}
