/* Verdicts on the output of 2 ranks of 3 threads, beside that of 1 rank of 6. */
#include "measure/checker.h"
#include "support/support.h"

#include <math.h>
#include <unistd.h>

#define TIMERS "Timing Statistics:\n"

static OvOutput output_of(const char *text, long ranks, long threads)
{
    g_autofree char *whole = g_strconcat("energy = 4.25\n", text, "\n", NULL);
    unlink("stdout");
    write_file("stdout", whole);
    return (OvOutput){.stdout_path = "stdout", .threads = threads, .wall_s = 1, .ranks = ranks};
}

/* `again` is the baseline's second run. */
static bool passes_after(const char *baseline, const char *again, const char *candidate)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    OvOutput output = output_of(baseline, 1, 6);
    assert_true(ov_checker_learn(checker, &output, NULL));
    output = output_of(again, 1, 6);
    assert_true(ov_checker_learn(checker, &output, NULL));
    output = output_of(candidate, 2, 3);
    OvJudgement judgement;
    assert_true(ov_checker_judge(checker, &output, &judgement, NULL));
    g_free(judgement.detail);
    return judgement.match != OV_MATCH_DIFFERENT;
}

static bool passes(const char *baseline, const char *candidate)
{
    return passes_after(baseline, baseline, candidate);
}

static void counts_of_ranks_and_threads_may_change(void **state)
{
    assert_true(passes("Running on 1 ranks with 6 threads", "Running on 2 ranks with 3 threads"));
    assert_true(passes("Num processors: 1\nNum threads: 6", "Num processors: 2\nNum threads: 3"));
    assert_true(passes("Task Count 1\nThread Count: 6", "Task Count 2\nThread Count: 3"));
    assert_true(passes("xproc: 1\nyproc: 1", "xproc: 2\nyproc: 1"));
    assert_true(passes("cells per rank: 600", "cells per rank: 300"));
}

static void a_ranks_share_holds_at_any_thread_count(void **state)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    OvOutput output = output_of("flux per process: 2.5", 2, 3);
    assert_true(ov_checker_learn(checker, &output, NULL));
    output = output_of("flux per process: 3.5", 2, 1);
    OvJudgement judgement;
    assert_true(ov_checker_judge(checker, &output, &judgement, NULL));
    g_free(judgement.detail);
    assert_int_equal(judgement.match, OV_MATCH_DIFFERENT);
}

static void the_slowest_rank_may_change(void **state)
{
    assert_true(passes_after(TIMERS "total 0: 0.4023 0: 0.4023\nforce 0: 0.2511 0: 0.2511\n",
                             TIMERS "total 0: 0.4117 0: 0.4117\nforce 0: 0.2634 0: 0.2634\n",
                             TIMERS "total 1: 0.2962 0: 0.2964\nforce 0: 0.1567 1: 0.2146\n"));
    assert_true(passes(TIMERS "  MaxRank: 0\n", TIMERS "  MaxRank: 1\n"));
    assert_false(
        passes("Heaviest particle:\n  OwnerRank: 0\n", "Heaviest particle:\n  OwnerRank: 1\n"));
    assert_false(passes(TIMERS "  restarts: 0\n", TIMERS "  restarts: 1\n"));
}

static void nothing_else_may(void **state)
{
    assert_false(passes("Running on 1 ranks", "Running on 3 ranks"));
    assert_false(passes("Num threads: 6", "Num threads: 2"));
    assert_false(passes("sum = 1", "sum = 2"));
    assert_false(passes("energy per process: 2.5", "energy per process: 3.5"));
    assert_false(passes("matrix rank: 1", "matrix rank: 2"));
    assert_false(passes("total cells: 600", "total cells: 1200"));
    assert_false(passes("done", "done\nenergy = 4.25\ndone"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(counts_of_ranks_and_threads_may_change),
        fixture_test(a_ranks_share_holds_at_any_thread_count),
        fixture_test(the_slowest_rank_may_change),
        fixture_test(nothing_else_may),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
