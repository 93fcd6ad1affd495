/* Builds and runs that would make every variant the same program, and other bad input. */
#include "support/projects.h"
#include "support/shell.h"

static void assert_refused(Fixture *fixture, char *build, char *run, int code, const char *words)
{
    g_autofree char *before = tree_digest(fixture, ".");
    g_auto(Result) result = TRY_FAST_MATH(fixture, "gcc", "--build", build, "--run", run);
    g_autofree char *after = tree_digest(fixture, ".");
    assert_contains(result.err, words);
    assert_int_equal(result.code, code);
    assert_string_equal(after, before);
}

static void bad_commands_name_their_cause(void **state)
{
    write_sources();
    char *build = COMPILE "main.c kernel.c -o app";
    assert_refused(*state, "seq 100; gcc $PWD/absent.c", "./app", 1, "/absent.c: No such file");
    assert_refused(*state, "env -i PATH=/usr/bin " COMPILE "main.c kernel.c -o app", "./app", 1,
                   "ran no C, C++ or Fortran compiler");
    assert_refused(*state, COMPILE "-c kernel.c", "./app", 1, "linked no program");
    assert_refused(*state, build, "./ap", 2, "no ./ap after the build, which made ./app");
    assert_refused(*state, build, "app", 2, "--run did not start what the build made");
    assert_refused(*state, build, "echo app | cat", 2, "--run did not start what the build made");
    assert_refused(*state, build, COMPILE "main.c kernel.c -o app && ./app", 2, "--run compiles");
    g_autofree char *absent = g_strdup_printf("cat: %s/absent", ((Fixture *)*state)->directory);
    assert_refused(*state, build, "./app; cat $PWD/absent", 1, absent);
    assert_refused(*state, " ", "./app", 2, "needs both commands");
    g_auto(Result) alone = ovadvise(*state, "--run", "./app");
    assert_contains(alone.err, "--run needs --build");

    g_free(run_line(*state, "%s", build));
    assert_refused(*state, "test -f app || " COMPILE "main.c kernel.c -o app", "./app", 1,
                   "clean first");
}

static void an_installed_copy_is_not_taken_for_the_build(void **state)
{
    write_sources();
    g_autofree char *prefix = ov_host_make_directory(((Fixture *)*state)->host, "prefix", NULL);
    g_autofree char *build =
        g_strdup_printf(COMPILE "-shared -fPIC kernel.c -o libkernel.so && gcc "
                                "main.c -L. -lkernel -Wl,-rpath,%s -o app",
                        prefix);
    g_free(run_line(*state, "%s && mv app libkernel.so %s", build, prefix));
    assert_refused(*state, build, "./app", 2, "/libkernel.so and not the one that the build makes");
    g_autofree char *installed = g_strdup_printf("%s/app", prefix);
    assert_refused(*state, build, installed, 2, "/app and not the one that the build makes");
}

static void an_old_copy_of_a_library_is_not_taken_for_the_build(void **state)
{
    write_sources();
    char *build = COMPILE "-shared -fPIC kernel.c -o libk.so && gcc main.c -L. -lk -o app";
    g_free(run_line(*state, "%s && mkdir run && cp libk.so run", build));
    assert_refused(*state, build, "LD_LIBRARY_PATH=run ./app", 2, "/run/libk.so and not the one");
}

static void a_script_may_start_more_than_one_program(void **state)
{
    write_sources();
    write_file("first.c", "int main(void) {\n#pragma omp parallel\n__builtin_puts(\"1\");\n}\n");
    char *build = COMPILE "first.c -o first && " COMPILE "main.c kernel.c -o app";
    g_auto(
        Result) result = ovadvise(*state, BRIEFLY, "--flag-set", "-O2 -D__FAST_MATH__", "--build", build,
                             "--run", "./first && ./app");
    assert_string_equal(text_at(result.json, "trials.0.status"), "ok");
}

static void assert_not_measured(const Result *result, const char *words)
{
    assert_int_equal(result->code, 0);
    assert_string_equal(text_at(result->json, "trials.0.status"), "build_failed");
    assert_contains(text_at(result->json, "trials.0.detail"), words);
    assert_true(json_is_null(at(result->json, "trials.0.seconds")));
}

static void a_build_that_ignores_flags_or_loses_openmp_is_not_measured(void **state)
{
    write_sources();
    char *twice = COMPILE "main.c kernel.c -o app && LD_PRELOAD= " COMPILE "main.c kernel.c -o app";
    g_auto(Result) ignoring = TRY_FAST_MATH(*state, "gcc", "--run", "./app", "--build", twice);
    assert_not_measured(&ignoring, "the build ignored -O3");

    write_file("main.c",
               "int main(void) {\n#pragma omp parallel\n__builtin_puts(\"2.71828\");\n}\n");
    char *build = COMPILE "main.c -o app";
    g_auto(
        Result) serial = ovadvise(*state, BRIEFLY, "--flag-set", "-O3 -fno-openmp", "--run", "./app",
                             "--build", build);
    assert_not_measured(&serial, "lost OpenMP");
}

static void code_that_flags_cannot_reach_is_named(void **state)
{
    write_sources();
    g_free(run_line(*state, COMPILE "-c kernel.c && ar rcs libvendor.a kernel.o && rm kernel.?"));
    char *build = COMPILE "main.c -L. -lvendor -o app";
    g_auto(Result) result = TRY_FAST_MATH(*state, "gcc", "--run", "./app", "--build", build);
    assert_contains(warning_of(&result, "not_rebuilt"), "libvendor.a");
    assert_string_equal(text_at(result.json, "recommendation.verdict"), "no_gain");
}

static void paths_that_the_build_puts_together_lead_to_the_copy(void **state)
{
    write_sources();
    g_autofree char *parent = g_path_get_dirname(((Fixture *)*state)->directory);
    g_autofree char *name = g_path_get_basename(((Fixture *)*state)->directory);
    g_autofree char *makefile = g_strdup_printf(
        "UP = %s\nTOP = $(UP)/%s\napp:\n\tcd $(TOP) && " COMPILE "main.c kernel.c -o $(TOP)/app\n"
        "\techo done > $(TOP)/stamp\n",
        parent, name);
    write_file("Makefile", makefile);
    g_autofree char *run = g_strdup_printf("%s/%s/app", parent, name);
    g_autofree char *before = tree_digest(*state, ".");
    g_autofree char *check = g_strdup_printf("test -f %s/%s/stamp", parent, name);
    g_auto(
        Result) result = TRY_FAST_MATH(*state, "gcc", "--build", "make", "--run", run, "--check", check);
    g_autofree char *after = tree_digest(*state, ".");
    assert_string_equal(after, before);
    assert_string_equal(text_at(result.json, "recommendation.verdict"), "faster");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(bad_commands_name_their_cause),
        fixture_test(an_installed_copy_is_not_taken_for_the_build),
        fixture_test(an_old_copy_of_a_library_is_not_taken_for_the_build),
        fixture_test(a_script_may_start_more_than_one_program),
        fixture_test(a_build_that_ignores_flags_or_loses_openmp_is_not_measured),
        fixture_test(code_that_flags_cannot_reach_is_named),
        fixture_test(paths_that_the_build_puts_together_lead_to_the_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
