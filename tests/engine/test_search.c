/* What the search recommends, on a simulated machine where the truth is known. */
#include "engine/baseline.h"
#include "engine/remedies.h"
#include "engine/steadiness.h"
#include "support/simulation.h"
#include "support/support.h"

#include <string.h>

#define EFFECTS(...) ((const Effect[]){__VA_ARGS__, {NULL}})
#define QUIET .seed = 1, .run_s = 0.3, .noise = 0.01

static const char *label(const OvContender *contender)
{
    return contender ? contender->trial->label : "none";
}

static const OvTrial *first_trial_with(const Simulation *simulation, const char *word)
{
    for (guint i = 0; i < simulation->study->trials->len; i++) {
        const OvTrial *trial = simulation->study->trials->pdata[i];
        if (strstr(trial->label, word)) {
            return trial;
        }
    }
    return NULL;
}

static void keeps_each_tweak_that_helps_and_no_other(void **state)
{
    g_autoptr(Simulation) simulation = simulate(
        (Scenario){QUIET, .effects = EFFECTS({"clang", .speedup = 1.3}, {"-flto", .speedup = 1.2},
                                             {"-funroll-loops", .speedup = 1.15},
                                             {"+bind-close", .speedup = 1.1})});
    assert_string_equal(label(simulation->winners.recommended),
                        "clang -O2 -funroll-loops -flto +bind-close");
    assert_ptr_equal(simulation->winners.conservative, simulation->winners.recommended);
}

static void prefers_the_usual_compiler_and_the_mildest_maths(void **state)
{
    g_autoptr(Simulation) simulation = simulate((Scenario){
        QUIET,
        .effects = EFFECTS({"-ffast-math", .speedup = 3}, {"-fno-math-errno", .speedup = 3},
                           {"-ffast-math", "-fno-math-errno", 1 / 3.0}, {"-O3", .speedup = 1.2})});
    assert_string_equal(label(simulation->winners.recommended), "gcc -O3 -fno-math-errno");
    assert_string_equal(label(simulation->winners.conservative), "gcc -O3");
}

static void a_wrong_result_loses_however_fast(void **state)
{
    g_autoptr(Simulation) simulation = simulate(
        (Scenario){QUIET, .effects = EFFECTS({"-ffast-math", .speedup = 9, .wrong_results = true},
                                             {"-fassociative-math", .speedup = 2})});
    assert_string_equal(label(simulation->winners.recommended),
                        "gcc -O2 -fno-trapping-math -fassociative-math -fno-signed-zeros");
    assert_int_equal(first_trial_with(simulation, "-ffast-math")->runs, 1);
    assert_null(simulation->winners.conservative);
}

static void unchecked_relaxed_maths_is_only_an_option(void **state)
{
    g_autoptr(Simulation) simulation = simulate((Scenario){
        QUIET, .unchecked = true,
        .effects = EFFECTS({"-ffast-math", .speedup = 4}, {"-march=native", .speedup = 1.5})});
    assert_string_equal(label(simulation->winners.recommended), "gcc -O2 -march=native");
    assert_string_equal(label(simulation->winners.unverified), "gcc -O2 -march=native -ffast-math");
}

static void failures_are_rows(void **state)
{
    g_autoptr(Simulation) simulation = simulate((Scenario){
        QUIET, .effects = EFFECTS({"clang", .status = OV_STATUS_BUILD_FAILED},
                                  {"-march=native", .speedup = 5, .status = OV_STATUS_CRASHED},
                                  {"-flto", .speedup = 0.01})});
    assert_null(simulation->winners.recommended);
    assert_int_equal(first_trial_with(simulation, "clang")->status, OV_STATUS_BUILD_FAILED);
    assert_int_equal(first_trial_with(simulation, "native")->status, OV_STATUS_CRASHED);
    assert_int_equal(first_trial_with(simulation, "-flto")->status, OV_STATUS_TIMED_OUT);
}

static void the_same_code_is_measured_once(void **state)
{
    g_autoptr(Simulation) simulation =
        simulate((Scenario){QUIET, .effects = EFFECTS({"-funroll-loops", .no_new_code = true})});
    const OvTrial *duplicate = first_trial_with(simulation, "-funroll-loops");
    assert_int_equal(duplicate->status, OV_STATUS_DUPLICATE);
    assert_int_equal(duplicate->duplicate_of, 0);
    assert_int_equal(duplicate->runs, 0);
}

