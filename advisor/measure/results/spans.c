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

/* Whether token `at` begins something else than a banner: "sum 42", "n=5", "PASSED". */
static bool ends_banner(const OvText *text, OvVocabulary *vocabulary, const OvLine *line, guint at)
{
    const OvToken *token = ov_line_tokens(text, line) + at;
    if (token->kind == OV_TOKEN_NOT_FINITE) {
        return text->bytes[token->start] != '*';
    }
    if (token->kind != OV_TOKEN_WORD || strchr("-/=", text->bytes[token->start - 1])) {
        return false;
    }
    guint32 says = ov_tokens_say(text, vocabulary, token, 1);
    bool assigns = at + 2 < line->count && ov_token_is_one_of(text, token + 1, ":=");
    bool has_number = at + 1 < line->count && ov_token_is_number(token + 1 + assigns);
    bool is_version = g_ascii_strncasecmp(text->bytes + token->start, "version", 7) == 0;
    return (says & (OV_SAYS_VERDICT | OV_SAYS_RESULT)) || (assigns && has_number && !is_version);
}

static void merge_banners(OvText *text, OvVocabulary *vocabulary, OvLine *line)
{
    for (guint from = 0, to = 0; find(text, vocabulary, OV_SPAN_BANNER, line, &from, &to); from++) {
        const OvToken *tokens = ov_line_tokens(text, line);
        guint32 trigger = tokens[from].start;
        while (from > 0 && tokens[from - 1].kind == OV_TOKEN_WORD &&
               !(ov_tokens_say(text, vocabulary, &tokens[from - 1], 1) &
                 (OV_SAYS_VERDICT | OV_SAYS_RESULT))) {
            from--;
        }
        /* "avx2 sum: 42" and "gcc: 1.2345" name a variant of the computation, not a build. */
        bool names_value = to + 2 == line->count && ov_token_is_one_of(text, &tokens[to], ":=") &&
                           tokens[to + 1].kind == OV_TOKEN_REAL && tokens[to + 1].digits > 3 &&
                           tokens[to - 1].start == trigger;
        while (!names_value && to < line->count && !ends_banner(text, vocabulary, line, to)) {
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
    if (has_word) {
        merge_banners(text, vocabulary, line);
        merge_dated(text, vocabulary, line, OV_SPAN_FILE_NAME);
    }
    if (has_word || has_joined_numbers) {
        merge_dated(text, vocabulary, line, OV_SPAN_DATE);
    }
}
