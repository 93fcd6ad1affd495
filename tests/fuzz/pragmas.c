/* A source file, through each reader of its text that looks for OpenMP directives. */
#include "binary/loop_statements.h"
#include "fuzz/harness.h"
#include "profile/regions/directives.h"
#include "source/directive.h"

static void describe_clauses(GString *all, const OvDirective *directive)
{
    for (guint i = 0; i < directive->clauses->len; i++) {
        const OvClause *clause = &g_array_index(directive->clauses, OvClause, i);
        g_assert_true(ov_span_holds(directive->span, clause->span));
        g_string_append_printf(all, " %s(%s)", clause->name,
                               clause->argument ? clause->argument : "-");
    }
    const OvClause *listing = ov_directive_listing(directive, "private reduction linear", "x");
    g_assert_true(!listing || strchr(listing->argument, 'x'));
}

static void describe_directives(GString *all, const char *text, size_t size)
{
    g_autoptr(OvFile) file = ov_file_new("a.c", text, size);
    g_autoptr(GPtrArray) directives = ov_directives_of(file);
    guint end = 0;
    for (guint i = 0; i < directives->len; i++) {
        const OvDirective *directive = directives->pdata[i];
        g_assert_true(directive->span.begin >= end && text[directive->span.begin] == '#');
        end = directive->span.end;
        g_assert_true(directive->span.begin < end && end <= size);
        g_string_append_printf(all, "\n%ld %s(%s) %d", ov_file_line(file, directive->span.begin),
                               directive->name, directive->argument ? directive->argument : "-",
                               ov_directive_stands_alone(directive));
        describe_clauses(all, directive);
    }
    g_assert_true(g_utf8_validate(all->str, -1, NULL));
}

static void describe_barriers(GString *all, const char *text)
{
    g_autoptr(GArray) directives = ov_pragmas_parse(text);
    int last_line = 0;
    for (guint i = 0; i < directives->len; i++) {
        const OvPragma *found = &g_array_index(directives, OvPragma, i);
        g_assert_true(last_line < found->line && found->line <= found->last_line);
        last_line = found->last_line;
        g_assert_cmpint(last_line, <=, found->function_end);
        g_assert_true(ov_pragma_at(directives, last_line) == found);
        g_string_append_printf(all, "\n%d %d %d %d %d", found->kind, found->line, last_line,
                               found->function_end, found->nowait);
    }
}

/* Takes `loops`. */
static void describe_loops(GString *all, GArray *loops)
{
    ov_loop_statements_nest(loops);
    for (guint i = 0; i < loops->len; i++) {
        const OvLoopStatement *loop = &g_array_index(loops, OvLoopStatement, i);
        g_assert_true(1 <= loop->first_line && loop->first_line <= loop->line);
        g_assert_true(loop->line <= loop->head_end_line && loop->line <= loop->end_line);
        g_assert_nonnull(ov_loop_statement_at(loops, loop->end_line));
        g_string_append_printf(all, "\n%d %d %d %d %d %d", loop->first_line, loop->line,
                               loop->head_end_line, loop->end_line, loop->shares_work,
                               loop->collapses);
    }
    g_array_unref(loops);
}

/* The first byte picks the reader. */
static char *describe(guchar reader, const char *text, size_t size)
{
    GString *all = g_string_new(NULL);
    if (reader == 'B') {
        describe_barriers(all, text);
    } else if (reader == 'L') {
        describe_loops(all, ov_loop_statements_of_c(text));
    } else if (reader == 'F' || reader == 'f') {
        describe_loops(all, ov_loop_statements_of_fortran(text, reader == 'f'));
    } else {
        describe_directives(all, text, size);
    }
    return g_string_free(all, false);
}

bool fuzz_one(const char *bytes, size_t size)
{
    g_autofree char *found = describe(*bytes, bytes + 1, size - 1);
    if (strlen(bytes) == size && !strchr(bytes, '\r')) {
        g_autofree char *from_windows = with_crlf(bytes + 1);
        g_autofree char *again = describe(*bytes, from_windows, strlen(from_windows));
        g_assert_cmpstr(found, ==, again);
    }
    return *found;
}
