#include "measure/results/spans.h"

#include <string.h>

enum {
    LONGEST_SEARCHED_LINE_BYTES = 4096,
};

/* Sets [*from, *to) to the tokens of the next span, searching from token `*from`. */
static bool find(const OvText *text, const OvVocabulary *vocabulary, OvSpanKind kind,
                 const OvLine *line, guint *from, guint *to)
{
    if (*from >= line->count) {
        return false;
    }
    const OvToken *tokens = ov_line_tokens(text, line);
    int start = (int)(tokens[*from].start - line->start);
    int end = 0;
    if (!ov_vocabulary_find(vocabulary, kind, text->bytes + line->start,
                            (int)(line->end - line->start), &start, &end)) {
        return false;
    }
    while (ov_token_end(&tokens[*from]) <= line->start + start) {
        (*from)++;
    }
    for (*to = *from + 1; *to < line->count && tokens[*to].start < line->start + end;) {
        (*to)++;
    }
    return true;
}

static void merge(OvText *text, OvLine *line, guint from, guint to, OvHint hint)
{
    OvToken *tokens = ov_line_tokens(text, line);
    tokens[from] = (OvToken){.start = tokens[from].start,
                             .length = ov_token_end(&tokens[to - 1]) - tokens[from].start,
                             .kind = OV_TOKEN_SPAN,
                             .hint = hint};
    g_array_remove_range(text->tokens, line->first + from + 1, to - from - 1);
    line->count -= to - from - 1;
}

static bool is_version_or_compiler(const OvText *text, const OvVocabulary *vocabulary,
                                   const OvToken *word, const OvToken *number)
{
    const char *bytes = text->bytes + word->start;
    const char *after = text->bytes + ov_token_end(number);
    int start = 0;
    int end = 0;
    return g_ascii_strncasecmp(bytes, "version", strlen("version")) == 0 ||
           (after[0] == '.' && g_ascii_isdigit(after[1])) ||
           ov_vocabulary_find(vocabulary, OV_SPAN_BANNER, bytes, (int)word->length, &start, &end);
}

/* Whether token `at` begins something else than a banner: "area 4.2", "n=5", "PASSED". */
static bool ends_banner(const OvText *text, OvVocabulary *vocabulary, const OvLine *line, guint at)
{
    const OvToken *token = ov_line_tokens(text, line) + at;
    if (token->kind == OV_TOKEN_NOT_FINITE) {
        return text->bytes[token->start] != '*';
    }
    /* "gcc: 1.23456" names who computed a number: no version has that many digits. */
    if (token->kind == OV_TOKEN_REAL && token->last_place < -2) {
        return true;
    }
    if (token->kind != OV_TOKEN_WORD || strchr("-/=", text->bytes[token->start - 1])) {
        return false;
    }
    bool assigns = at + 2 < line->count && ov_token_is_one_of(text, token + 1, ":=");
    const OvToken *value = token + 1 + assigns;
    bool is_label = at + 1 < line->count && ov_token_is_number(value) &&
                    (assigns || value->start > ov_token_end(token)) &&
                    !is_version_or_compiler(text, vocabulary, token, value);
    return is_label ||
           (ov_tokens_say(text, vocabulary, token, 1) & (OV_SAYS_VERDICT | OV_SAYS_RESULT));
}

static void merge_banners(OvText *text, OvVocabulary *vocabulary, OvLine *line)
{
    for (guint from = 0, to = 0; find(text, vocabulary, OV_SPAN_BANNER, line, &from, &to); from++) {
        const OvToken *tokens = ov_line_tokens(text, line);
        while (from > 0 && tokens[from - 1].kind == OV_TOKEN_WORD &&
               !(ov_tokens_say(text, vocabulary, &tokens[from - 1], 1) &
                 (OV_SAYS_VERDICT | OV_SAYS_RESULT))) {
            from--;
        }
        while (to < line->count && !ends_banner(text, vocabulary, line, to)) {
            to++;
        }
        merge(text, line, from, to, OV_HINT_BANNER);
    }
}

/* A date long past is data, unless its label says otherwise. */
static void merge_dated(OvText *text, OvVocabulary *vocabulary, OvLine *line, OvSpanKind kind)
{
    for (guint from = 0, to = 0; find(text, vocabulary, kind, line, &from, &to); from++) {
        const OvToken *tokens = ov_line_tokens(text, line);
        const char *span = text->bytes + tokens[from].start;
        size_t length = ov_token_end(&tokens[to - 1]) - tokens[from].start;
        bool is_now = ov_vocabulary_is_recent(vocabulary, span, length);
        if (kind == OV_SPAN_DATE) {
            bool is_time_of_day = span[1] == ':' || span[2] == ':';
            is_now |=
                is_time_of_day || (ov_tokens_say(text, vocabulary, tokens, from) & OV_SAYS_DATE);
        }
        merge(text, line, from, to, is_now ? OV_HINT_DATE : OV_HINT_DATE_IF_VARIES);
    }
}

void ov_spans_merge(OvText *text, OvVocabulary *vocabulary, OvLine *line)
{
    if (line->end - line->start > LONGEST_SEARCHED_LINE_BYTES) {
        return;
    }
    /* The patterns are slow, and most lines of a long output are plain numbers. */
    const OvToken *tokens = ov_line_tokens(text, line);
    bool has_word = false;
    bool has_joined_numbers = false;
    for (guint i = 0; i < line->count; i++) {
        has_word |= tokens[i].kind == OV_TOKEN_WORD && tokens[i].length > 1;
        has_joined_numbers |= i > 0 && ov_token_is_number(&tokens[i - 1]) &&
                              tokens[i].start == ov_token_end(&tokens[i - 1]) &&
                              strchr("-/:.", text->bytes[tokens[i].start]);
    }
    if ((has_word || has_joined_numbers) &&
        ov_vocabulary_has_span(vocabulary, text->bytes + line->start,
                               (int)(line->end - line->start))) {
        merge_banners(text, vocabulary, line);
        merge_dated(text, vocabulary, line, OV_SPAN_FILE_NAME);
        merge_dated(text, vocabulary, line, OV_SPAN_DATE);
    }
}
