/* NULL-terminated string lists, as commands and flags are. NULL counts as an empty list. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define OV_WORDS(...) ((char *[]){__VA_ARGS__, NULL})

size_t ov_words_count(char *const *words);
bool ov_words_contain(char *const *words, const char *word);
bool ov_words_equal(char *const *a, char *const *b);

/* Whether `word` is one of the space-separated `words`; the second needs no NUL after it. */
bool ov_word_among(const char *word, const char *words);
bool ov_letters_among(const char *word, size_t length, const char *words);

/* Whether `word` starts with one of the space-separated `stems`. */
bool ov_word_starts(const char *word, const char *stems);

/* These append copies to `*words`, which may start as NULL. */
void ov_words_add(GStrv *words, const char *word);
void ov_words_addf(GStrv *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ov_words_extend(GStrv *words, char *const *more);

/* Appends the words of `text` as a shell would split them. Fails on an unclosed quote. */
bool ov_words_parse(GStrv *words, const char *text, GError **error);

/* Whether a terminal shows it, and does no more. Tabs and line ends do not count. */
bool ov_character_is_visible(gunichar character);

/* Text that sh, bash, zsh and ov_words_parse read back as the same word or words; quoted only where
 * needed. Bytes that could not be shown or pasted are spelled through printf. */
char *ov_word_quote(const char *word);
char *ov_words_quote(char *const *words);
