/* The main command from end to end, with real compilers. Gains are planted as sleeps. */
#include "support/cli.h"

static char *paste(Fixture *fixture, json_t *advice)
{
    g_autofree char *script =
        g_strconcat(text_at(advice, "build_command"), " && ", text_at(advice, "run_command"), NULL);
    return run_tool(fixture, OV_WORDS("sh", "-c", script));
}

static void a_search_finds_the_one_flag_and_its_commands_work(void **state)
{
    copy_program("planted_gain.c", "it's a $test.c");
    g_auto(Result) result = ovadvise(*state, "./it's a $test.c", BRIEFLY, "--budget", "10m");
    assert_int_equal(result.code, 0);
    json_t *advice = at(result.json, "recommendation");
    assert_string_equal(text_at(advice, "verdict"), "faster");
    assert_contains(text_at(advice, "build_command"), "-ffast-math");
    assert_contains(text_at(advice, "costs.0"), ": ");
    assert_between(number_at(advice, "speedup.low"), 1.02, number_at(advice, "speedup.median"));
    assert_string_equal(text_at(result.json, "conservative.verdict"), "no_gain");
    assert_true(json_is_null(at(result.json, "conservative.speedup")));

    g_autofree char *listing = run_tool(*state, OV_WORDS("ls", "-A"));
    assert_string_equal(listing, "it's a $test.c\n");
    g_autofree char *output = paste(*state, advice);
    assert_contains(output, "harmonic sum = 7.4854708");

    g_autofree char *database = database_path(*state);
    g_autofree char *runs = query(database, "SELECT count(*) FROM run");
    assert_true(g_ascii_strtod(runs, NULL) == number_at(result.json, "runs"));
    g_auto(Result) again = ovadvise(*state, "report", "--format", "json");
    assert_string_equal(again.out, result.out);
    g_auto(Result) text = ovadvise(*state, "report", "1");
    assert_contains(text.out, "x faster (");
    assert_contains(text.out, "With no relaxed maths: no measurable gain");
    assert_lacks(text.out, "\033");
    g_auto(Result) history = ovadvise(*state, "history", "$test", "--format", "json");
    assert_true(number_at(history.json, "studies.0.speedup.low") ==
                number_at(advice, "speedup.low"));
    g_auto(Result) none = ovadvise(*state, "history", "%");
    assert_contains(none.out, "No studies found");
}

static void each_way_to_fail_is_a_row(void **state)
{
    copy_program("planted_gain.c", "main.c");
    g_auto(
        Result) result = ovadvise(*state, "main.c", BRIEFLY, "--flag-set", "-O2 -DQUICK -DWRONG",
                             "--flag-set", "-DQUICK -DCRASH", "--flag-set", "-fno-such-flag",
                             "--flag-set", "-O2 -Wall", "--flag-set", "-O2");
    assert_int_equal(result.code, 0);
    assert_string_equal(text_at(result.json, "trials.0.output"), "different");
    assert_contains(text_at(result.json, "trials.0.detail"), "7.4864708");
    assert_true(json_is_null(at(result.json, "trials.0.speedup")));
    assert_string_equal(text_at(result.json, "trials.1.status"), "crashed");
    assert_true(json_is_null(at(result.json, "trials.1.seconds")));
    assert_string_equal(text_at(result.json, "trials.2.status"), "build_failed");
    assert_contains(text_at(result.json, "trials.2.detail"), "-fno-such-flag");
    assert_string_equal(text_at(result.json, "trials.3.status"), "duplicate");
    assert_string_equal(text_at(result.json, "trials.4.status"), "duplicate");
    assert_string_equal(text_at(result.json, "recommendation.verdict"), "no_gain");
}

