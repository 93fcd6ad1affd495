/* Work and waits against what the program measured itself, and lines against its source. */
/* CI: both, since optimization changes how the preload is entered and left. */
#include "model/record_json.h"
#include "support/region_run.h"

#include <string.h>

static const char PLANTED[] = "regions_planted.c";
static const char CONSTRUCTS[] = "regions_constructs.c";

/* The numbers that the program printed after `tag`. */
static void read_truth(const RegionRun *run, const char *tag, double *numbers, int count)
{
    assert_contains(run->output, tag);
    char *rest = strstr(run->output, tag) + strlen(tag);
    for (int i = 0; i < count; i++) {
        numbers[i] = g_ascii_strtod(rest, &rest);
    }
}

static void assert_near(double value, double truth, double scale)
{
    assert_between(value, truth - 0.05 * scale, truth + 0.05 * scale);
}

static void assert_matches_truth(const RegionRun *run, const char *tag, const OvBarrier *barrier)
{
    double truth[5];
    read_truth(run, tag, truth, 5);
    double longest = truth[0];
    double mean = (truth[1] + truth[3]) / 2;
    double wait = truth[2] + truth[4];
    assert_near(barrier->wait_seconds, wait, wait);
    assert_near(barrier->load_balance, mean / longest, mean / longest);
    assert_near(barrier->imbalance_seconds, longest - mean, longest);
    assert_int_equal(barrier->per_thread->len, 2);
    for (int i = 0; i < 2; i++) {
        const OvThreadTime *time = barrier->per_thread->pdata[i];
        assert_near(time->work_seconds, truth[1 + 2 * i], longest);
        assert_near(time->wait_seconds, truth[2 + 2 * i], wait);
    }
}

static void assert_summary_follows_from_regions(const RegionRun *run)
{
    double parallel = 0, wait = 0, work[2] = {0};
    for (guint i = 0; i < run->regions->len; i++) {
        const OvRegion *region = run->regions->pdata[i];
        parallel += region->seconds;
        wait += region->wait_seconds;
        for (int thread = 0; thread < 2; thread++) {
            work[thread] += ((OvThreadTime *)region->per_thread->pdata[thread])->work_seconds;
        }
    }
    const OvOpenmpSummary *summary = run->summary;
    double all = summary->seconds;
    double serial = summary->serial_seconds;
    assert_between(serial, 0.15, run->ending.wall_s - parallel);
    assert_float_equal(all, serial + parallel, 1e-4);
    assert_float_equal(summary->serial_share, serial / all, 1e-4);
    assert_float_equal(summary->barrier_share, wait / (2 * all), 1e-4);
    assert_float_equal(summary->speedup_perfect_openmp, all / (serial + MAX(work[0], work[1])),
                       1e-4);
    assert_float_equal(summary->speedup_perfect_balance, all / (serial + (work[0] + work[1]) / 2),
                       1e-4);
    assert_float_equal(summary->speedup_perfect_distribution,
                       2 * all / (serial + work[0] + work[1]), 1e-4);
}

static void check_planted(Fixture *fixture, char *compiler, const char *runtime)
{
    build_with_openmp(fixture, compiler, PLANTED, NULL);
    g_autoptr(
        RegionRun) run = run_with_recorder(fixture, (OvCommand){.argv = OV_WORDS("./program")});
    assert_int_equal(run->warnings->len, 0);
    assert_string_equal(run->summary->runtime, runtime);
    for (char **tag = OV_WORDS("one_side", "both_sides"); *tag; tag++) {
        const OvRegion *region = region_tagged(run, PLANTED, *tag);
        const OvBarrier *closing = barrier_tagged(region, *tag, OV_BARRIER_CLOSING);
        assert_matches_truth(run, *tag, closing);
        assert_float_equal(region->wait_seconds, closing->wait_seconds, 1e-6);
        assert_float_equal(region->load_balance, closing->load_balance, 1e-6);
        double longest;
        read_truth(run, *tag, &longest, 1);
        assert_near(region->seconds - region->overhead_seconds, longest, longest);
        assert_float_equal(region->seconds_per_call * region->calls, region->seconds, 1e-6);
        assert_false(region->has_tasks || region->has_nested || region->is_nested);
    }
    const OvRegion *inner = region_tagged(run, PLANTED, "inner");
    assert_matches_truth(run, "explicit", barrier_tagged(inner, "explicit", OV_BARRIER_EXPLICIT));
    assert_matches_truth(run, "loop", barrier_tagged(inner, "loop", OV_BARRIER_WORKSHARE));

    const OvRegion *tasks = region_tagged(run, PLANTED, "tasks");
    double task_seconds;
    read_truth(run, "tasks", &task_seconds, 1);
    assert_true(tasks->has_tasks);
    /* Creating tasks is work too, and takes any time if the thread is descheduled. */
    assert_between(tasks->work_seconds, 0.99 * task_seconds, 2 * tasks->seconds);
    assert_between(tasks->wait_seconds, 0, 2 * tasks->seconds - 0.99 * task_seconds);
    assert_summary_follows_from_regions(run);
}

