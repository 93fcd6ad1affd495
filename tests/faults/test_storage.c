/* Kills, full disks and company leave the database sound and the cache true. OV_KILLS sets the
 * number of kills, which is also their seed. */
#include "support/faults.h"

#include <stdlib.h>

enum {
    USUAL_KILLS = 8,
    STUDIES_AT_ONCE = 8,
};

static void assert_sound(const char *database)
{
    assert_query(database, "PRAGMA integrity_check", "ok");
    assert_query(database, "PRAGMA foreign_key_check", "");
    assert_query(database,
                 "SELECT group_concat(study) FROM study WHERE state = 'complete' AND "
                 "(recommendation IS NULL OR runs != (SELECT count(*) FROM run WHERE run.study = "
                 "study.study))",
                 "");
}

/* `cat` ends when the last of ovadvise's processes has. A new macro each time makes new builds, and
 * --check fails a binary that is not the one asked for. */
#define NUMBERED_STUDY "$OV echo.c -DN=%d " SMALL "--flag-set -O1 --check 'grep -x \"sum %d\"'"

static void kill_at(Fixture *fixture, int number, double moment_s, const char *before)
{
    /* Every fifth also meets a new database, so that its creation is cut short too. */
    const char *database = number % 5 == 0 ? "rm -f $TOP/new*; export OVADVISE_DB=$TOP/new;" : "";
    g_auto(Result) killed =
        run_script(fixture, "%s timeout -s KILL %.3f " NUMBERED_STUDY " | cat; $OV history",
                   database, moment_s, number, number);
    assert_int_equal(killed.code, 0);
    assert_sound("db");
    g_auto(Result) first = run_script(fixture, "$OV report 1 --format json");
    assert_string_equal(first.out, before);
    g_auto(Result) next = run_script(fixture, "export OVADVISE_DB=$TOP/%s; " NUMBERED_STUDY,
                             *database ? "new" : "db", number, number);
    assert_int_equal(next.code, 0);
    assert_string_equal(text_at(next.json, "trials.0.output"), "identical");
    assert_null(warning_of(&next, "not_stored"));
}

static void kills_at_random_moments(void **state)
{
    write_file("work/here/echo.c",
               "#include <stdio.h>\n#include <stdlib.h>\n"
               "int main(int count, char **words) { printf(\"sum %d\\n\", N * count); }\n");
    gint64 start_us = g_get_monotonic_time();
    g_auto(Result) whole = run_script(*state, NUMBERED_STUDY, 0, 0);
    double study_s = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    assert_int_equal(whole.code, 0);

    const char *wanted = g_getenv("OV_KILLS");
    int kills = wanted ? atoi(wanted) : USUAL_KILLS;
    g_autoptr(GRand) random = g_rand_new_with_seed(kills);
    for (int number = 1; number <= kills; number++) {
        kill_at(*state, number, g_rand_double_range(random, 0.001, study_s), whole.out);
    }
    assert_sound("db");
    g_autofree char *states = query("db", "SELECT count(*) FROM study WHERE state = 'running'");
    print_message("%d kills, %s of them after the study was opened in the shared database\n", kills,
                  states);
}

/* The program, a grandchild of ovadvise, does the killing. */
static void a_kill_ends_the_program_and_its_files(void **state)
{
    write_script("killer", "setsid sleep 600 &\nkill -KILL $(cut -d' ' -f4 /proc/$PPID/stat)\n"
                           "while :; do date > file-$((i += 1)); done");
    g_auto(Result) result =
        run_script(*state, "$OV profile --run $TOP/killer | cat; $OV report --format json");
    assert_string_equal(text_at(result.json, "state"), "running");
}

/* As when a batch system ends a job. The program kills the janitor first. */
static void the_next_start_removes_what_a_total_kill_left(void **state)
{
    write_script("killer", "advisor=$(cut -d' ' -f4 /proc/$PPID/stat)\n"
                           "read janitor others < /proc/$advisor/task/$advisor/children\n"
                           "kill -KILL $janitor $advisor; exec sleep 600");
    g_auto(Result) result = run_script(
        *state, "$OV profile --run $TOP/killer | cat; ls $TMPDIR; mkdir $TMPDIR/ovadvise-notes; "
                "$OV main.c --dry-run " SMALL "> /dev/null; rmdir $TMPDIR/ovadvise-notes");
    assert_contains(result.out, "ovadvise-");
    assert_int_equal(result.code, 0);
}

#define FILL "{ cat /dev/zero > $TOP/small/filler; } 2> /dev/null; "

