#include "measure/results/summary.h"

#include "measure/results/aside.h"

#include <math.h>
#include <string.h>

enum {
    COMPUTED_DIGITS = 5, /* people type fewer into a constant */
    SHORTEST_CHECKSUM = 6,
    SHORTEST_PICTURE_LINES = 16, /* a logo has fewer */
    MOST_LISTED = 100,
};

typedef struct {
    const GArray *arguments; /* OvToken */
    OvVocabulary *vocabulary;
    bool has_timings;
    bool is_bare_line; /* without words */
} Scene;

static GArray *scan_arguments(char *const *arguments)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(OvToken));
    for (; arguments && *arguments; arguments++) {
        /* From the first digit on, so that -n100 counts. */
        const char *digits = *arguments + strcspn(*arguments, "0123456789.");
        ov_tokens_scan(tokens, digits, 0, strlen(digits), G_MAXUINT, false);
    }
    return tokens;
}

static bool echoes_argument(const OvToken *token, const GArray *arguments)
{
    for (guint i = 0; i < arguments->len; i++) {
        const OvToken *argument = &g_array_index(arguments, OvToken, i);
        if (ov_token_is_number(argument) && fabs(argument->value) == fabs(token->value)) {
            return true;
        }
    }
    return false;
}

static bool has_timings(const OvText *text)
{
    for (guint i = 0; i < text->tokens->len; i++) {
        if (g_array_index(text->tokens, OvToken, i).aside == OV_ASIDE_TIMING) {
            return true;
        }
    }
    return false;
}

static bool is_round(const OvToken *token)
{
    int exponent = 0;
    double size = fabs(token->value);
    if (token->kind == OV_TOKEN_REAL) {
        return token->digits <= 2;
    }
    return (size >= 100 && fmod(size, 100) == 0 && token->digits <= 2) ||
           (size >= 64 && frexp(size, &exponent) == 0.5);
}

/* What a benchmark prints beside its timings: a size, the thread count, a repetition. */
static bool describes_timing(const OvText *text, const OvToken *token, bool is_bare)
{
    const OvColumn *column = ov_token_column(text, token);
    if (token->kind != OV_TOKEN_INTEGER) {
        return is_round(token);
    }
    int exponent = 0;
    bool is_plain = (fmod(token->value, 10) == 0 && token->digits <= 2) ||
                    (fmod(token->value, 1000) == 0 && token->digits <= 3) ||
                    frexp(token->value, &exponent) == 0.5;
    return token->value == (double)text->threads || (!column->jumps && column->changes >= 2) ||
           (is_plain && (!token->labelled || is_bare));
}

/* The word after a number can tell as much as the one before it: "100 iterations". */
static guint32 next_word_says(const OvText *text, const OvLine *line, const OvToken *token,
                              OvVocabulary *vocabulary)
{
    const OvToken *end = ov_line_tokens(text, line) + line->count;
    bool labels_next = end - token > 2 &&
                       (ov_token_is_number(token + 2) || ov_token_is_one_of(text, token + 2, "="));
    return end - token > 1 && token[1].kind == OV_TOKEN_WORD && !labels_next
               ? ov_tokens_say(text, vocabulary, token + 1, 1)
               : 0;
}

static bool number_shows_result(const OvText *text, const OvLine *line, const OvToken *token,
                                const Scene *scene)
{
    if (token->kind == OV_TOKEN_NOT_FINITE) {
        return false;
    }
    guint32 says = token->says | next_word_says(text, line, token, scene->vocabulary);
    bool is_announced = (line->says | line->section_says) & OV_SAYS_ANNOUNCEMENT;
    bool is_setting = says & (OV_SAYS_SETTING | OV_SAYS_THREADS);
    bool is_echo = echoes_argument(token, scene->arguments);
    if (says & (OV_SAYS_RESULT | OV_SAYS_RESIDUAL)) {
        bool is_chosen = is_echo || is_round(token);
        return !(is_chosen && (is_setting || (line->says & OV_SAYS_ANNOUNCEMENT)));
    }
    if (is_echo) {
        return false;
    }
    if (token->kind == OV_TOKEN_REAL && token->digits >= COMPUTED_DIGITS) {
        return !is_setting || !token->labelled || (line->says & OV_SAYS_RESULT);
    }
    bool is_progress = token->kind == OV_TOKEN_INTEGER && text->bytes[ov_token_end(token)] == '%';
    if (token->hint != OV_HINT_NONE || is_progress || is_setting ||
        (line->says & OV_SAYS_ANNOUNCEMENT) ||
        (scene->has_timings && describes_timing(text, token, scene->is_bare_line))) {
        return false;
    }
    return line->count == line->numbers ||
           (!is_round(token) && (!is_announced || token->digits >= 3));
}

static bool is_checksum(const OvText *text, const OvToken *token)
{
    const char *word = text->bytes + token->start;
    return token->length >= SHORTEST_CHECKSUM &&
           strspn(word, "0123456789abcdefABCDEFx") >= token->length &&
           strspn(word, "abcdefABCDEFx") < token->length;
}