static void finds_planted_imbalance_under_libgomp(void **state)
{
    check_planted(*state, "gcc", "libgomp");
}

static void finds_planted_imbalance_under_libomp(void **state)
{
    check_planted(*state, "clang-19", "libomp");
}

static RegionRun *run_unchanged(Fixture *fixture, char *const *env)
{
    OvCommand command = {.argv = OV_WORDS("./program"), .env = env, .timeout_s = 60};
    OvExit ending;
    g_autofree char *plain = ov_process_capture(fixture->host, &command, &ending, NULL);
    RegionRun *run = run_with_recorder(fixture, command);
    assert_int_equal(run->ending.code, 0);
    assert_string_equal(run->output, plain);
    assert_int_equal(run->warnings->len, 0);
    return run;
}

static void check_constructs(Fixture *fixture, char *compiler, char *const *flags)
{
    build_with_openmp(fixture, compiler, CONSTRUCTS, flags);
    /* With more than four threads, libomp reduces through a barrier. */
    char **env =
        OV_WORDS("OMP_NUM_THREADS=5", "OMP_WAIT_POLICY=passive",
                 /* libomp 19 hangs at this cancellation, even with no tool loaded. */
                 g_str_equal(compiler, "gcc") ? "OMP_CANCELLATION=true" : "OMP_CANCELLATION=false");
    g_autoptr(RegionRun) run = run_unchanged(fixture, env);
    char **tags =
        OV_WORDS("barriers", "for_dynamic", "for_monotonic", "for_guided", "for_runtime",
                 "parallel_sections", "alone", "task_reduction", "cancelled", "arguments", "tail");
    assert_int_equal(run->regions->len, ov_words_count(tags) + 1);
    for (char **tag = tags; *tag; tag++) {
        const OvRegion *region = region_tagged(run, CONSTRUCTS, *tag);
        assert_int_equal(region->calls, 3);
        assert_int_equal(region->threads, g_str_equal(*tag, "alone") ? 1 : 5);
        assert_int_equal(barrier_tagged(region, *tag, OV_BARRIER_CLOSING)->calls, 3);
        assert_between(region->work_seconds + region->wait_seconds, 0, 5.001 * region->seconds);
    }
    assert_string_equal(region_tagged(run, CONSTRUCTS, "tail")->function, "ends_in_a_region");
    const OvRegion *region = region_tagged(run, CONSTRUCTS, "barriers");
    assert_int_equal(barrier_tagged(region, "explicit", OV_BARRIER_EXPLICIT)->calls, 3);
    assert_non_null(barrier_tagged(region, "copy", OV_BARRIER_RUNTIME));
    for (char **tag = OV_WORDS("static", "dynamic", "single", "second_single", "sections",
                               "reduction", "orphaned");
         *tag; tag++) {
        assert_int_equal(barrier_tagged(region, *tag, OV_BARRIER_WORKSHARE)->calls, 3);
    }
    const OvRegion *cancelled = region_tagged(run, CONSTRUCTS, "cancelled");
    assert_between(cancelled->load_balance, 0.2, 1);
}

static void places_the_constructs_of_gcc(void **state)
{
    check_constructs(*state, "gcc", NULL);
    check_constructs(*state, "gcc", OV_WORDS("-O0", "-no-pie"));
}

static void places_the_constructs_of_clang(void **state)
{
    check_constructs(*state, "clang-19", NULL);
    check_constructs(*state, "clang-19", OV_WORDS("-O0"));
}

static void places_the_constructs_of_gfortran(void **state)
{
    const char *source = "regions_constructs.f90";
    build_with_openmp(*state, "gfortran", source, NULL);
    g_autoptr(RegionRun) run = run_unchanged(*state, OV_WORDS("OMP_NUM_THREADS=3"));
    const OvRegion *region = region_tagged(run, source, "barriers");
    assert_int_equal(region->barriers->len, 5);
    assert_int_equal(barrier_tagged(region, "explicit", OV_BARRIER_EXPLICIT)->calls, 3);
    for (char **tag = OV_WORDS("static", "dynamic", "single"); *tag; tag++) {
        assert_int_equal(barrier_tagged(region, *tag, OV_BARRIER_WORKSHARE)->calls, 3);
    }
    g_autoptr(json_t) json = ov_record_to_json(&ov_region_type, region);
    for (char **name = OV_WORDS("line", "calls", "seconds", "wait_seconds", "load_balance"); *name;
         name++) {
        assert_true(json_is_number(json_object_get(json, *name)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(finds_planted_imbalance_under_libgomp),
        fixture_test(finds_planted_imbalance_under_libomp),
        fixture_test(places_the_constructs_of_gcc),
        fixture_test(places_the_constructs_of_clang),
        fixture_test(places_the_constructs_of_gfortran),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
