/* Accounts, paths, locales and variables as users have them. */
#include "support/faults.h"

#include <unistd.h>

/* Root ignores permissions, so it hands over to a user with no name. That one may not be let into
 * the build directory, and gets the binary as an open file. */
static Result run_unprivileged(Fixture *fixture, const char *before, const char *arguments)
{
    const char *become = geteuid() == 0 ? "setpriv --reuid 54321 --regid 54321 --clear-groups" : "";
    return run_script(fixture,
                      "chmod a+x $TOP/.. && chmod -R a+rX $TOP && chmod a+w $TMPDIR && %s && "
                      "%s /proc/self/fd/9 %s 9< $OV",
                      before, become, arguments);
}

static void without_a_home_the_study_is_only_not_stored(void **state)
{
    if (geteuid() != 0) {
        print_message("only root can become a user without a home\n");
        skip();
    }
    const char *homeless = "unset HOME OVADVISE_DB XDG_CACHE_HOME XDG_DATA_HOME XDG_CONFIG_HOME";
    g_auto(Result) study = run_unprivileged(*state, homeless, "main.c " ONE_BUILD);
    assert_verdict(&study, "no_gain");
    assert_contains(warning_of(&study, "not_stored"), "Set HOME");
    g_auto(Result) history = run_unprivileged(*state, homeless, "history");
    assert_fails_with(&history, "no home directory", "--db");
}

static void read_only_directories_do_not_stop_a_study(void **state)
{
    g_auto(
        Result) study = run_unprivileged(*state, "chmod a-w . .. main.c $TOP", "main.c " ONE_BUILD);
    assert_verdict(&study, "no_gain");
    assert_contains(warning_of(&study, "not_stored"), "--db");
    g_auto(Result) report = run_unprivileged(*state, "true", "main.c -o report.txt");
    assert_contains(report.err, "Permission denied. Choose another file for -o");
    g_auto(Result) scratch = run_unprivileged(*state, "TMPDIR=$PWD", "main.c");
    assert_fails_with(&scratch, "Permission denied", "set TMPDIR");
}

static void decimal_commas_are_read_as_such_and_never_written(void **state)
{
    write_file(
        "work/here/local.c",
        "#include <locale.h>\n#include <stdio.h>\n"
        "int main(void) { setlocale(LC_ALL, \"\"); printf(\"sum %.12g\\n%e\\n\", A, B); }\n");
    /* glibc's newlocale leaks its copy of LOCPATH. */
    g_auto(Result) result = run_script(
        *state,
        "export ASAN_OPTIONS=detect_leaks=0; localedef -i de_DE -f ISO-8859-1 $TOP/de_DE && "
        "export LOCPATH=$TOP LC_ALL=de_DE && "
        "$OV local.c " SMALL "--budget 90.5s --tolerance 0.00001 "
        "--baseline '-DA=1.05 -DB=5e1' --flag-set '-DA=1.0500001 -DB=5e1' "
        "--flag-set '-DA=1.5 -DB=5e1' --flag-set '-DA=1.05 -DB=5e9'");
    assert_int_equal(result.code, 0);
    assert_true(number_at(result.json, "budget") == 90.5);
    assert_string_equal(text_at(result.json, "trials.0.output"), "within_tolerance");
    assert_string_equal(text_at(result.json, "trials.1.output"), "different");
    assert_contains(text_at(result.json, "trials.1.detail"), "1,5");
    assert_string_equal(text_at(result.json, "trials.2.output"), "different");
}

/* A study, and then its commands as the user would paste them. */
static void odd_paths_work_everywhere(void **state)
{
    g_auto(Result) result = run_script(
        *state,
        "odd=\"-a b'c\\\"d:e,f%%p\\$LIB\"; mkdir -- \"$odd\"; cd \"./$odd\"; "
        "mkdir -- \"$odd tmp\"; cp %s/tests/programs/planted_imbalance.c \"./$odd.c\"; "
        "TMPDIR=\"$odd tmp\" XDG_CACHE_HOME=\"$PWD/$odd cache\" $OV \"./$odd.c\" --compiler gcc "
        "--threads 2 --flag-set -O1 --db=\"$odd.db\" --output=\"$odd.json\" && "
        "rmdir -- \"$odd tmp\" && ls \"./$odd cache\"/ovadvise/builds/*.inputs >&2 && "
        "$OV report --db=\"$odd.db\" --format json | tee $TOP/again | cmp - \"./$odd.json\" && cat "
        "$TOP/again",
        OV_SOURCE_DIR);
    assert_int_equal(result.code, 0);
    assert_true(number_at(result.json, "baseline.profile.regions.0.line") > 0);
    g_auto(Result) pasted = run_script(*state, "cd ./-a* && %s && %s",
                               text_at(result.json, "recommendation.build_command"),
                               text_at(result.json, "recommendation.run_command"));
    assert_int_equal(pasted.code, 0);
}

