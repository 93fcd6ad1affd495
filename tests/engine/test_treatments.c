/* How findings and their patches join the search, on a simulated machine. */
#include "engine/remedies.h"
#include "support/simulation.h"
#include "support/support.h"

#define EFFECTS(...) ((const Effect[]){__VA_ARGS__, {NULL}})
#define FINDINGS(...) ((const Planted[]){__VA_ARGS__, {NULL}})
#define QUIET .seed = 1, .run_s = 0.4, .noise = 0.01

static Simulation *study(Scenario scenario)
{
    Simulation *simulation = simulate(scenario);
    assert_true(ov_try_remedies(simulation->contest, simulation->space.treatments, 2,
                                &simulation->winners, NULL));
    return simulation;
}

static const char *label(const OvContender *contender)
{
    return contender ? contender->trial->label : "none";
}

static const OvFinding *finding(const Simulation *simulation, guint index)
{
    return simulation->study->findings->pdata[index];
}

static void patches_that_need_each_other_are_found_and_no_other_is_kept(void **state)
{
    g_autoptr(Simulation) simulation = study((Scenario){
        QUIET,
        .findings = FINDINGS({"aos-to-soa", "soa"}, {"fp-reduction", "simd", .needs = "no-errno"},
                             {"aliasing", "restrict"}),
        .effects = EFFECTS({"+soa", "+simd", 4}, {"+simd", "-fno-math-errno", 2},
                           {"-O3", .speedup = 1.2})});
    assert_string_equal(label(simulation->winners.recommended),
                        "gcc -O3 -fno-math-errno +soa +simd");
    assert_string_equal(label(simulation->winners.conservative), "gcc -O3");
    assert_contains(simulation->winners.recommended->trial->variant->patch, "+soa\n");

    assert_int_equal(finding(simulation, 0)->status, OV_FINDING_PROVED);
    assert_between(finding(simulation, 0)->speedup->median, 3.8, 4.2);
    assert_string_equal(finding(simulation, 0)->against, "gcc -O3 -fno-math-errno +simd");
    assert_lacks(finding(simulation, 0)->patch, "simd");
    assert_between(finding(simulation, 1)->speedup->median, 7.6, 8.4);
    assert_int_equal(finding(simulation, 2)->status, OV_FINDING_NO_GAIN);
}

static void each_patch_that_fails_says_how(void **state)
{
    g_autoptr(Simulation) simulation = study(
        (Scenario){QUIET,
                   .findings = FINDINGS({"aos-to-soa", "slow"}, {"aliasing", "wrong"},
                                        {"false-sharing", "broken"}, {"atomic-contention", "good"},
                                        {"aos-to-soa", "awful"}),
                   .effects = EFFECTS({"+slow", .speedup = 0.8},
                                      {"+wrong", .speedup = 3, .wrong_results = true},
                                      {"+broken", .status = OV_STATUS_BUILD_FAILED},
                                      {"+good", .speedup = 1.5}, {"+awful", .speedup = 0.2})});
    assert_string_equal(label(simulation->winners.recommended), "gcc -O2 +good");
    assert_null(simulation->winners.conservative);
    assert_int_equal(finding(simulation, 0)->status, OV_FINDING_SLOWER);
    assert_int_equal(finding(simulation, 1)->status, OV_FINDING_OUTPUT_CHANGED);
    assert_int_equal(finding(simulation, 2)->status, OV_FINDING_BUILD_FAILED);
    assert_int_equal(finding(simulation, 3)->status, OV_FINDING_PROVED);
    assert_int_equal(finding(simulation, 4)->status, OV_FINDING_SLOWER);
    assert_true(isnan(finding(simulation, 4)->speedup->low));
}

static void patches_that_exclude_each_other_never_meet(void **state)
{
    g_autoptr(Simulation) simulation =
        study((Scenario){QUIET,
                         .findings = FINDINGS({"aliasing", "one", .claim = "loop"},
                                              {"fp-reduction", "two", .claim = "loop"}),
                         .effects = EFFECTS({"+one", .speedup = 1.5}, {"+two", .speedup = 2})});
    assert_string_equal(label(simulation->winners.recommended), "gcc -O2 +two");
    for (guint i = 0; i < simulation->contest->contenders->len; i++) {
        assert_lacks(label(simulation->contest->contenders->pdata[i]), "+one +two");
    }
    assert_int_equal(finding(simulation, 0)->status, OV_FINDING_PROVED);
    assert_string_equal(finding(simulation, 0)->against, "gcc -O2");
}

