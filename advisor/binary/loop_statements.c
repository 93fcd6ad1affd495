#include "binary/loop_statements.h"

#include "base/encoding.h"

#include <string.h>

enum {
    MOST_COLLAPSED = 64,
};

static bool has_ending(const char *path, const char *pattern)
{
    return g_regex_match_simple(pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool ov_is_fixed_form(const char *path)
{
    return has_ending(path, "\\.f(or|tn|pp|77)?$");
}

GArray *ov_loop_statements_read(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
        return g_array_new(false, false, sizeof(OvLoopStatement));
    }
    const char *start = text + ov_byte_order_mark_length(text);
    bool is_fixed_form = ov_is_fixed_form(path);
    GArray *statements = is_fixed_form || has_ending(path, "\\.f\\d\\d$")
                             ? ov_loop_statements_of_fortran(start, is_fixed_form)
                             : ov_loop_statements_of_c(start);
    ov_loop_statements_nest(statements);
    return statements;
}

static int compare_statements(const void *left, const void *right)
{
    const OvLoopStatement *a = left, *b = right;
    return a->line - b->line;
}

void ov_loop_statements_nest(GArray *statements)
{
    /* Stable, so loops of one line keep their order. */
    g_array_sort(statements, compare_statements);
    OvLoopStatement *all = (OvLoopStatement *)statements->data;
    for (guint i = 0; i < statements->len; i++) {
        const OvLoopStatement *around = i > 0 ? &all[i - 1] : NULL;
        while (around && around->end_line < all[i].end_line) {
            around = around->parent;
        }
        all[i].parent = around;
        all[i].holds_loop = false;
        if (around) {
            all[around - all].holds_loop = true;
        }
    }
}

guint ov_loop_statements_up_to(const GArray *statements, int line)
{
    const OvLoopStatement *all = (const OvLoopStatement *)statements->data;
    guint low = 0, high = statements->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (all[middle].first_line <= line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const OvLoopStatement *ov_loop_statement_at(const GArray *statements, int line)
{
    guint count = ov_loop_statements_up_to(statements, line);
    const OvLoopStatement *statement =
        count > 0 ? &g_array_index(statements, OvLoopStatement, count - 1) : NULL;
    while (statement && statement->end_line < line) {
        statement = statement->parent;
    }
    return statement;
}

int ov_directive_collapses(const char *directive, size_t length)
{
    g_autofree char *text = g_ascii_strdown(directive, (gssize)length);
    for (const char *at = text; (at = strstr(at, "collapse"));) {
        at += strlen("collapse");
        at += strspn(at, " \t");
        if (*at == '(') {
            return (int)MIN(g_ascii_strtoull(at + 1, NULL, 10), MOST_COLLAPSED);
        }
    }
    return 0;
}
