/* profile, scale and compare from end to end, with real compilers and the real sampler. */
#include "support/cli.h"
#include "support/shell.h"

#include <string.h>

static const double TRIAD_FLOPS = 2.0 * 4096 * 20000;

static long line_of(const char *path, const char *text)
{
    g_autofree char *source = read_file(path);
    long line = 1;
    for (const char *next = source, *end = strstr(source, text); next < end; next++) {
        line += *next == '\n';
    }
    return line;
}

static void assert_profile_is_whole(Fixture *fixture, char *compiler)
{
    copy_program("planted_causes.c", "main.c");
    g_auto(
        Result) result = ovadvise(fixture, "profile", "main.c", "-DUNEVEN", "--compiler", compiler,
                             "--threads", "2", "--baseline", "-O3", "--format", "json");
    assert_int_equal(result.code, 0);
    assert_true(number_at(result.json, "baseline.runs") == 1);
    json_t *profile = at(result.json, "baseline.profile");
    json_t *triad = item_with(profile, "functions", "name", "triad");
    assert_between(number_at(triad, "flops"), 0.98 * TRIAD_FLOPS, 1.02 * TRIAD_FLOPS);
    assert_contains(text_at(triad, "compile_options"), "-O3");
    json_t *loop = item_with(profile, "loops", "function", "triad");
    assert_true(number_at(loop, "line") == line_of("main.c", "for (int i = 0; i < SIZE"));
    assert_between(number_at(loop, "vector_ratio"), 0.9, 1);

    json_t *finding = item_with(result.json, "findings", "rule", "barrier-imbalance");
    assert_true(number_at(finding, "line") == line_of("main.c", "#pragma omp parallel"));
    assert_string_equal(text_at(finding, "status"), "not_tried");
    assert_true(json_is_null(at(finding, "speedup")));

    g_auto(Result) text = ovadvise(fixture, "report");
    assert_contains(text.out, "  loop main.c:");
    assert_contains(text.out, "OpenMP regions");
    assert_contains(text.out, "thread 0 (TID");
    assert_lacks_word(text.out, "nan");
    g_auto(Result) csv = ovadvise(fixture, "report", "--format", "csv");
    assert_true(g_str_has_prefix(csv.out, "coverage,seconds,"));
    assert_contains(csv.out, ",loop,");
    g_auto(Result) markdown = ovadvise(fixture, "report", "--format", "markdown");
    assert_contains(markdown.out, "## Functions and loops\n\n| cover %");
}

static void a_profile_under_gcc(void **state)
{
    assert_profile_is_whole(*state, "gcc");
}

static void a_profile_under_clang(void **state)
{
    assert_profile_is_whole(*state, "clang");
}

static void an_existing_binary_is_profiled_as_it_is(void **state)
{
    copy_program("planted_causes.c", "main.c");
    g_free(run_line(*state, "gcc -O1 -fopenmp main.c -o app"));
    g_auto(Result) direct = ovadvise(*state, "profile", "--run", "./app one", "--format", "json");
    assert_non_null(item_with(direct.json, "baseline.profile.functions", "name", "triad"));
    assert_non_null(item_with(direct.json, "warnings", "code", "no_debug_info"));
    assert_true(json_is_null(at(direct.json, "baseline.variant.compiler")));

    g_auto(Result) piped =
        run_ovadvise(*state, OV_WORDS("OVADVISE_SAMPLER=timer"),
                     OV_WORDS("profile", "--run", "./app | tee log", "--format", "json"));
    assert_string_equal(text_at(piped.json, "baseline.profile.method"), "timer");
    assert_non_null(item_with(piped.json, "baseline.profile.functions", "name", "triad"));
    assert_false(g_file_test("log", G_FILE_TEST_EXISTS));

    g_auto(Result) absent = ovadvise(*state, "profile", "--run", "./absent");
    assert_int_equal(absent.code, 2);
    assert_contains(absent.err, "Build it first");
}

static void a_crash_leaves_the_profile_so_far(void **state)
{
    copy_program("planted_causes.c", "main.c");
    g_auto(Result) result = ovadvise(*state, "profile", "main.c", "-DCRASH");
    assert_int_equal(result.code, 1);
    assert_contains(result.out, "triad");
    assert_contains(result.err, "signal 6");
}

static void scaling_has_a_point_for_each_count(void **state)
{
    copy_program("planted_causes.c", "main.c");
    g_auto(
        Result) result = ovadvise(*state, "scale", "main.c", "-DEVEN", "--baseline", "-O3", "--threads",
                             "1,2", "--budget", "10m", "--format", "json");
    assert_int_equal(result.code, 0);
    assert_true(number_at(result.json, "baseline.variant.threads") == 1);
    json_t *two = at(result.json, "trials.1");
    assert_true(number_at(two, "variant.threads") == 2);
    assert_between(number_at(two, "profile.openmp.barrier_share"), 0, 1);
    assert_between(number_at(two, "speedup.median"), number_at(two, "speedup.low"),
                   number_at(two, "speedup.high"));
    assert_string_equal(text_at(result.json, "trials.2.variant.env.OMP_PROC_BIND"), "close");
    double half = number_at(two, "speedup.median") / 2;
    assert_between(number_at(result.json, "scaling.0.points.1.efficiency"), half - 1e-6,
                   half + 1e-6);
    g_auto(Result) text = ovadvise(*state, "report");
    assert_contains(text.out, "Topology of gcc -O3 +bind-close on 2 threads");
}

