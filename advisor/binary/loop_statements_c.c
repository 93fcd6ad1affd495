#include "binary/loop_statements.h"

#include <string.h>

typedef struct {
    const char *text;
    int length;
    int line;
    int directive_line; /* of an OpenMP directive just before it, or 0 */
    bool shares_work;
    int collapses;
    int partner; /* for an opening bracket, the index of the closing one; else its own */
    int expression_end, statement_end;
} Token;

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* To the first `stop` or end of a line that no backslash escapes. */
static const char *skip_to(const char *at, char stop)
{
    for (; *at && *at != stop && *at != '\n'; at++) {
        if (at[0] == '\\' && at[1]) {
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
        }
    }
    return at;
}

static const char *skip_past(const char *at, const char *end_mark)
{
    const char *end = strstr(at, end_mark);
    return end ? end + strlen(end_mark) : at + strlen(at);
}

static const char *skip_literal(const char *at)
{
    const char *end = skip_to(at + 1, *at);
    return end + (*end == *at);
}

static const char *skip_token(const char *at)
{
    if (at[0] == 'R' && at[1] == '"') {
        g_autofree char *mark = g_strdup_printf(")%.*s\"", (int)strcspn(at + 2, "("), at + 2);
        return skip_past(at, mark);
    }
    if (*at == '"' || *at == '\'') {
        return skip_literal(at);
    }
    const char *end = at + 1;
    while (is_word_character(*at) &&
           (is_word_character(*end) || (*end == '\'' && g_ascii_isdigit(*at)))) {
        end++;
    }
    return end;
}

static bool is_openmp_directive(const char *at)
{
    at += 1 + strspn(at + 1, " \t");
    return g_str_has_prefix(at, "pragma") &&
           g_str_has_prefix(at + 6 + strspn(at + 6, " \t"), "omp");
}

/* The directive's name ends before the first bracket or comment. */
static bool hands_out_chunks(const char *directive, size_t length)
{
    g_autofree char *text = g_strndup(directive, length);
    return g_regex_match_simple("^[^(/]*\\b(for|loop|taskloop)\\b", text, G_REGEX_RAW, 0);
}

static GArray *read_tokens(const char *text)
{
    GArray *tokens = g_array_new(false, false, sizeof(Token));
    int line = 1, directive_line = 0, collapses = 0;
    bool shares_work = false;
    for (const char *at = text, *end; *at; at = end) {
        if (g_ascii_isspace(*at)) {
            end = at + 1;
        } else if (at[0] == '/' && at[1] == '*') {
            end = skip_past(at + 2, "*/");
        } else if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
            if (*at == '#' && !directive_line && is_openmp_directive(at)) {
                directive_line = line;
            }
            end = skip_to(at, '\n');
            if (*at == '#' && directive_line) {
                shares_work |= hands_out_chunks(at, end - at);
                collapses += ov_directive_collapses(at, end - at);
            }
        } else {
            end = skip_token(at);
            Token token = {at,        (int)(end - at), line, directive_line, shares_work,
                           collapses, (int)tokens->len};
            g_array_append_val(tokens, token);
            directive_line = collapses = 0;
            shares_work = false;
        }
        for (; at < end; at++) {
            line += *at == '\n';
        }
    }
    return tokens;
}

static void pair_brackets(Token *tokens, int count)
{
    g_autofree int *open = g_new(int, count + 1);
    int depth = 0;
    for (int i = 0; i < count; i++) {
        if (strchr("({", tokens[i].text[0])) {
            open[depth++] = i;
        } else if (strchr(")}", tokens[i].text[0]) && depth > 0) {
            tokens[open[--depth]].partner = i;
        }
    }
}

static bool is(const GArray *tokens, int index, const char *word)
{
    if (index >= (int)tokens->len) {
        return false;
    }
    const Token *token = &g_array_index(tokens, Token, index);
    return token->length == (int)strlen(word) && strncmp(token->text, word, token->length) == 0;
}

static int partner(const GArray *tokens, int index)
{
    return index < (int)tokens->len ? g_array_index(tokens, Token, index).partner : index;
}

/* The index of the last token of the statement that starts at `at`. */
static int statement_end(const GArray *tokens, int at)
{
    return at < (int)tokens->len ? g_array_index(tokens, Token, at).statement_end : at;
}

/* The first ; or } from `at` on that is in no bracket. */
static int expression_end(const GArray *tokens, int at)
{
    return at < (int)tokens->len ? g_array_index(tokens, Token, at).expression_end : at;
}

static int find_statement_end(const GArray *tokens, int at)
{
    if (is(tokens, at, "for") || is(tokens, at, "while") || is(tokens, at, "switch") ||
        is(tokens, at, "if")) {
        int body = partner(tokens, at + 1 + is(tokens, at + 1, "constexpr")) + 1;
        int end = statement_end(tokens, body);
        bool has_else = is(tokens, at, "if") && is(tokens, end + 1, "else");
        return has_else ? statement_end(tokens, end + 2) : end;
    }
    if (is(tokens, at, "{")) {
        return partner(tokens, at);
    }
    return expression_end(tokens, is(tokens, at, "do") ? statement_end(tokens, at + 1) + 1 : at);
}

/* Backwards, so that each end follows from known ones, however deep the nesting. */
static void find_ends(GArray *tokens)
{
    for (int i = (int)tokens->len; i-- > 0;) {
        Token *token = &g_array_index(tokens, Token, i);
        token->expression_end =
            strchr(";}", token->text[0]) ? i : expression_end(tokens, token->partner + 1);
        token->statement_end = find_statement_end(tokens, i);
    }
}

static int line_of(const GArray *tokens, int index)
{
    return g_array_index(tokens, Token, MIN(index, (int)tokens->len - 1)).line;
}

GArray *ov_loop_statements_of_c(const char *text)
{
    g_autoptr(GArray) tokens = read_tokens(text);
    pair_brackets((Token *)tokens->data, (int)tokens->len);
    find_ends(tokens);
    g_autofree bool *closes_do = g_new0(bool, tokens->len + 1);
    GArray *loops = g_array_new(false, false, sizeof(OvLoopStatement));
    for (int i = 0; i < (int)tokens->len; i++) {
        bool is_do = is(tokens, i, "do");
        if (!is_do && !is(tokens, i, "for") && (!is(tokens, i, "while") || closes_do[i])) {
            continue;
        }
        if (is_do) {
            int test = statement_end(tokens, i + 1) + 1;
            closes_do[MIN(test, (int)tokens->len)] = true;
        }
        const Token *token = &g_array_index(tokens, Token, i);
        OvLoopStatement loop = {
            .first_line = token->directive_line ? token->directive_line : token->line,
            .line = token->line,
            .head_end_line = line_of(tokens, is_do ? i : partner(tokens, i + 1)),
            .end_line = line_of(tokens, statement_end(tokens, i)),
            .shares_work = token->shares_work,
            .collapses = token->collapses,
            .tests_at_end = is_do,
        };
        g_array_append_val(loops, loop);
    }
    return loops;
}
