#include "binary/loop_statements.h"
#include "support/support.h"

/* "3-5" for each loop, after "2:" if a directive on line 2 shares it out, or "2/" for another. */
static void assert_loops(GArray *found, const char *expected)
{
    g_autoptr(GArray) loops = found;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < loops->len; i++) {
        const OvLoopStatement *loop = &g_array_index(loops, OvLoopStatement, i);
        if (loop->first_line != loop->line) {
            g_string_append_printf(text, "%d%c", loop->first_line, loop->shares_work ? ':' : '/');
        }
        g_string_append_printf(text, "%d-%d ", loop->line, loop->end_line);
    }
    assert_string_equal(g_strchomp(text->str), expected);
}

static char *as_saved_on_windows(const char *text)
{
    GString *saved = g_string_new(text);
    g_string_replace(saved, "\n", "\r\n", 0);
    g_string_replace(saved, "note", "n\xf6te", 0);
    return g_string_free(g_string_prepend(saved, "\xef\xbb\xbf"), false);
}

static void finds_the_loops_of_c(G_GNUC_UNUSED void **state)
{
    const char *text = "void f() { /* note: for (;;) {\n"
                       " */ puts(\"while (\\\" {\"); c = '{'; n = 1'000; s = R\"x(for \" {)x\";\n"
                       "#pragma omp parallel \\\n"
                       "    for\n"
                       "for (i = 0; i < n; i++) // for {\n"
                       "    if (a) b();\n"
                       "    else for (auto x : {1, 2})\n"
                       "        g([&] { h();\n"
                       "        });\n"
                       "do {\n"
                       "#pragma omp simd\n"
                       "    for (;;) ;\n"
                       "} while (more);\n"
                       "while (more) {\n"
                       "} }\n";
    const char *expected = "3:5-9 7-9 10-13 11/12-12 14-15";
    g_autofree char *saved = as_saved_on_windows(text);
    assert_loops(ov_loop_statements_of_c(text), expected);
    assert_loops(ov_loop_statements_of_c(saved), expected);
}

static void a_continued_string_holds_no_loop(G_GNUC_UNUSED void **state)
{
    g_autofree char *saved = as_saved_on_windows("puts(\"run \\\nfor a while\");\nfor (;;);\n");
    assert_loops(ov_loop_statements_of_c(saved), "3-3");
}

static void any_depth_of_nesting_is_read(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) text = g_string_new("for (;;)\n");
    for (int i = 0; i < 200000; i++) {
        g_string_append(text, "if (a)\n");
    }
    assert_loops(ov_loop_statements_of_c(g_string_append(text, "f();\n")->str), "1-200002");
}

static void finds_the_loops_of_fortran(G_GNUC_UNUSED void **state)
{
    const char *text = "double precision done ! note: do i = 1, n\n"
                       "!$OMP PARALLEL DO &\n"
                       "!$OMP PRIVATE(i)\n"
                       "rows: DO j = 1, m\n"
                       "  !$omp simd\n"
                       "  do i = 1, n; done = 1; enddo\n"
                       "  do\n"
                       "  end do\n"
                       "END DO rows\n";
    g_autofree char *saved = as_saved_on_windows(text);
    assert_loops(ov_loop_statements_of_fortran(text, false), "2:4-9 5/6-6 7-8");
    assert_loops(ov_loop_statements_of_fortran(saved, false), "2:4-9 5/6-6 7-8");
    assert_loops(ov_loop_statements_of_fortran("C     DO NOT EDIT\n"
                                               "      DO 10 J = 1, M\n"
                                               "      DO 10, I = 1, N\n"
                                               "   10 A(I, J) = 0\n",
                                               true),
                 "2-4 3-4");
}

static void names_in_clauses_are_no_keywords(G_GNUC_UNUSED void **state)
{
    GArray *loops = ov_loop_statements_of_c(
        "#pragma omp simd reduction(+:force) private(loop, collapsed) collapse (2) // for speed\n"
        "for (;;) for (;;) ;\n");
    assert_int_equal(g_array_index(loops, OvLoopStatement, 0).collapses, 2);
    assert_loops(loops, "1/2-2 2-2");
}

static void tells_the_form_of_fortran_by_its_ending(G_GNUC_UNUSED void **state)
{
    for (char **name = OV_WORDS("a.f", "a.FOR", "a.fpp", "a.f77", "a.F90"); *name; name++) {
        write_file(*name, "cols: do i = 1, n\nend do\n");
        assert_loops(ov_loop_statements_read(*name), g_str_equal(*name, "a.F90") ? "1-2" : "");
    }
}

static void survives_random_fragments(G_GNUC_UNUSED void **state)
{
    char **pieces = OV_WORDS("for ", "do ", "while ", "if ", "else ", "(", ")", "{", "}", ";", "\n",
                             "\"", "'", "/*", "*/", "#", "\\", "R\"", "end do", "10 ", "x", "\xff");
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 0, 30); i > 0; i--) {
            g_string_append(text, pieces[g_rand_int_range(random, 0, ov_words_count(pieces))]);
        }
        g_autofree char *exact = g_strdup(text->str);
        g_autoptr(GArray) loops = round % 4 ? ov_loop_statements_of_c(exact)
                                 : ov_loop_statements_of_fortran(exact, round % 8);
        for (guint i = 0; i < loops->len; i++) {
            const OvLoopStatement *loop = &g_array_index(loops, OvLoopStatement, i);
            assert_in_range(loop->line, loop->first_line, loop->end_line);
        }
    }
}

static void finds_the_innermost_statement_of_any_line(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GString) text = g_string_new(NULL);
    enum {
        LINES = 2000
    };
    int expected[LINES + 1], open[LINES], depth = 0;
    for (int line = 1; line <= LINES; line++) {
        int choice = depth > LINES - line - 1 ? 1 : g_rand_int_range(random, 0, 3);
        if (choice == 0) {
            open[depth++] = line;
        }
        expected[line] = depth > 0 ? open[depth - 1] : 0;
        g_string_append(text, choice == 0            ? "for (;;) {\n"
                              : choice == 1 && depth ? "}\n"
                                                     : "f();\n");
        depth -= choice == 1 && depth > 0;
    }
    g_autoptr(GArray) statements = ov_loop_statements_of_c(text->str);
    ov_loop_statements_nest(statements);
    for (int line = 1; line <= LINES; line++) {
        const OvLoopStatement *statement = ov_loop_statement_at(statements, line);
        assert_int_equal(statement ? statement->line : 0, expected[line]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_loops_of_c),
        cmocka_unit_test(a_continued_string_holds_no_loop),
        cmocka_unit_test(any_depth_of_nesting_is_read),
        cmocka_unit_test(finds_the_loops_of_fortran),
        cmocka_unit_test(names_in_clauses_are_no_keywords),
        fixture_test(tells_the_form_of_fortran_by_its_ending),
        cmocka_unit_test(survives_random_fragments),
        cmocka_unit_test(finds_the_innermost_statement_of_any_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