static void no_scaling_is_stated_for_other_results_or_a_fixed_team(void **state)
{
    write_file("main.c", "#include <stdio.h>\nint main(void) { int sum = 0;\n"
                         "#pragma omp parallel reduction(+ : sum)\n  sum += 4711;\n"
                         "  printf(\"sum %d\\n\", sum); }\n");
    g_auto(Result) wrong = ovadvise(*state, "scale", "main.c", "--threads", "1,2");
    assert_contains(wrong.out, "the results change with the threads");
    assert_lacks(wrong.out, "knee");
    g_auto(Result) stored = ovadvise(*state, "compare", "1", "--format", "json");
    assert_string_equal(text_at(stored.json, "trials.1.output"), "different");

    g_free(run_line(*state, "gcc -fopenmp main.c -o app"));
    write_script("alone", "OMP_NUM_THREADS=1 exec ./app");
    g_auto(Result) fixed = ovadvise(*state, "scale", "--run", "./alone", "--threads", "1,2");
    assert_contains(fixed.err, "sets its own thread count");
    assert_lacks(fixed.out, "knee");
}

static void sleep_is_blocked_time_and_no_functions(void **state)
{
    g_auto(Result) result = ovadvise(*state, "profile", "--run", "sleep 0.5", "--format", "json");
    assert_between(number_at(result.json, "baseline.profile.blocked_seconds"), 0.4, 60);
    assert_between(number_at(result.json, "baseline.profile.functions.0.seconds"), 0, 0.3);
    g_auto(Result) text = ovadvise(*state, "report");
    assert_lacks_word(text.out, "nan");
}

static void one_region_is_one_row_across_versions_and_compilers(void **state)
{
    const char *version = "#include <stdio.h>\nint main(void) { long sum = 0;\n%s"
                          "#pragma omp parallel for reduction(+ : sum)\n"
                          "  for (long i = 1; i < 6000000; i++) sum += 1000003 %% i;\n"
                          "  printf(\"sum %%ld\\n\", sum + %d); }\n";
    g_autofree char *old = g_strdup_printf(version, "", 0);
    g_autofree char *new = g_strdup_printf(version, "\n\n", 1);
    write_file("old.c", old);
    write_file("new.cpp", new);
    write_file("broken.c", "int main(");
    g_auto(
        Result) result = ovadvise(*state, "compare", "old.c", "new.cpp", "broken.c", "--compiler",
                             "gcc,clang", "--threads", "1", "--budget", "10m", "--format", "json");
    assert_int_equal(result.code, 0);
    assert_int_equal(json_array_size(at(result.json, "trials")), 6);
    json_t *changed = at(result.json, "trials.2");
    assert_string_equal(text_at(changed, "label"), "new.cpp: g++ -O2");
    assert_string_equal(text_at(changed, "output"), "different");
    assert_between(number_at(changed, "runs"), 10, 30);
    assert_non_null(item_with(result.json, "warnings", "code", "results_differ"));
    assert_string_equal(text_at(result.json, "trials.4.status"), "build_failed");

    g_auto(Result) csv = ovadvise(*state, "report", "--format", "csv");
    assert_true(g_regex_match_simple("^main \\(omp region\\),old(,[0-9.e-]+){4},", csv.out,
                                     G_REGEX_MULTILINE, 0));
    assert_lacks(csv.out, "line 3");
}

static void stored_studies_are_compared_without_a_claim(void **state)
{
    copy_program("planted_causes.c", "main.c");
    g_auto(Result) first = ovadvise(*state, "profile", "main.c");
    g_auto(Result) second = ovadvise(*state, "profile", "main.c", "--flag-set", "-O1");
    g_auto(Result) both = ovadvise(*state, "compare", "2", "1", "--format", "json");
    assert_string_equal(text_at(both.json, "trials.0.label"), "study 2: gcc -O1");
    assert_true(json_is_null(at(both.json, "trials.1.speedup")));
    assert_non_null(item_with(both.json, "trials.1.profile.functions", "name", "triad"));
    g_auto(Result) absent = ovadvise(*state, "compare", "1", "9");
    assert_int_equal(absent.code, 1);
    assert_contains(absent.err, "no study 9");
}

static void the_main_command_explains_and_tries_its_remedy(void **state)
{
    write_file("main.c",
               "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
               "#include <sys/prctl.h>\n"
               "int main(void) { long sum = 0; prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);\n"
               "  for (int i = 0; i < 5; i++) { char *volatile block = malloc(40 << 20);\n"
               "    memset(block, i, 40 << 20); sum += block[4711]; free(block); }\n"
               "  if (!getenv(\"MALLOC_TRIM_THRESHOLD_\")) usleep(100000);\n"
               "  printf(\"checksum %ld\\n\", sum); }\n");
    g_auto(Result) result = ovadvise(*state, "main.c", BRIEFLY, "--budget", "1m");
    assert_non_null(json_object_get(at(result.json, "baseline.profile"), "functions"));
    json_t *winner =
        item_with(result.json, "trials", "label", text_at(result.json, "recommendation.label"));
    assert_non_null(json_object_get(at(winner, "profile"), "functions"));
    json_t *finding = item_with(result.json, "findings", "rule", "allocator-churn");
    assert_string_equal(text_at(finding, "remedy"), "gcc -O2 +keep-heap");
    assert_between(number_at(finding, "speedup.median"), 1.02, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_profile_under_gcc),
        fixture_test(a_profile_under_clang),
        fixture_test(an_existing_binary_is_profiled_as_it_is),
        fixture_test(a_crash_leaves_the_profile_so_far),
        fixture_test(scaling_has_a_point_for_each_count),
        fixture_test(no_scaling_is_stated_for_other_results_or_a_fixed_team),
        fixture_test(sleep_is_blocked_time_and_no_functions),
        fixture_test(one_region_is_one_row_across_versions_and_compilers),
        fixture_test(stored_studies_are_compared_without_a_claim),
        fixture_test(the_main_command_explains_and_tries_its_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
