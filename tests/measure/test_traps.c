/* Real programs, built by two compilers, run in a private copy and judged. */
#include "base/process.h"
#include "measure/checker.h"
#include "measure/workdir.h"
#include "support/support.h"

#include <math.h>
#include <unistd.h>

typedef struct {
    Fixture *fixture;
    const char *source;
    OvChecker *checker;
    char *detail; /* of the last judgement */
} Trap;

static void trap_clear(Trap *trap)
{
    ov_checker_free(trap->checker);
    g_free(trap->detail);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trap, trap_clear)

static void build(const Trap *trap, const char *command)
{
    g_autofree char *source = test_program(trap->source);
    g_auto(GStrv) argv = g_strsplit(command, " ", -1);
    ov_words_extend(&argv, OV_WORDS("-fopenmp", source, "-o", "program", "-lm"));
    g_free(run_tool(trap->fixture, argv));
}

/* Runs what was built last, and learns from the run if `judgement` is NULL. */
static void run(Trap *trap, long threads, OvJudgement *judgement)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new();
    g_autoptr(
        OvWorkdir) workdir = ov_workdir_new(trap->fixture->host, ".", NULL, NULL, warnings, &error);
    assert_no_error(error);
    g_autofree char *setting = g_strdup_printf("OMP_NUM_THREADS=%ld", threads);
    g_autofree char *program = g_build_filename(trap->fixture->directory, "program", NULL);
    OvCommand command = {.argv = OV_WORDS(program, "23"),
                         .env = OV_WORDS(setting, "OMP_WAIT_POLICY=passive"),
                         .directory = ov_workdir_path(workdir),
                         .stdout_path = "stdout"};
    OvExit ending = {0};
    assert_true(ov_process_run(trap->fixture->host, &command, &ending, NULL));
    assert_int_equal(ending.code, 0);
    g_autoptr(GPtrArray) files = ov_workdir_written_files(workdir, NULL);
    OvOutput output = {"stdout", files, command.argv + 1, threads, ending.wall_s};
    assert_true(judgement ? ov_checker_judge(trap->checker, &output, judgement, NULL)
                          : ov_checker_learn(trap->checker, &output, NULL));
}

static Trap learn(Fixture *fixture, const char *source, const char *command)
{
    Trap trap = {fixture, source, ov_checker_new(NAN, NULL, NULL), NULL};
    build(&trap, command);
    run(&trap, 2, NULL);
    run(&trap, 2, NULL);
    return trap;
}

static OvMatch judge(Trap *trap, long threads)
{
    OvJudgement judgement;
    run(trap, threads, &judgement);
    g_free(trap->detail);
    trap->detail = judgement.detail;
    return judgement.match;
}

static void assert_passes(Trap *trap, const char *command)
{
    build(trap, command);
    for (long threads = 1; threads <= 3; threads++) {
        OvMatch match = judge(trap, threads);
        if (match != OV_MATCH_IDENTICAL && match != OV_MATCH_WITHIN_TOLERANCE) {
            fail_msg("%s: %s: %s", command, ov_match_names[match], trap->detail);
        }
    }
}

static void check_trap(Fixture *fixture, const char *source, const char *wrong_text)
{
    g_auto(Trap) trap = learn(fixture, source, "gcc -O2");
    assert_passes(&trap, "clang-19 -O3 -ffast-math");
    build(&trap, "gcc -O2 -DBROKEN");
    assert_int_equal(judge(&trap, 2), OV_MATCH_DIFFERENT);
    assert_contains(trap.detail, wrong_text);
}

static void passes_round_off_but_not_a_nan(void **state)
{
    check_trap(*state, "trap_residuals.c", "MaxRelDiff = -nan");
}

static void checks_a_checksum_below_a_banner(void **state)
{
    check_trap(*state, "trap_checksum.c", "Verification checksum");
}

static void follows_a_table_and_a_timestamped_file(void **state)
{
    check_trap(*state, "trap_table.c", ".yaml line 3: \"Final energy");
}

static void checks_a_verdict_below_integer_timings(void **state)
{
    check_trap(*state, "trap_integer_time.c", "Validation failed");
}

static void compares_simulated_time(void **state)
{
    write_file("clock.in", "0.001\n");
    g_auto(Trap) trap = learn(*state, "trap_simulated_time.f90", "gfortran -O2");
    assert_passes(&trap, "gfortran -O3 -ffast-math");
    write_file("clock.in", "0.002\n");
    assert_int_equal(judge(&trap, 2), OV_MATCH_DIFFERENT);
    assert_contains(trap.detail, "Step 1 time 0.002");
    assert_int_equal(access("clock.out", F_OK), -1);
}

static void cannot_check_a_time_alone(void **state)
{
    g_auto(Trap) trap = learn(*state, "trap_only_time.c", "gcc -O2");
    assert_int_equal(judge(&trap, 1), OV_MATCH_UNCHECKED);
    assert_false(ov_checker_baseline_varies(trap.checker));
    g_autoptr(OvResultCheck) check = ov_checker_describe(trap.checker);
    assert_contains(check->unchecked_reason, "--check");
}

static void notices_a_baseline_that_varies(void **state)
{
    g_auto(Trap) trap = learn(*state, "trap_random.c", "gcc -O2");
    assert_true(ov_checker_baseline_varies(trap.checker));
    assert_int_equal(judge(&trap, 2), OV_MATCH_UNCHECKED);
    g_autoptr(OvResultCheck) check = ov_checker_describe(trap.checker);
    assert_contains(check->unchecked_reason, "stdout line 1 was \"checksum ");
    assert_contains(check->unchecked_reason, "seed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(passes_round_off_but_not_a_nan),
        fixture_test(checks_a_checksum_below_a_banner),
        fixture_test(follows_a_table_and_a_timestamped_file),
        fixture_test(checks_a_verdict_below_integer_timings),
        fixture_test(compares_simulated_time),
        fixture_test(cannot_check_a_time_alone),
        fixture_test(notices_a_baseline_that_varies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
