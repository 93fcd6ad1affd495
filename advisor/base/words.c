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
    for (; more && *more; more++) {
        ov_words_add(words, *more);
    }
}

bool ov_words_parse(GStrv *words, const char *text, GError **error)
{
    if (text[strspn(text, " \t\r\n")] == '\0') {
        return true;
    }
    g_auto(GStrv) parsed = NULL;
    if (!g_shell_parse_argv(text, NULL, &parsed, error)) {
        return false;
    }
    ov_words_extend(words, parsed);
    return true;
}

char *ov_word_quote(const char *word)
{
    size_t plain = strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+=/.,:@%");
    return plain > 0 && word[plain] == '\0' ? g_strdup(word) : g_shell_quote(word);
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
