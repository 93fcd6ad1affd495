/* The split of ranks and threads on a simulated node of many cores. */
#include "support/simulation.h"
#include "support/support.h"

enum {
    CORES = 64,
    SEEDS = 8,
};

/* Threads help up to eight, so the baseline wastes most of the node. */
static Scenario node(guint32 seed, double rank_power)
{
    return (Scenario){.seed = seed,
                      .run_s = 1,
                      .noise = 0.04,
                      .cores = CORES,
                      .useful_threads = 8,
                      .splits = true,
                      .rank_power = rank_power};
}

static OvChoice advised(const Simulation *simulation)
{
    const OvWinners *winners = &simulation->winners;
    return (winners->recommended ? winners->recommended : winners->unchanged)->choice;
}

static void ranks_take_over_where_threads_stop_helping(void **state)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Simulation) simulation = simulate(node(seed, 0.9));
        OvContender *winner = simulation->winners.recommended;
        assert_non_null(winner);
        assert_in_range(winner->choice.ranks, 8, 16);
        assert_int_equal(ov_choice_cpus(winner->choice), CORES);
        assert_int_equal(winner->trial->variant->ranks, winner->choice.ranks);
        assert_true(fabs(log(winner->trial->speedup->median / true_speedup(simulation, winner))) <
                    0.1);
    }
}

static void threads_of_several_ranks_are_never_bound(void **state)
{
    const Effect tempting[] = {{"+bind-close", .speedup = 1.5}, {0}};
    Scenario scenario = node(0, 0.9);
    scenario.effects = tempting;
    g_autoptr(Simulation) simulation = simulate(scenario);
    const OvTrial *winner = simulation->winners.recommended->trial;
    assert_true(winner->variant->ranks > 1);
    assert_lacks(winner->label, "+bind");
}

static void a_refused_split_is_a_result(void **state)
{
    const Effect cubes_only[] = {{"on 2 ranks", .status = OV_STATUS_CRASHED},
                                 {"on 4 ranks", .status = OV_STATUS_CRASHED},
                                 {"on 16 ranks", .status = OV_STATUS_CRASHED},
                                 {"on 32 ranks", .status = OV_STATUS_CRASHED},
                                 {0}};
    Scenario scenario = node(1, 0.9);
    scenario.effects = cubes_only;
    g_autoptr(Simulation) simulation = simulate(scenario);
    assert_int_equal(advised(simulation).ranks, 8);
    int refused = 0;
    for (guint i = 0; i < simulation->study->trials->len; i++) {
        refused += ((OvTrial *)simulation->study->trials->pdata[i])->status == OV_STATUS_CRASHED;
    }
    assert_int_equal(refused, 4);
}

static void assert_keeps_its_ranks(Scenario scenario, const char *warning)
{
    for (scenario.seed = 0; scenario.seed < SEEDS; scenario.seed++) {
        g_autoptr(Simulation) simulation = simulate(scenario);
        assert_int_equal(advised(simulation).ranks, 1);
        assert_true(ov_warned(simulation->study->warnings, warning));
    }
}

/* Each copy is faster on a team of two, which the sweep of threads stops short of. */
static void copies_of_a_program_get_no_credit_for_a_smaller_team(void **state)
{
    const Effect small_team[] = {
        {"2 threads", .speedup = 8}, {"32 threads", .speedup = 0.125}, {0}};
    Scenario scenario = node(0, 0);
    scenario.effects = small_team;
    assert_keeps_its_ranks(scenario, "ranks_change_work");
}

static void ranks_that_leave_work_out_are_not_advised(void **state)
{
    assert_keeps_its_ranks(node(0, 1.5), "ranks_change_work");
}

static void other_or_unchecked_results_are_not_advised(void **state)
{
    const Effect grows[] = {{"ranks", .wrong_results = true}, {0}};
    Scenario scenario = node(0, 1);
    scenario.effects = grows;
    assert_keeps_its_ranks(scenario, "ranks_change_results");
    scenario = node(0, 1);
    scenario.unchecked = true;
    assert_keeps_its_ranks(scenario, "ranks_unchecked");
}

static void foreign_load_withholds_the_split(void **state)
{
    Scenario scenario = node(0, 0.9);
    scenario.foreign_cpus = 4;
    assert_keeps_its_ranks(scenario, "foreign_load");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_take_over_where_threads_stop_helping),
        cmocka_unit_test(threads_of_several_ranks_are_never_bound),
        cmocka_unit_test(a_refused_split_is_a_result),
        cmocka_unit_test(copies_of_a_program_get_no_credit_for_a_smaller_team),
        cmocka_unit_test(ranks_that_leave_work_out_are_not_advised),
        cmocka_unit_test(other_or_unchecked_results_are_not_advised),
        cmocka_unit_test(foreign_load_withholds_the_split),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