static void allocator_settings_follow_page_faults(void **state)
{
    const Effect *effects = EFFECTS({"+keep-heap", .speedup = 2});
    g_autoptr(Simulation) calm = simulate((Scenario){QUIET, .effects = effects});
    g_autoptr(
        Simulation) faulting = simulate((Scenario){QUIET, .page_faults = 145000, .effects = effects});
    assert_null(first_trial_with(calm, "+keep-heap"));
    assert_string_equal(label(faulting->winners.recommended), "gcc -O2 +keep-heap");

    OvTweakSet keep_heap = ov_catalog_set(calm->catalog, "keep-heap");
    OvRun in_the_kernel = {.seconds = 1, .system_seconds = 0.5, .page_faults = 200};
    assert_false(ov_tweaks_worth_trying(calm->contest, keep_heap, (OvChoice){0}, &in_the_kernel));
    in_the_kernel.page_faults = 2000;
    assert_true(ov_tweaks_worth_trying(calm->contest, keep_heap, (OvChoice){0}, &in_the_kernel));
}

static void of_equally_fast_counts_the_smallest_wins(void **state)
{
    g_autoptr(Simulation) flat = simulate((Scenario){QUIET, .cores = 64, .useful_threads = 8});
    assert_null(flat->winners.recommended);
    assert_int_equal(flat->winners.unchanged->choice.threads, 8);
    assert_null(first_trial_with(flat, "on 2 threads"));

    g_autoptr(Simulation) faster = simulate((Scenario){QUIET, .cores = 64, .useful_threads = 8,
                                            .effects = EFFECTS({"-O3", .speedup = 2})});
    assert_string_equal(label(faster->winners.recommended), "gcc -O3 on 8 threads");
}

static void foreign_load_withholds_thread_advice(void **state)
{
    const Effect *effects = EFFECTS({"on 1 thread", .speedup = 5}, {"+sleep", .speedup = 2});
    g_autoptr(
        Simulation) simulation = simulate((Scenario){QUIET, .foreign_cpus = 1, .effects = effects});
    assert_null(simulation->winners.recommended);
    assert_true(ov_warned(simulation->study->warnings, "foreign_load"));
}

static const OvFinding *try_remedy(Simulation *simulation, const char *rule)
{
    OvFinding *finding = ov_finding_new();
    finding->rule = g_strdup(rule);
    finding->trial = 0;
    g_ptr_array_set_size(simulation->study->findings, 0);
    g_ptr_array_add(simulation->study->findings, finding);
    assert_true(ov_try_remedies(simulation->contest, simulation->space.treatments, 2,
                                &simulation->winners, NULL));
    return finding;
}

static void each_remedy_gets_its_own_outcome(void **state)
{
    g_autoptr(Simulation) simulation = simulate((Scenario){
        QUIET, .effects = EFFECTS({"+keep-heap", .speedup = 2}, {"+bind-close", .speedup = 0.8},
                                  {"-ffast-math", .speedup = 3, .wrong_results = true})});
    assert_int_equal(try_remedy(simulation, "thread-binding")->status, OV_FINDING_SLOWER);
    assert_int_equal(try_remedy(simulation, "libm-time")->status, OV_FINDING_OUTPUT_CHANGED);
    assert_int_equal(try_remedy(simulation, "serial-section")->status, OV_FINDING_NOT_TRIED);
    assert_null(simulation->winners.recommended);

    const OvFinding *churn = try_remedy(simulation, "allocator-churn");
    assert_int_equal(churn->status, OV_FINDING_PROVED);
    assert_between(churn->speedup->median, 1.9, 2.1);
    assert_string_equal(label(simulation->winners.recommended), "gcc -O2 +keep-heap");
}

static void a_winner_of_a_few_milliseconds_is_not_stripped_of_its_gain(void **state)
{
    g_autoptr(Simulation) simulation =
        simulate((Scenario){QUIET, .effects = EFFECTS({"-ffast-math", .speedup = 75})});
    assert_contains(label(simulation->winners.recommended), "-ffast-math");
}

static void stops_when_nothing_is_left_to_learn(void **state)
{
    g_autoptr(Simulation) simulation = simulate((Scenario){QUIET});
    assert_between(simulation->clock_s, 1, 45);
    assert_int_equal(simulation->study->warnings->len, 0);
}

static void milliseconds_are_no_gain(void **state)
{
    g_autoptr(Simulation) simulation = simulate(
        (Scenario){.run_s = 0.002, .noise = 0.01, .effects = EFFECTS({"clang", .speedup = 2})});
    assert_null(simulation->winners.recommended);
    assert_true(ov_warned(simulation->study->warnings, "too_short"));
}

