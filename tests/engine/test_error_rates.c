/* Whole studies on a simulated machine with 8 % noise, drift and outliers. */
/* CI: optimized. engine.search takes the same paths under the sanitizers. */
#include "support/simulation.h"
#include "support/support.h"

#include <stdlib.h>

/* OV_SIMULATED_STUDIES=5000 gives the figures in docs/measuring.md. */
static int study_count(void)
{
    const char *chosen = g_getenv("OV_SIMULATED_STUDIES");
    return chosen ? atoi(chosen) : 300;
}

static Scenario noisy(int seed, const Effect *effects)
{
    return (Scenario){
        .seed = seed, .run_s = 0.5, .noise = 0.08, .disturbed = true, .effects = effects};
}

static void assert_few_false_claims(const char *title, Scenario (*scenario_of)(int seed))
{
    int claims = 0;
    for (int seed = 0; seed < study_count(); seed++) {
        g_autoptr(Simulation) simulation = simulate(scenario_of(seed));
        claims += simulation->winners.recommended != NULL;
        assert_between(simulation->clock_s, 1, 123);
    }
    print_message("false claims %s: %d of %d\n", title, claims, study_count());
    assert_between(claims, 0, 0.02 * study_count());
}

static Scenario all_alike(int seed)
{
    return noisy(seed, NULL);
}

static void identical_builds_are_seldom_called_faster(void **state)
{
    assert_few_false_claims("under drift", all_alike);
}

static Scenario at_two_speeds(int seed)
{
    return (Scenario){.seed = seed, .run_s = 0.5, .noise = 0.08, .slow_share = 0.4};
}

static void nor_where_runs_have_two_speeds(void **state)
{
    assert_few_false_claims("at two speeds", at_two_speeds);
}

static void assert_found_and_covered(const Effect *effects, double least_share)
{
    int found = 0;
    int covered = 0;
    for (int seed = 0; seed < study_count(); seed++) {
        g_autoptr(Simulation) simulation = simulate(noisy(seed, effects));
        const OvContender *winner = simulation->winners.recommended;
        double truth = winner ? true_speedup(simulation, winner) : 1;
        if (winner && truth > 1) {
            found++;
            covered +=
                winner->trial->speedup->low <= truth && truth <= winner->trial->speedup->high;
        }
    }
    print_message("%s: found %d of %d, interval right in %d\n", effects->word, found, study_count(),
                  covered);
    assert_between(found, least_share * study_count(), study_count());
    assert_between(covered, 0.92 * found, found);
}

static void a_gain_of_20_percent_is_found(void **state)
{
    assert_found_and_covered((Effect[]){{"-march=native", .speedup = 1.2}, {NULL}}, 0.95);
}

static void and_mostly_if_one_late_candidate_alone_has_it(void **state)
{
    assert_found_and_covered((Effect[]){{"-funroll-loops", .speedup = 1.2}, {NULL}}, 0.85);
}

/* A fifth of what 40 builds, each run five times at the best speed, would take. */
static Scenario hurried(int seed, const Effect *effects, double best_speedup)
{
    Scenario scenario = noisy(seed, effects);
    scenario.build_s = 0.15;
    scenario.budget_s = 8 * scenario.build_s + 40 * scenario.run_s / best_speedup;
    return scenario;
}

static Scenario all_alike_in_a_hurry(int seed)
{
    return hurried(seed, NULL, 1 + seed % 3);
}

static void a_short_budget_adds_no_false_claims(void **state)
{
    assert_few_false_claims("in a hurry", all_alike_in_a_hurry);
}

static void assert_reached_in_a_hurry(const Effect *effects, double best_speedup,
                                      double least_share)
{
    double shares = 0;
    int claims = 0;
    int covered = 0;
    for (int seed = 0; seed < study_count(); seed++) {
        g_autoptr(Simulation) simulation = simulate(hurried(seed, effects, best_speedup));
        const OvContender *winner = simulation->winners.recommended;
        double truth = winner ? true_speedup(simulation, winner) : 1;
        shares += log(truth / best_speedup);
        claims += winner != NULL;
        covered +=
            winner && winner->trial->speedup->low <= truth && truth <= winner->trial->speedup->high;
    }
    double share = exp(shares / study_count());
    print_message(
        "%.2fx in a hurry: reached %.1f %% of it, claims %d of %d, interval right in %d\n",
        best_speedup, 100 * share, claims, study_count(), covered);
    assert_between(share, least_share, 1);
    assert_between(covered, 0.92 * claims, claims);
}

static void a_short_budget_still_reaches_a_large_gain(void **state)
{
    assert_reached_in_a_hurry(
        (Effect[]){{"-ffast-math", "-march=native", 2.5}, {"clang", .speedup = 1.2}, {NULL}}, 3,
        0.95);
}

static void and_most_of_a_modest_one(void **state)
{
    assert_reached_in_a_hurry(
        (Effect[]){{"-march=native", .speedup = 1.2}, {"clang", .speedup = 1.25}, {NULL}}, 1.5,
        0.92);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_builds_are_seldom_called_faster),
        cmocka_unit_test(nor_where_runs_have_two_speeds),
        cmocka_unit_test(a_gain_of_20_percent_is_found),
        cmocka_unit_test(and_mostly_if_one_late_candidate_alone_has_it),
        cmocka_unit_test(a_short_budget_adds_no_false_claims),
        cmocka_unit_test(a_short_budget_still_reaches_a_large_gain),
        cmocka_unit_test(and_most_of_a_modest_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