static void relaxed_maths_needs_something_to_check(void **state)
{
    copy_program("planted_gain.c", "main.c");
    g_auto(Result) silent = ovadvise(*state, "main.c", "-DSILENT", BRIEFLY, "--flag-set", "-Ofast");
    assert_string_equal(text_at(silent.json, "recommendation.verdict"), "no_gain");
    assert_string_equal(text_at(silent.json, "unverified.output"), "unchecked");
    assert_between(number_at(silent.json, "unverified.speedup.low"), 1.02, 1e6);
    assert_non_null(item_with(silent.json, "warnings", "code", "unchecked"));

    g_auto(
        Result) checked = ovadvise(*state, "main.c", BRIEFLY, "--check", "grep -q 7.485", "--flag-set",
                              "-Ofast -DWRONG", "--flag-set", "-Ofast");
    assert_contains(text_at(checked.json, "trials.0.detail"), "--check exited with code 1");
    assert_string_equal(text_at(checked.json, "recommendation.label"), "gcc -Ofast");
}

static void a_large_stack_is_granted_and_told(void **state)
{
    copy_program("trap_large_stack.c", "main.c");
    g_autofree char *messages = run_tool(
        *state,
        OV_WORDS(
            "env", "XDG_CACHE_HOME=/dev/null", "sh", "-c",
            "ulimit -S -s 8192; \"$0\" main.c --db db --compiler gcc --flag-set -O3 -o out.json",
            OV_BINARY));
    assert_contains(messages, "overflows the usual stack");
    g_autoptr(json_t) study = json_load_file("out.json", 0, NULL);
    assert_contains(text_at(study, "recommendation.run_command"), "ulimit -s 1048576 && ");
    g_autofree char *output = paste(*state, at(study, "recommendation"));
    assert_contains(output, "sum = ");
}

static void threads_reach_the_arguments(void **state)
{
    copy_program("trap_own_threads.c", "main.c");
    g_auto(
        Result) result = ovadvise(*state, "main.c", "--format=json", "--compiler=gcc", "--threads=1,2",
                             "--flag-set=-O1", "--expect-exit=1", "--", "{threads}");
    assert_int_equal(result.code, 0);
    json_t *single = item_with(result.json, "trials", "label", "on 1 thread");
    assert_string_equal(text_at(single, "status"), "ok");
    assert_string_equal(text_at(single, "output"), "identical");
    assert_lacks(text_at(result.json, "recommendation.run_command"), "{threads}");
}

static void inputs_are_found_and_outputs_stay_private(void **state)
{
    write_file("main.c",
               "#include <stdio.h>\n"
               "int main(void) {\n"
               "  int a, b; FILE *f = fopen(\"data/in.txt\", \"r+\");\n"
               "  if (!f || fscanf(f, \"%d\", &a) != 1 || scanf(\"%d\", &b) != 1) return 1;\n"
               "  rewind(f); fprintf(f, \"%d\", a + 1); fclose(f);\n"
               "  fprintf(fopen(\"out.txt\", \"w\"), \"product %d\\n\", a * b + OFF);\n"
               "}\n");
    write_file("data/in.txt", "137\n");
    write_file("typed", "41\n");
    g_auto(
        Result) result = ovadvise(*state, "main.c", BRIEFLY, "--stdin", "typed", "--baseline",
                             "-O0 -DOFF=0", "--flag-set", "-O1 -DOFF=0", "--flag-set", "-DOFF=1");
    assert_string_equal(text_at(result.json, "trials.0.output"), "identical");
    assert_contains(text_at(result.json, "trials.1.detail"), "out.txt");
    g_autofree char *input = read_file("data/in.txt");
    assert_string_equal(input, "137\n");
    assert_false(g_file_test("out.txt", G_FILE_TEST_EXISTS));
}

