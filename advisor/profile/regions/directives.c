#include "profile/regions/directives.h"

#include <string.h>

/* A directive with its continuation lines: in C, in free-form and in fixed-form Fortran. */
static const char DIRECTIVE[] =
    "^(?:\xef\xbb\xbf)?(?|"
    "[ \\t]*#[ \\t]*pragma[ \\t]+omp\\b((?:[^\\n]*\\\\\\r?\\n)*[^\\n]*)|"
    "(?:[ \\t]*!|[c*])\\$omp[ \\t]"
    "((?:[^\\n!&]*&[^\\n]*\\n)*[^\\n]*(?:\\n[!c*]\\$omp[^\\s][^\\n]*)*))";
static const char FUNCTION_END[] = "^}|^[ \\t]*end[ \\t]*(subroutine|function)|\\z";
static const char COMMENT[] = "//[^\\n]*|/\\*.*?\\*/|!(?!\\$omp)[^\\n]*";

static const struct {
    const char *pattern;
    OvPragmaKind kind;
} KINDS[] = {
    {"^([\\s\\\\]|target|teams|distribute)*parallel", OV_PRAGMA_PARALLEL},
    {"^[\\s\\\\]*barrier\\b", OV_PRAGMA_BARRIER},
    {"^[\\s\\\\]*(end\\s*)?(for|do|loop|scope|workshare)\\b", OV_PRAGMA_LOOP},
    {"^[\\s\\\\]*(end\\s*)?single\\b", OV_PRAGMA_SINGLE},
    {"^[\\s\\\\]*(end\\s*)?sections\\b", OV_PRAGMA_SECTIONS},
};

static bool matches(const char *pattern, const char *words)
{
    return g_regex_match_simple(pattern, words, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void add_directive(GArray *directives, const char *words, OvPragma directive)
{
    directive.nowait = matches("\\bnowait\\b", words);
    for (size_t i = 0; !directive.kind && i < G_N_ELEMENTS(KINDS); i++) {
        directive.kind = matches(KINDS[i].pattern, words) ? KINDS[i].kind : 0;
    }
    if (!directive.kind) {
        return;
    }
    if (!matches("^\\s*end", words)) {
        g_array_append_val(directives, directive);
        return;
    }
    /* Fortran has nowait on the closing directive. */
    for (guint i = directives->len; directive.nowait && i-- > 0;) {
        OvPragma *opening = &g_array_index(directives, OvPragma, i);
        if (opening->kind == directive.kind) {
            opening->nowait = true;
            break;
        }
    }
}

static int count_lines(const char *from, const char *to)
{
    int count = 0;
    for (; from < to; from++) {
        count += *from == '\n';
    }
    return count;
}

static int lines_until(const GRegex *regex, const char *text, gssize length)
{
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (g_regex_match_full(regex, text, length, 0, 0, &match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, NULL);
    }
    return count_lines(text, text + start);
}

GArray *ov_pragmas_parse(const char *text)
{
    GArray *directives = g_array_new(false, false, sizeof(OvPragma));
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_NEWLINE_LF;
    g_autoptr(GRegex) directive = g_regex_new(DIRECTIVE, flags | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) function_end = g_regex_new(FUNCTION_END, flags | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) comment = g_regex_new(COMMENT, flags, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int line = 1;
    int counted = 0;
    int end_line = 0; /* of the function that holds the last directive */
    gssize length = (gssize)strlen(text);
    for (g_regex_match(directive, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 1, &start, &end);
        line += count_lines(text + counted, text + start);
        counted = start;
        g_autofree char *words =
            g_regex_replace_literal(comment, text + start, end - start, 0, " ", 0, NULL);
        OvPragma found = {.line = line, .last_line = line + count_lines(text + start, text + end)};
        if (end_line <= found.last_line) {
            end_line = found.last_line + lines_until(function_end, text + end, length - end);
        }
        found.function_end = end_line;
        add_directive(directives, words, found);
    }
    return directives;
}

const OvPragma *ov_pragma_at(const GArray *directives, int line)
{
    for (guint i = 0; i < directives->len; i++) {
        const OvPragma *directive = &g_array_index(directives, OvPragma, i);
        if (directive->line <= line && line <= directive->last_line) {
            return directive;
        }
    }
    return NULL;
}

const OvPragma *ov_pragma_before(const GArray *directives, int line, int first_line)
{
    for (guint i = directives->len; i-- > 0;) {
        const OvPragma *directive = &g_array_index(directives, OvPragma, i);
        if (directive->line > line || directive->nowait) {
            continue;
        }
        bool is_ours = directive->kind != OV_PRAGMA_PARALLEL && directive->line >= first_line;
        return is_ours ? directive : NULL;
    }
    return NULL;
}

const OvPragma *ov_pragma_after(const GArray *directives, int line, unsigned kinds)
{
    for (guint i = 0; i < directives->len; i++) {
        const OvPragma *directive = &g_array_index(directives, OvPragma, i);
        if (directive->line > line && directive->kind == OV_PRAGMA_PARALLEL) {
            break;
        }
        if (directive->line > line && !directive->nowait && (directive->kind & kinds)) {
            return directive;
        }
    }
    return NULL;
}