static void six_baseline_runs_of_budget_prove_a_large_gain(void **state)
{
    for (guint32 seed = 0; seed < 100; seed++) {
        g_autoptr(Simulation) simulation = simulate((Scenario){
            seed, 10, 0.01, .budget_s = 60, .effects = EFFECTS({"-ffast-math", .speedup = 8})});
        const OvContender *winner = simulation->winners.recommended;
        assert_between(winner->trial->speedup->median, 7.6, 8.4);
        assert_between(simulation->clock_s, 0, 60);
        assert_true(simulation->winners.strict_is_open);
        /* It was judged after the baseline had shown what varies by itself. */
        assert_true(winner->last_run->round >
                    g_array_index(simulation->contest->baseline->timings, OvTiming, 1).round);
    }
}

static void a_proof_that_is_too_short_to_tell_is_not_called_no_gain(void **state)
{
    int undecided = 0;
    for (guint32 seed = 0; seed < 40; seed++) {
        g_autoptr(Simulation) simulation = simulate((Scenario){
            seed, 1, 0.15, .budget_s = 14, .effects = EFFECTS({"-march=native", .speedup = 1.25})});
        const OvWinners *winners = &simulation->winners;
        undecided += !winners->recommended;
        assert_true(winners->recommended || winners->out_of_time || winners->strict_is_open);
    }
    assert_in_range(undecided, 10, 39);
}

static void a_plain_gain_is_proved_or_left_open_under_any_budget(void **state)
{
    int open = 0;
    for (guint32 seed = 0; seed < 60; seed++) {
        g_autoptr(Simulation) simulation =
            simulate((Scenario){seed, 0.5, 0.02, .budget_s = 6 + seed / 2.0, .build_s = 0.1,
                                .effects = EFFECTS({"-march=native", .speedup = 1.4},
                                                   {"-ffast-math", .speedup = 1.3})});
        assert_non_null(simulation->winners.recommended);
        assert_true(simulation->winners.conservative || simulation->winners.strict_is_open);
        open += !simulation->winners.conservative;
    }
    assert_in_range(open, 1, 40);
}

static void a_plain_gain_that_few_rounds_leave_open_is_not_called_none(void **state)
{
    int open = 0;
    for (guint32 seed = 0; seed < 100; seed++) {
        g_autoptr(Simulation) simulation = simulate((Scenario){
            seed, 1, 0.15, .budget_s = 30 + seed / 2.0,
            .effects = EFFECTS({"-march=native", .speedup = 1.25}, {"-ffast-math", .speedup = 2})});
        const OvWinners *winners = &simulation->winners;
        open += winners->recommended && winners->out_of_time;
        assert_true(!winners->recommended || !winners->out_of_time || winners->strict_is_open);
    }
    assert_in_range(open, 1, 99);
}

static void a_plain_build_with_the_winners_code_is_not_called_no_gain(void **state)
{
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(Simulation) simulation =
            simulate((Scenario){seed, 0.5, 0.02, .budget_s = 5 + seed / 10.0, .build_s = 0.1,
                                .effects = EFFECTS({"-march=native", .speedup = 2},
                                                   {"-ffast-math", .no_new_code = true})});
        assert_true(simulation->winners.conservative || simulation->winners.strict_is_open);
    }
}

static void a_gain_seen_only_with_wrong_results_is_not_called_no_gain(void **state)
{
    for (guint32 seed = 0; seed < 100; seed++) {
        g_autoptr(Simulation) simulation = simulate((Scenario){
            seed, 1, 0.02, .budget_s = 12 + seed / 5.0, .build_s = 0.2, .page_faults = 100000,
            .effects = EFFECTS({"clang", .speedup = 1.5}, {"-ffast-math", .wrong_results = true})});
        const OvWinners *winners = &simulation->winners;
        assert_true(winners->recommended || winners->out_of_time || winners->strict_is_open);
    }
}

static void a_profiled_first_run_shows_load_but_no_noise(void **state)
{
    g_autoptr(Simulation) simulation = simulate((Scenario){1, 1, 0.01, .foreign_cpus = 1});
    g_autoptr(
        OvContest) contest = ov_contest_new(&simulation->lab, simulation->study, simulation->catalog, 0);
    double assumed_noise = contest->noise;
    simulation->clock_s = 0;
    ov_contest_enter(contest, simulation->contest->baseline->choice);
    assert_true(ov_baseline_start_profiled(contest, NULL));
    assert_true(ov_contest_was_crowded(contest));

    simulation->scenario.run_s /= 2;
    assert_true(ov_baseline_repeat(contest, NULL));
    assert_int_equal(contest->baseline->trial->runs, 2);
    assert_true(contest->noise == assumed_noise);
}