/* "PASSED", "answer: yes", "9f86d081" */
static bool words_show_result(const OvText *text, const OvLine *line, OvVocabulary *vocabulary)
{
    const OvToken *tokens = ov_line_tokens(text, line);
    for (guint i = 0; i < line->count; i++) {
        if (tokens[i].kind != OV_TOKEN_WORD || tokens[i].aside != OV_ASIDE_NO) {
            continue;
        }
        bool is_answer = i >= 2 && i + 1 == line->count &&
                         ov_token_is_one_of(text, &tokens[i - 1], ":=") &&
                         (ov_tokens_say(text, vocabulary, &tokens[i - 2], 1) & OV_SAYS_RESULT);
        if (is_answer || is_checksum(text, &tokens[i])) {
            return true;
        }
    }
    return line->says & OV_SAYS_VERDICT;
}

/* A row of a picture or an entry of a list, unlike a message such as "mesh is ready". */
static bool draws(const OvText *text, const OvLine *line)
{
    const OvToken *tokens = ov_line_tokens(text, line);
    for (guint i = 1; i < line->count; i++) {
        if (tokens[i - 1].kind == OV_TOKEN_WORD && tokens[i - 1].length > 1 &&
            tokens[i].kind == OV_TOKEN_WORD && tokens[i].length > 1) {
            return false;
        }
    }
    return line->numbers == 0 && line->says == 0;
}

OvSummary ov_summary_of(const OvReference *reference, char *const *arguments, bool is_file,
                        OvVocabulary *vocabulary)
{
    const OvText *text = reference->text;
    g_autoptr(GArray) argument_tokens = scan_arguments(arguments);
    OvSummary summary = {0};
    guint picture_lines = 0;
    bool has_aside = false;
    bool has_rows = false;
    Scene scene = {argument_tokens, vocabulary, has_timings(text), false};
    for (guint i = 0; i < MIN(text->lines->len, reference->steady_lines); i++) {
        const OvLine *line = ov_text_line(text, i);
        const OvToken *tokens = ov_line_tokens(text, line);
        if (ov_reference_is_per_thread(reference, line)) {
            has_aside = true;
            continue;
        }
        scene.is_bare_line = !ov_tokens_have_word(tokens, line->count);
        has_rows |= scene.is_bare_line && line->numbers > 0;
        for (guint k = 0; k < line->count; k++) {
            has_aside |= tokens[k].aside != OV_ASIDE_NO;
            if (ov_token_is_number(&tokens[k]) && tokens[k].aside == OV_ASIDE_NO) {
                summary.compared_numbers++;
                summary.shows_results =
                    summary.shows_results || number_shows_result(text, line, &tokens[k], &scene);
            }
        }
        bool repeats_words =
            i > 0 && !scene.is_bare_line && line->shape == ov_text_line(text, i - 1)->shape;
        picture_lines = draws(text, line) ? picture_lines + !repeats_words : 0;
        summary.shows_results = summary.shows_results || picture_lines >= SHORTEST_PICTURE_LINES ||
                                words_show_result(text, line, vocabulary);
    }
    summary.shows_results |= is_file && has_rows && !has_aside && text->lines->len > 1;
    return summary;
}

typedef struct {
    const OvReference *reference;
    GPtrArray *list;
    GHashTable *known; /* reason and shape to OvSetAside */
} Listing;

static void list_line(Listing *listing, const OvLine *line, const char *reason, guint32 kind)
{
    /* Past the limit, each reason gets one more entry for all its other lines. */
    g_autofree char *key = g_strdup_printf("%s %u", reason, kind);
    if (!g_hash_table_contains(listing->known, key) &&
        g_hash_table_size(listing->known) >= MOST_LISTED) {
        key[strlen(reason)] = '\0';
    }
    OvSetAside *entry = g_hash_table_lookup(listing->known, key);
    if (!entry) {
        entry = ov_set_aside_new();
        entry->place = g_strdup(listing->reference->place);
        entry->line = line->number;
        entry->lines = 0;
        entry->reason = g_strdup(reason);
        entry->text = ov_line_quote(listing->reference->text, line, NULL);
        g_ptr_array_add(listing->list, entry);
        g_hash_table_insert(listing->known, g_steal_pointer(&key), entry);
    }
    entry->lines++;
}

void ov_summary_list_set_aside(const OvReference *reference, GPtrArray *set_aside)
{
    const OvText *text = reference->text;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Listing listing = {reference, set_aside, known};
    for (guint i = 0; i < text->lines->len; i++) {
        const OvLine *line = ov_text_line(text, i);
        if (ov_reference_is_per_thread(reference, line)) {
            list_line(&listing, line, "one line per thread", line->shape);
            continue;
        }
        guint listed = 1U << OV_ASIDE_NO;
        for (guint k = 0; k < line->count; k++) {
            const OvToken *token = ov_line_tokens(text, line) + k;
            if (!(listed & (1U << token->aside))) {
                listed |= 1U << token->aside;
                list_line(&listing, line, ov_aside_name(token->aside),
                          ov_token_is_number(token) ? token->column : line->shape);
            }
        }
    }
    for (guint i = 0; i < text->ignored->len; i++) {
        list_line(&listing, &g_array_index(text->ignored, OvLine, i), "--ignore", 0);
    }
}
