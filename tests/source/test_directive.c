#include "source/directive.h"
#include "support/support.h"

#include <string.h>

/* Each directive as "name(argument)|clause(argument)|...;". */
static char *summary_of(const char *text, size_t length)
{
    g_autoptr(OvFile) file = ov_file_new("a.c", text, length);
    g_autoptr(GPtrArray) directives = ov_directives_of(file);
    GString *summary = g_string_new(NULL);
    for (guint i = 0; i < directives->len; i++) {
        const OvDirective *directive = directives->pdata[i];
        assert_true(directive->span.end <= length);
        g_string_append(summary, directive->name);
        if (directive->argument) {
            g_string_append_printf(summary, "(%s)", directive->argument);
        }
        for (guint k = 0; k < directive->clauses->len; k++) {
            const OvClause *clause = &g_array_index(directive->clauses, OvClause, k);
            g_string_append_printf(summary, clause->argument ? "|%s(%s)" : "|%s", clause->name,
                                   clause->argument);
        }
        g_string_append_c(summary, ';');
    }
    return g_string_free(summary, FALSE);
}

static void assert_summary(const char *text, const char *expected)
{
    g_autofree char *summary = summary_of(text, strlen(text));
    assert_string_equal(summary, expected);
}

static void names_end_where_clauses_begin(void **state)
{
    assert_summary("#pragma omp parallel for simd ordered, nowait",
                   "parallel for simd|ordered|nowait;");
    assert_summary("#pragma omp critical (a)\n#pragma omp atomic update",
                   "critical(a);atomic|update;");
    assert_summary("#pragma omp ordered simd\n#pragma omp cancel for", "ordered|simd;cancel|for;");
    assert_summary("#pragma omp target update to(a[0:f(n)])", "target update|to(a[0:f(n)]);");
}

static void comments_and_strings_hold_no_directive(void **state)
{
    assert_summary("/*\n#pragma omp for\n*/ // \\\n#pragma omp for\n"
                   "s = R\"x(\n#pragma omp for\n)x\"; t = \"/*\"; u = 1'000;\n"
                   "#define P #pragma omp for\n#pragma once\n"
                   "/* a */ # pragma omp barrier // b\n",
                   "barrier;");
}

static void a_string_over_several_lines_is_quoted_on_one(void **state)
{
    assert_summary("#pragma omp error message(\"a\\\r\nb\" R\"(c\r\nd)\")",
                   "error|message(\"ab\" R\"(c d)\");");
}

static void lists_name_variables_and_not_bounds_or_modifiers(void **state)
{
    const char *text = "#pragma omp simd reduction(max : m, h[0:n]) linear(p : step) private(a::b)";
    g_autoptr(OvFile) file = ov_file_new("a.c", text, strlen(text));
    g_autoptr(GPtrArray) directives = ov_directives_of(file);
    for (char *const *name = OV_WORDS("m", "h", "p", "b"); *name; name++) {
        assert_non_null(
            ov_directive_listing(directives->pdata[0], "reduction linear private", *name));
    }
    for (char *const *name = OV_WORDS("max", "n", "step"); *name; name++) {
        assert_null(ov_directive_listing(directives->pdata[0], "reduction linear private", *name));
    }
    assert_null(ov_directive_listing(directives->pdata[0], "private", "m"));
}

static void any_spacing_reads_the_same(void **state)
{
    static const char *const gaps[] = {" ",     "\t", " \\\n", " \\\r\n  ", " /* caf\xe9\n */ ",
                                       " \\ \n"};
    static const char *const tokens[] = {"#", "pragma", "omp", "parallel", "for", "reduction",
                                         "(", "+",      ":",   "s",        ")",   "nowait"};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new(g_rand_boolean(random) ? "\xef\xbb\xbf" : "");
        for (size_t i = 0; i < G_N_ELEMENTS(tokens); i++) {
            g_string_append(text, gaps[g_rand_int_range(random, 0, G_N_ELEMENTS(gaps))]);
            g_string_append(text, tokens[i]);
        }
        g_string_append(text, g_rand_boolean(random) ? "\r\nfor" : "\nfor");
        assert_summary(text->str, "parallel for|reduction(+ : s)|nowait;");
        /* Cut anywhere, it is still read within its bytes. */
        g_free(summary_of(text->str, g_rand_int_range(random, 0, (int)text->len)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_end_where_clauses_begin),
        cmocka_unit_test(comments_and_strings_hold_no_directive),
        cmocka_unit_test(a_string_over_several_lines_is_quoted_on_one),
        cmocka_unit_test(lists_name_variables_and_not_bounds_or_modifiers),
        cmocka_unit_test(any_spacing_reads_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