static void three_languages_make_one_program(void **state)
{
    write_file("main.f90", "program p\n  use Twice\n  print *, 'result', doubled(21)\nend\n");
    write_file("twice.f90", "module twice\n  use iso_c_binding\n  interface\n"
                            "    integer(c_int) function doubled(n) bind(c)\n      import\n"
                            "      integer(c_int), value :: n\n    end function\n  end interface\n"
                            "end module\n");
    write_file("glue.c",
               "int add(int, int);\nint doubled(int class) { return add(class, class); }\n");
    write_file("add.cpp", "#include <vector>\nextern \"C\" int add(int a, int b) {\n"
                          "  std::vector<int> v{a, b}; return v.at(0) + v.at(1); }\n");
    write_file("twice.mod", "stale");
    g_auto(
        Result) result = ovadvise(*state, "main.f90", "twice.f90", "glue.c", "add.cpp", "-std=c99",
                             "-std=c++11", "--cflags", "-Werror", BRIEFLY, "--flag-set", "-O0");
    assert_string_equal(text_at(result.json, "trials.0.output"), "identical");
    assert_string_equal(text_at(result.json, "baseline.variant.compiler"), "gfortran");
    g_autofree char *output = paste(*state, at(result.json, "recommendation"));
    assert_contains(output, "42");
}

static void results_that_vary_are_unchecked(void **state)
{
    copy_program("trap_random.c", "main.c");
    g_auto(Result) result = ovadvise(*state, "main.c", BRIEFLY, "--flag-set", "-O0");
    assert_int_equal(result.code, 0);
    assert_string_equal(text_at(result.json, "trials.0.output"), "unchecked");
    assert_contains(text_at(item_with(result.json, "warnings", "code", "results_vary"), "message"),
                    "--check");
}

static void only_performance_variables_are_stored(void **state)
{
    copy_program("planted_gain.c", "main.c");
    g_auto(
        Result) result = run_ovadvise(*state, OV_WORDS("API_TOKEN=hunter2", "OMP_PLACES=threads"),
                                 OV_WORDS("main.c", "-DQUICK", BRIEFLY, "--flag-set", "-O2"));
    assert_string_equal(text_at(result.json, "machine.environment.OMP_PLACES"), "threads");
    g_autofree char *database = database_path(*state);
    g_autofree char *count =
        run_tool(*state, OV_WORDS("sh", "-c", "grep -c hunter2 \"$0\"; true", database));
    assert_string_equal(count, "0\n");
}

static void what_defines_the_program_reaches_every_build(void **state)
{
    write_file("run.f90", "end\n");
    write_script("run", "echo mine");
    g_auto(
        Result) search = ovadvise(*state, "run.f90", "--dry-run", "--format", "json", "--baseline",
                             "-O1 -fdefault-real-8 -D N=1 -funroll-loops");
    assert_contains(text_at(search.json, "stages.0.variants.0"),
                    "gfortran -fdefault-real-8 -D N=1 -O3 -m");
    assert_contains(text_at(search.json, "build_command"), "-o run.bin");

    g_auto(Result) given =
        ovadvise(*state, "run.f90", "--baseline", "-O1 -fdefault-real-8", "--flag-set", "-fbogus");
    assert_contains(given.err, "the baseline has -fdefault-real-8 and a --flag-set has not");
    assert_contains(given.out, "no variant but");
}

static void a_dry_run_runs_and_stores_nothing(void **state)
{
    write_file("main.c", "this does not compile");
    g_auto(Result) result = ovadvise(*state, "main.c", "--dry-run", "--compiler", "gcc,clang");
    assert_int_equal(result.code, 0);
    assert_contains(result.out, "-ffast-math");
    assert_contains(result.out, "clang");
    g_autofree char *database = database_path(*state);
    assert_false(g_file_test(database, G_FILE_TEST_EXISTS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_search_finds_the_one_flag_and_its_commands_work),
        fixture_test(each_way_to_fail_is_a_row),
        fixture_test(relaxed_maths_needs_something_to_check),
        fixture_test(a_large_stack_is_granted_and_told),
        fixture_test(threads_reach_the_arguments),
        fixture_test(inputs_are_found_and_outputs_stay_private),
        fixture_test(three_languages_make_one_program),
        fixture_test(results_that_vary_are_unchecked),
        fixture_test(only_performance_variables_are_stored),
        fixture_test(what_defines_the_program_reaches_every_build),
        fixture_test(a_dry_run_runs_and_stores_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
