/* Budgets that hold a few runs of the baseline, so that its first run must serve for much. */
#include "support/cli.h"

/* A run takes over 4 % of the budget. The sleep is left out with -DQUICK. */
#define SHORTLY BRIEFLY, "--budget", "9s"

static void write_program(const char *statements)
{
    g_autofree char *text = g_strdup_printf("#include <omp.h>\n"
                                            "#include <stdio.h>\n"
                                            "#include <stdlib.h>\n"
                                            "#include <unistd.h>\n"
                                            "int main(void)\n"
                                            "{\n"
                                            "    double start = omp_get_wtime();\n"
                                            "#ifdef QUICK\n"
                                            "    int is_quick = 1;\n"
                                            "#else\n"
                                            "    int is_quick = usleep(400000);\n"
                                            "#endif\n"
                                            "    puts(\"sum = 7.485470860550\");\n"
                                            "    %s\n"
                                            "}\n",
                                            statements);
    write_file("main.c", text);
}

static void a_timing_without_a_label_is_no_difference(void **state)
{
    write_program("printf(\"%.9f\\n\", omp_get_wtime() - start);");
    g_auto(Result) result = ovadvise(*state, "main.c", SHORTLY, "--flag-set", "-O2 -DQUICK");
    assert_string_equal(text_at(result.json, "trials.0.output"), "identical");
}

static void a_word_that_varies_by_itself_is_no_difference(void **state)
{
    write_program("printf(\"key x%dx\\n\", getpid());");
    g_auto(Result) result = ovadvise(*state, "main.c", SHORTLY, "--flag-set", "-O2 -DQUICK");
    assert_string_equal(text_at(result.json, "trials.0.output"), "unchecked");
}

static void a_wrong_result_with_the_label_of_a_timing_is_caught(void **state)
{
    write_program("printf(\"time %.9f\\n\", 0.123456789 + is_quick * 0.01);");
    g_auto(Result) result = ovadvise(*state, "main.c", SHORTLY, "--flag-set", "-O2 -DQUICK");
    assert_string_equal(text_at(result.json, "trials.0.output"), "different");
    assert_string_equal(text_at(result.json, "recommendation.verdict"), "no_gain");
}

static void a_comparison_judges_nothing_by_one_run_of_the_first(void **state)
{
    write_program("printf(\"time %.9f\\n\", 0.123456789 + is_quick * 0.01);"
                  "sleep(is_quick ? 0 : 2);");
    g_auto(
        Result) result = ovadvise(*state, "compare", "main.c", BRIEFLY, "--budget", "4s", "--flag-set",
                             "-O2", "--flag-set", "-O2 -DQUICK");
    assert_string_equal(text_at(result.json, "state"), "out_of_time");
    assert_int_equal(number_at(result.json, "trials.1.runs"), 0);
    g_auto(Result) text = ovadvise(*state, "report");
    assert_contains(text.out, "with gcc -O2; not every variant ran");
}

static void a_program_that_refuses_the_profiler_is_still_searched(void **state)
{
    write_file("main.c", "#include <stdio.h>\n"
                         "#include <stdlib.h>\n"
                         "#include <string.h>\n"
                         "int main(void)\n"
                         "{\n"
                         "    const char *preload = getenv(\"LD_PRELOAD\");\n"
                         "    puts(\"sum = 7.485470860550\");\n"
                         "    return preload && strstr(preload, \"libov-\");\n"
                         "}\n");
    g_auto(Result) result = ovadvise(*state, "main.c", BRIEFLY, "--flag-set", "-O1");
    assert_int_equal(result.code, 0);
    assert_contains(warning_of(&result, "unsteady"), "while it was profiled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_timing_without_a_label_is_no_difference),
        fixture_test(a_word_that_varies_by_itself_is_no_difference),
        fixture_test(a_wrong_result_with_the_label_of_a_timing_is_caught),
        fixture_test(a_comparison_judges_nothing_by_one_run_of_the_first),
        fixture_test(a_program_that_refuses_the_profiler_is_still_searched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