static void inherited_openmp_settings_are_kept_and_named(void **state)
{
    g_auto(Result) result = run_script(
        *state,
        "OMP_NUM_THREADS=many OMP_THREAD_LIMIT=1 OMP_SCHEDULE=guided $OV profile --threads 2 "
        "--format json --run 'test $OMP_NUM_THREADS.$OMP_SCHEDULE = 2.guided'");
    assert_int_equal(result.code, 0);
    assert_contains(warning_of(&result, "inherited_settings"), "OMP_SCHEDULE=guided");
    assert_lacks(warning_of(&result, "inherited_settings"), "OMP_NUM_THREADS");
    assert_contains(warning_of(&result, "threads_limited"), "OMP_THREAD_LIMIT=1");
}

static void settings_that_the_command_makes_are_refused_or_named(void **state)
{
    g_auto(Result) fixed = run_script(*state, "$OV scale --run 'OMP_NUM_THREADS=2 true'");
    assert_contains(fixed.err, "pass --threads 2");
    assert_int_equal(fixed.code, 2);
    write_script("work/here/run", "export OMP_NUM_THREADS=3");
    g_auto(Result) script = run_script(*state, "$OV profile --run ./run --threads 1 --format json");
    assert_contains(warning_of(&script, "settings_overridden"), "./run sets OMP_NUM_THREADS");
}

/* It talks, as some do, and a compiler's answers must not be taken from its words. */
static void an_inherited_preload_reaches_every_run(void **state)
{
    write_file(
        "talker.c",
        "#include <unistd.h>\nint planted = 1;\n"
        "__attribute__((constructor)) static void talk(void) { write(2, \"9 hello\\n\", 8); }\n");
    write_file("work/here/needs.c",
               "extern int planted __attribute__((weak));\n"
               "int main(void) { for (int i = 0; i < 9; i++) if (!&planted) return 1; }\n");
    g_auto(Result) result =
        run_script(*state, "gcc -shared -fPIC $TOP/talker.c -o $TOP/talker.so && "
                           "ASAN_OPTIONS=verify_asan_link_order=0 "
                           "LD_PRELOAD=$TOP/talker.so $OV needs.c --cflags -fPIC " ONE_BUILD);
    assert_verdict(&result, "no_gain");
    assert_string_equal(text_at(result.json, "compilers.0.family"), "gcc");
    assert_int_equal(json_array_size(at(result.json, "source_loops")), 1);
    assert_contains(warning_of(&result, "inherited_settings"), "talker.so");
    assert_query("db", "SELECT group_concat(DISTINCT exit_code) FROM runs", "0");
    assert_true(g_str_has_prefix(result.err, "9 hello\n"));
    assert_lacks(result.err + 1, "9 hello");
}

static void a_closed_pipe_or_stream_loses_nothing(void **state)
{
    g_auto(Result) piped = run_script(*state, "{ $OV main.c -v " ONE_BUILD
                                      "2>&1; echo $? > $TOP/code; } | true; cat $TOP/code");
    assert_string_equal(piped.out, "0\n");
    g_auto(Result) closed = run_script(*state, "$OV main.c -v " ONE_BUILD
                                       "-o report.json <&- >&- 2>&- && cat report.json");
    assert_verdict(&closed, "no_gain");
    assert_query("db", "SELECT group_concat(state) FROM studies", "complete,complete");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(without_a_home_the_study_is_only_not_stored),
        fixture_test(read_only_directories_do_not_stop_a_study),
        fixture_test(decimal_commas_are_read_as_such_and_never_written),
        fixture_test(odd_paths_work_everywhere),
        fixture_test(inherited_openmp_settings_are_kept_and_named),
        fixture_test(settings_that_the_command_makes_are_refused_or_named),
        fixture_test(an_inherited_preload_reaches_every_run),
        fixture_test(a_closed_pipe_or_stream_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