static void no_patch_is_advised_without_results_to_check(void **state)
{
    g_autoptr(Simulation) simulation =
        study((Scenario){QUIET, .unchecked = true, .findings = FINDINGS({"aos-to-soa", "soa"}),
                         .effects = EFFECTS({"+soa", .speedup = 5})});
    assert_null(simulation->winners.recommended);
    assert_null(simulation->winners.unverified);
    assert_int_equal(finding(simulation, 0)->status, OV_FINDING_NOT_TRIED);
}

static void a_loop_blocked_by_errno_gets_its_flag_and_not_all_of_fast_math(void **state)
{
    g_autoptr(Simulation) simulation = study((Scenario){
        QUIET, .findings = FINDINGS({"math-errno", .tweaks = "no-errno"}),
        .effects =
            EFFECTS({"-fno-math-errno", .speedup = 3}, {"-ffast-math", .speedup = 3},
                    {"-ffast-math", "-fno-math-errno", 1 / 3.0}, {"clang", .speedup = 1.3})});

    assert_string_equal(label(simulation->winners.recommended), "clang -O2 -fno-math-errno");
    assert_string_equal(label(simulation->winners.conservative), "clang -O2");
    assert_between(finding(simulation, 0)->speedup->median, 2.8, 3.2);
}

static void unsafe_source_keeps_relaxed_maths_out_though_this_input_passes(void **state)
{
    g_autoptr(Simulation) simulation = study((Scenario){
        QUIET,
        .findings =
            FINDINGS({"unsafe-fast-math"}, {"fp-reduction", .tweaks = "no-traps reassociate"},
                     {"aos-to-soa", "soa", .needs = "no-errno"}),
        .effects = EFFECTS({"-ffast-math", .speedup = 4}, {"-fassociative-math", .speedup = 4},
                           {"-fno-math-errno", .speedup = 2}, {"+soa", .speedup = 1.5})});
    assert_string_equal(label(simulation->winners.recommended), "gcc -O2 +soa");
    assert_null(simulation->winners.unverified);
}

static void useless_patches_are_not_advised_under_noise(void **state)
{
    int advised = 0;
    for (guint32 seed = 0; seed < 60; seed++) {
        g_autoptr(Simulation) simulation = study((Scenario){
            seed, .run_s = 0.3, .noise = 0.08, .disturbed = true,
            .findings = FINDINGS({"aos-to-soa", "a"}, {"aliasing", "b"}, {"false-sharing", "c"})});
        advised += simulation->winners.recommended != NULL;
    }
    assert_in_range(advised, 0, 1);
}

static void a_hurried_search_mostly_sheds_relaxed_maths_that_gains_nothing(void **state)
{
    int relaxed = 0;
    int claims = 0;
    for (guint32 seed = 0; seed < 100; seed++) {
        g_autoptr(Simulation) simulation =
            study((Scenario){seed, .run_s = 0.5, .noise = 0.08, .disturbed = true, .build_s = 0.15,
                             .budget_s = 20, .effects = EFFECTS({"-O3", .speedup = 2})});
        const OvContender *advised = simulation->winners.recommended;
        claims += advised != NULL;
        relaxed += advised && advised->relaxed;
    }
    assert_in_range(claims, 90, 100);
    assert_in_range(relaxed, 0, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patches_that_need_each_other_are_found_and_no_other_is_kept),
        cmocka_unit_test(each_patch_that_fails_says_how),
        cmocka_unit_test(patches_that_exclude_each_other_never_meet),
        cmocka_unit_test(no_patch_is_advised_without_results_to_check),
        cmocka_unit_test(a_loop_blocked_by_errno_gets_its_flag_and_not_all_of_fast_math),
        cmocka_unit_test(unsafe_source_keeps_relaxed_maths_out_though_this_input_passes),
        cmocka_unit_test(useless_patches_are_not_advised_under_noise),
        cmocka_unit_test(a_hurried_search_mostly_sheds_relaxed_maths_that_gains_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