/* The disk fills in the middle of the second study, through its --check. */
static void a_full_disk_spares_the_stored_studies(void **state)
{
    g_auto(Result) result = run_with_small_disk(
        *state, "2m",
        "export OVADVISE_DB=$TOP/small/db; $OV main.c " ONE_BUILD "> $TOP/first; "
        "$OV main.c " ONE_BUILD "--check '" FILL "true' && "
        "$OV report 1 --format json | cmp - $TOP/first && cp $TOP/small/db* $TOP");
    assert_verdict(&result, "no_gain");
    assert_contains(warning_of(&result, "not_stored"), "disk is full");
    assert_contains(warning_of(&result, "not_stored"), "--db");
    assert_sound("db");
}

static void a_full_cache_only_costs_time(void **state)
{
    g_auto(Result) result = run_with_small_disk(*state, "8k",
                                        "XDG_CACHE_HOME=$TOP/small $OV main.c " ONE_BUILD
                                        "&& ls $TOP/small/ovadvise/builds >&2");
    assert_verdict(&result, "no_gain");
    assert_lacks(result.err, "partial");
}

static void a_full_disk_does_not_lose_the_report(void **state)
{
    g_auto(Result) result = run_with_small_disk(
        *state, "4k",
        "$OV main.c " ONE_BUILD "-o $TOP/small/report.json; code=$?; ls $TOP/small; exit $code");
    assert_fails_with(&result, "No space left", "went to standard output");
    assert_string_equal(text_at(result.json, "state"), "complete");
    g_auto(Result) printed = run_script(*state, "$OV report > /dev/full");
    assert_fails_with(&printed, "cannot write the report", "No space left");
}

/* Wherever the room ends, TMPDIR is blamed, and neither the compiler nor the program. */
static void a_full_scratch_directory_is_named(void **state)
{
    g_autofree char *helpers = ov_host_helper_path(((Fixture *)*state)->host, ".");
    g_autofree char *usage = run_tool(*state, OV_WORDS("du", "-sk", helpers));
    for (int spare_kib = -40; spare_kib <= 80; spare_kib += 40) {
        g_autofree char *size = g_strdup_printf("%dk", atoi(usage) + spare_kib);
        g_auto(Result) result = run_with_small_disk(*state, size,
                                            "TMPDIR=$TOP/small $OV main.c " TWO_BUILDS
                                            "; code=$?; ls -A $TOP/small >&2; exit $code");
        assert_fails_with(&result, "TMPDIR", "space");
        assert_lacks(result.err, "install");
        assert_lacks(result.err, "does not build");
        assert_lacks(result.err, "\novadvise-");
    }
}

/* The first run of each waits for all the others, and every run keeps every CPU busy. */
static void studies_at_once_are_all_stored_and_all_warn(void **state)
{
    write_file("work/here/busy.c",
               "#include <omp.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
               "int main(void) {\n"
               "  if (system(\"touch $NOTES/seen/$STUDY; while [ $(ls $NOTES/seen | wc -l) -lt "
               "$ALL ]; do sleep 0.05; done\")) return 1;\n"
               "  double end = omp_get_wtime() + 0.15;\n"
               "#pragma omp parallel\n"
               "  while (omp_get_wtime() < end) {}\n"
               "  puts(\"sum 4711\"); }\n");
    g_auto(Result) all = run_script(*state,
                            "mkdir $NOTES/seen; export ALL=%d; for i in $(seq $ALL); do "
                            "STUDY=$i $OV busy.c --compiler gcc --threads $(nproc) --flag-set -O2 "
                            "> /dev/null & done; wait",
                            STUDIES_AT_ONCE);
    assert_lacks(all.err, "error");
    assert_sound("db");
    g_autofree char *count =
        query("db", "SELECT count(*) FROM studies WHERE state = 'complete' AND was_busy");
    assert_int_equal(atoi(count), STUDIES_AT_ONCE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(kills_at_random_moments),
        fixture_test(a_kill_ends_the_program_and_its_files),
        fixture_test(the_next_start_removes_what_a_total_kill_left),
        fixture_test(a_full_disk_spares_the_stored_studies),
        fixture_test(a_full_cache_only_costs_time),
        fixture_test(a_full_disk_does_not_lose_the_report),
        fixture_test(a_full_scratch_directory_is_named),
        fixture_test(studies_at_once_are_all_stored_and_all_warn),
    };
    if (g_getenv("OV_KILLS")) {
        cmocka_set_test_filter("kills_at_random_moments");
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
