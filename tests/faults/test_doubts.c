/* What is advised, and what is warned of, when a simulated study has met something doubtful. */
#include "engine/steadiness.h"
#include "support/simulation.h"
#include "support/support.h"

static const Effect GAINS[] = {{"-O3", .speedup = 1.5}, {"-ffast-math", .speedup = 2}, {NULL}};

static Simulation *simulate_gains(void)
{
    return simulate((Scenario){.seed = 1, .run_s = 0.3, .noise = 0.01, .effects = GAINS});
}

static const char *last_warning(const Simulation *simulation, const char *code)
{
    const GPtrArray *warnings = simulation->study->warnings;
    assert_true(warnings->len > 0);
    const OvWarning *warning = warnings->pdata[warnings->len - 1];
    assert_string_equal(warning->code, code);
    return warning->message;
}

static OvRun *crashed_run(void)
{
    OvRun *run = ov_run_new();
    run->status = OV_STATUS_CRASHED;
    run->detail = g_strdup("was killed by signal 11\nits last words");
    return run;
}

static void make_runs(Simulation *simulation)
{
    assert_true(ov_test_steadiness(simulation->contest, &simulation->winners, NULL));
}

static void winners_get_their_runs_and_keep_their_speedup(void **state G_GNUC_UNUSED)
{
    g_autoptr(Simulation) simulation = simulate_gains();
    const OvTrial *trial = simulation->winners.recommended->trial;
    double seconds = trial->seconds;
    assert_true(trial->runs < OV_STEADY_RUNS);
    make_runs(simulation);
    ov_keep_steady_winners(simulation->contest, &simulation->winners);
    assert_int_equal(trial->runs, OV_STEADY_RUNS);
    assert_true(simulation->winners.conservative->trial->runs >= OV_STEADY_RUNS);
    assert_true(trial->seconds == seconds && trial->confirmed);
    assert_int_equal(simulation->study->warnings->len, 0);
}

static void too_few_runs_are_admitted(void **state G_GNUC_UNUSED)
{
    g_autoptr(Simulation) simulation = simulate_gains();
    simulation->study->budget = simulation->clock_s;
    simulation->winners.recommended->trial->runs = 7;
    make_runs(simulation);
    ov_keep_steady_winners(simulation->contest, &simulation->winners);
    assert_contains(last_warning(simulation, "few_runs"), "7 times");
    assert_contains(last_warning(simulation, "few_runs"), "48%");
}

static void the_strict_build_replaces_a_winner_that_crashed(void **state G_GNUC_UNUSED)
{
    g_autoptr(Simulation) simulation = simulate_gains();
    ov_contender_add_run(simulation->winners.recommended, crashed_run());
    make_runs(simulation);
    ov_keep_steady_winners(simulation->contest, &simulation->winners);
    assert_string_equal(simulation->winners.recommended->trial->label, "gcc -O3");
    assert_contains(last_warning(simulation, "unsteady"), "-ffast-math");
}

static void crashes_near_the_winner_are_told(void **state G_GNUC_UNUSED)
{
    g_autoptr(Simulation) simulation = simulate_gains();
    make_runs(simulation);
    OvContender *winner = simulation->winners.recommended;
    winner->profiled_run = crashed_run();
    ov_keep_steady_winners(simulation->contest, &simulation->winners);
    assert_contains(last_warning(simulation, "unsteady"), "signal 11 while it was profiled");

    OvChoice choice = winner->choice;
    choice.threads = 7;
    OvContender *sibling = ov_contest_enter(simulation->contest, choice);
    sibling->code_hash = g_strdup(winner->code_hash);
    ov_contender_add_run(sibling, crashed_run());
    ov_keep_steady_winners(simulation->contest, &simulation->winners);
    assert_contains(last_warning(simulation, "unsteady"), "on 7 threads");
    assert_ptr_equal(simulation->winners.recommended, winner);
}

/* Two pinned programs both start at the first core, however many are idle. */
static void idle_cpus_do_not_help_pinned_threads(void **state G_GNUC_UNUSED)
{
    const struct {
        const char *setting;
        bool crowded;
    } cases[] = {{"OMP_SCHEDULE=static", false},
                 {"OMP_PLACES=cores", true},
                 {"OMP_PROC_BIND=FALSE", false},
                 {"OMP_PROC_BIND=close", true}};
    g_autoptr(Simulation) simulation = simulate_gains();
    simulation->study->machine->hardware_threads = 64;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_clear_pointer(&simulation->study->machine->environment, g_strfreev);
        ov_words_add(&simulation->study->machine->environment, cases[i].setting);
        simulation->contest->foreign_s = simulation->contest->timed_s = 1;
        assert_int_equal(ov_contest_was_crowded(simulation->contest), cases[i].crowded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(winners_get_their_runs_and_keep_their_speedup),
        cmocka_unit_test(too_few_runs_are_admitted),
        cmocka_unit_test(the_strict_build_replaces_a_winner_that_crashed),
        cmocka_unit_test(crashes_near_the_winner_are_told),
        cmocka_unit_test(idle_cpus_do_not_help_pinned_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
