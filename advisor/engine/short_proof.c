#include "engine/short_proof.h"

#include "engine/baseline.h"
#include "engine/proof.h"
#include "measure/statistics.h"

enum {
    FEWEST_BASELINE_RUNS = 2,
    MOST_FINALIST_RUNS = 20,
};

typedef struct {
    int baseline, finalist;
} Runs;

static double seconds_of(Runs runs, double baseline_s, double finalist_s)
{
    return runs.baseline * baseline_s + runs.finalist * finalist_s;
}

static Runs fewest_with(int baseline_runs)
{
    return (Runs){baseline_runs, (int)ov_least_unpaired_runs(baseline_runs)};
}

static bool is_sturdy(Runs runs)
{
    return ov_unpaired_survives_outlier(runs.baseline, runs.finalist);
}

static Runs cheapest(double baseline_s, double finalist_s)
{
    Runs best = fewest_with(FEWEST_BASELINE_RUNS);
    for (int count = best.baseline + 1; count < OV_MIN_ROUNDS; count++) {
        Runs runs = fewest_with(count);
        if (seconds_of(runs, baseline_s, finalist_s) < seconds_of(best, baseline_s, finalist_s)) {
            best = runs;
        }
    }
    return best;
}

double ov_short_proof_s(double baseline_s, double finalist_s)
{
    return seconds_of(cheapest(baseline_s, finalist_s), baseline_s, finalist_s);
}

double ov_sturdy_proof_s(double baseline_s, double finalist_s)
{
    double least_s = INFINITY;
    for (int count = FEWEST_BASELINE_RUNS; count < OV_MIN_ROUNDS; count++) {
        Runs runs = fewest_with(count);
        while (!is_sturdy(runs)) {
            runs.finalist++;
        }
        least_s = fmin(least_s, seconds_of(runs, baseline_s, finalist_s));
    }
    return least_s;
}

static double variance_of(Runs runs)
{
    return 1.0 / runs.baseline + 1.0 / runs.finalist;
}

static bool is_better(Runs runs, Runs other)
{
    return is_sturdy(runs) != is_sturdy(other) ? is_sturdy(runs)
                                               : variance_of(runs) < variance_of(other);
}

static Runs best_within(double baseline_s, double finalist_s, double time_s)
{
    Runs best = cheapest(baseline_s, finalist_s);
    for (int count = FEWEST_BASELINE_RUNS; count <= OV_MOST_UNPAIRED_BASELINE_RUNS; count++) {
        Runs runs = {count,
                     (int)fmin(MOST_FINALIST_RUNS, (time_s - count * baseline_s) / finalist_s)};
        if (runs.finalist >= fewest_with(count).finalist && is_better(runs, best)) {
            best = runs;
        }
    }
    return best;
}

static bool run_once(OvContest *contest, OvContender *contender, OvPurpose purpose, GError **error)
{
    g_autoptr(GPtrArray) alone = ov_contender_alone(contender);
    return ov_contest_run_round(contest, alone, purpose, error) &&
           ov_baseline_holds(contest, error);
}

/* Only the baseline's second run shows which values that look like timings are results. */
static bool is_judged_in_full(const OvContest *contest, const OvContender *finalist)
{
    const GArray *timings = contest->baseline->timings;
    return timings->len > 1 &&
           finalist->last_run->round > g_array_index(timings, OvTiming, 1).round;
}

/* Every order is as likely as any other, which is what the interval rests on. Only the clock may
 * cut it short. */
static bool run_shuffled(OvContest *contest, OvContender *finalist, Runs planned, GError **error)
{
    const int total = planned.baseline + planned.finalist;
    int baseline_runs = 0;
    for (int made = 0; made < total && ov_contender_is_sound(finalist); made++) {
        if (ov_contest_time_left_s(contest) < 0 && baseline_runs >= FEWEST_BASELINE_RUNS &&
            made - baseline_runs >= fewest_with(baseline_runs).finalist) {
            break;
        }
        bool is_baseline =
            g_rand_int_range(contest->random, 0, total - made) < planned.baseline - baseline_runs;
        baseline_runs += is_baseline;
        g_autofree char *activity = g_strdup_printf("Confirming: run %d of %d", made + 1, total);
        contest->lab->announce(contest->lab, activity);
        if (!run_once(contest, is_baseline ? contest->baseline : finalist, OV_PURPOSE_CONFIRM,
                      error)) {
            return false;
        }
    }
    ov_contest_was_crowded(contest);
    return true;
}

bool ov_prove_shortly(OvContest *contest, OvContender *finalist, GError **error)
{
    long first_round = contest->rounds;
    Runs runs = best_within(contest->baseline->trial->seconds, finalist->trial->seconds,
                            ov_contest_time_left_s(contest) / OV_PROOF_MARGIN);
    bool finished = run_shuffled(contest, finalist, runs, error);
    if (ov_contender_is_sound(contest->baseline)) {
        g_autoptr(GArray) before = ov_contender_seconds(contest->baseline, first_round);
        g_autoptr(GArray) after = ov_contender_seconds(finalist, first_round);
        finalist->trial->speedup = ov_allow_for_other_days(ov_speedup_unpaired(
            (double *)before->data, before->len, (double *)after->data, after->len));
    }
    if (finished && !is_judged_in_full(contest, finalist)) {
        finished = run_once(contest, finalist, OV_PURPOSE_SEARCH, error);
    }
    if (!ov_contender_is_sound(finalist) || !is_judged_in_full(contest, finalist)) {
        g_clear_pointer(&finalist->trial->speedup, ov_speedup_free);
    }
    return finished;
}