static void a_duplicate_that_has_run_keeps_its_own_time(void **state)
{
    g_autoptr(Simulation) simulation = simulate((Scenario){QUIET});
    OvContender *timed = simulation->contest->contenders->pdata[1];
    OvChoice choice = timed->choice;
    choice.base_flags = OV_WORDS("-O1", "-Wall");
    timed->twin = ov_contest_enter(simulation->contest, choice);
    ov_contender_leave_twin(timed);
    assert_between(timed->trial->seconds, 0.28, 0.32);
}

static void what_is_built_last_is_the_duplicate(void **state)
{
    g_autoptr(Simulation) simulation =
        simulate((Scenario){QUIET, .effects = EFFECTS({"-Wall", .no_new_code = true})});
    OvContest *contest = simulation->contest;
    OvChoice choice = contest->baseline->choice;
    choice.base_flags = OV_WORDS("-O1");
    g_autoptr(GPtrArray) entered_first = ov_contender_alone(ov_contest_enter(contest, choice));
    choice.base_flags = OV_WORDS("-O1", "-Wall");
    g_autoptr(GPtrArray) built_first = ov_contender_alone(ov_contest_enter(contest, choice));
    assert_true(ov_contest_build(contest, built_first, 1, NULL));
    assert_true(ov_contest_build(contest, entered_first, 1, NULL));
    assert_ptr_equal(ov_contender_measured(entered_first->pdata[0]), built_first->pdata[0]);
}

static void results_that_vary_after_the_proof_leave_relaxed_maths_an_option(void **state)
{
    g_autoptr(Simulation) simulation = simulate((Scenario){
        QUIET, .effects = EFFECTS({"-ffast-math", .speedup = 4}, {"-O3", .speedup = 1.5})});
    simulation->study->result_check = ov_result_check_new();
    simulation->study->result_check->unchecked_reason = g_strdup("the results vary");
    ov_keep_steady_winners(simulation->contest, &simulation->winners);
    assert_string_equal(label(simulation->winners.recommended), "gcc -O3");
    assert_string_equal(label(simulation->winners.unverified), "gcc -O3 -ffast-math");
}

static void any_budget_is_kept_or_its_lack_is_told(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (guint32 seed = 0; seed < 150; seed++) {
        Scenario scenario = {seed, exp(g_rand_double_range(random, -2, 2.2)), 0.03,
                             .budget_s = g_rand_double_range(random, 10, 200),
                             .effects = EFFECTS({"-march=native", .speedup = 1.5})};
        g_autoptr(Simulation) simulation = simulate(scenario);
        assert_between(simulation->clock_s, 0, scenario.budget_s + 2.2 * scenario.run_s);
        if (!simulation->winners.recommended) {
            assert_true(simulation->winners.out_of_time);
            assert_true(ov_warned(simulation->study->warnings, "budget_too_small"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_each_tweak_that_helps_and_no_other),
        cmocka_unit_test(prefers_the_usual_compiler_and_the_mildest_maths),
        cmocka_unit_test(a_wrong_result_loses_however_fast),
        cmocka_unit_test(unchecked_relaxed_maths_is_only_an_option),
        cmocka_unit_test(failures_are_rows),
        cmocka_unit_test(the_same_code_is_measured_once),
        cmocka_unit_test(allocator_settings_follow_page_faults),
        cmocka_unit_test(of_equally_fast_counts_the_smallest_wins),
        cmocka_unit_test(foreign_load_withholds_thread_advice),
        cmocka_unit_test(each_remedy_gets_its_own_outcome),
        cmocka_unit_test(a_winner_of_a_few_milliseconds_is_not_stripped_of_its_gain),
        cmocka_unit_test(stops_when_nothing_is_left_to_learn),
        cmocka_unit_test(milliseconds_are_no_gain),
        cmocka_unit_test(a_plain_gain_is_proved_or_left_open_under_any_budget),
        cmocka_unit_test(six_baseline_runs_of_budget_prove_a_large_gain),
        cmocka_unit_test(a_proof_that_is_too_short_to_tell_is_not_called_no_gain),
        cmocka_unit_test(a_plain_gain_that_few_rounds_leave_open_is_not_called_none),
        cmocka_unit_test(a_plain_build_with_the_winners_code_is_not_called_no_gain),
        cmocka_unit_test(a_gain_seen_only_with_wrong_results_is_not_called_no_gain),
        cmocka_unit_test(a_profiled_first_run_shows_load_but_no_noise),
        cmocka_unit_test(a_duplicate_that_has_run_keeps_its_own_time),
        cmocka_unit_test(what_is_built_last_is_the_duplicate),
        cmocka_unit_test(results_that_vary_after_the_proof_leave_relaxed_maths_an_option),
        cmocka_unit_test(any_budget_is_kept_or_its_lack_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
