#include "engine/remedies.h"

#include "engine/proof.h"
#include "measure/statistics.h"
#include "rules/rule.h"

enum {
    REMEDY_ROUNDS = 10,
};

/* The recommendation matters more than its explanation. */
static const double MOST_RESERVED_SHARE = 0.12;

/* An interval that reaches this far has not shown that there is no gain. */
static const double LARGE_SPEEDUP = 1.15;

static const char *remedy_for(const OvContest *contest, const OvFinding *finding)
{
    return finding->trial == contest->baseline->trial->id ? ov_rule_named(finding->rule)->remedy
                                                          : NULL;
}

double ov_remedies_reserve_s(const OvContest *contest)
{
    double run_s = contest->baseline->trial->seconds;
    double reserve_s = 0;
    for (guint i = 0; i < contest->study->findings->len; i++) {
        reserve_s +=
            remedy_for(contest, contest->study->findings->pdata[i]) ? 2 * REMEDY_ROUNDS * run_s : 0;
    }
    double most_s = MOST_RESERVED_SHARE * contest->study->budget;
    return 2 * OV_MIN_ROUNDS * run_s < most_s ? fmin(reserve_s, most_s) : 0;
}

static OvFindingStatus status_of(const OvContest *contest, OvContender *remedy,
                                 const OvSpeedup *speedup)
{
    if (remedy->trial->status == OV_STATUS_BUILD_FAILED) {
        return OV_FINDING_BUILD_FAILED;
    }
    if (ov_contender_same_program(remedy, contest->baseline)) {
        return OV_FINDING_NO_GAIN;
    }
    if (!ov_contender_is_sound(remedy)) {
        return ov_contender_measured(remedy)->trial->status == OV_STATUS_TIMED_OUT
                   ? OV_FINDING_SLOWER
                   : OV_FINDING_OUTPUT_CHANGED;
    }
    if (ov_speedup_shows_gain(speedup, contest->baseline)) {
        return OV_FINDING_PROVED;
    }
    if (speedup && speedup->high < 1) {
        return OV_FINDING_SLOWER;
    }
    return speedup && speedup->high < LARGE_SPEEDUP ? OV_FINDING_NO_GAIN : OV_FINDING_NOT_TRIED;
}

static bool measure(OvContest *contest, OvContender *remedy, OvSpeedup **speedup, GError **error)
{
    OvContender *baseline = contest->baseline;
    g_autoptr(GPtrArray) pair = ov_contender_alone(remedy);
    if (!ov_contest_build(contest, pair, ov_contest_time_left_s(contest), error)) {
        return false;
    }
    OvContender *measured = pair->pdata[0] = ov_contender_measured(remedy);
    if (!measured->binary || measured == baseline || !ov_contender_is_sound(measured)) {
        return true;
    }
    if (measured->trial->confirmed) {
        *speedup = ov_speedup_copy(measured->trial->speedup);
        return true;
    }
    g_ptr_array_add(pair, baseline);
    long first_round = contest->rounds;
    double round_s =
        baseline->trial->seconds + fmin(baseline->trial->seconds, measured->trial->seconds);
    int rounds = (int)fmin(REMEDY_ROUNDS, ov_contest_time_left_s(contest) / round_s);
    if (rounds < OV_MIN_ROUNDS) {
        return true;
    }
    bool finished = ov_run_fresh_rounds(contest, pair, rounds, "Trying a finding's remedy", error);
    *speedup = ov_speedup_since(measured, baseline, first_round);
    measured->trial->speedup = ov_speedup_copy(*speedup);
    measured->trial->confirmed = *speedup != NULL;
    return finished;
}

static void promote_over(OvContender **winner, OvContender *remedy)
{
    if (!*winner || remedy->trial->speedup->low > (*winner)->trial->speedup->high) {
        *winner = remedy;
    }
}

bool ov_try_remedies(OvContest *contest, long threads, OvWinners *winners, GError **error)
{
    for (guint i = 0; i < contest->study->findings->len; i++) {
        OvFinding *finding = contest->study->findings->pdata[i];
        const char *tweaks = remedy_for(contest, finding);
        if (!tweaks || ov_contest_time_left_s(contest) <= 0) {
            continue;
        }
        OvChoice choice = contest->baseline->choice;
        choice.tweaks = ov_catalog_set(contest->catalog, tweaks);
        choice.threads = choice.tweaks ? choice.threads : threads;
        OvContender *remedy = ov_contest_enter(contest, choice);
        /* Relaxed maths cannot be proved without results to check. */
        if (remedy == contest->baseline ||
            (remedy->relaxed &&
             ov_contest_output(contest, contest->baseline) == OV_MATCH_UNCHECKED)) {
            continue;
        }
        if (!measure(contest, remedy, &finding->speedup, error)) {
            return false;
        }
        finding->status = status_of(contest, remedy, finding->speedup);
        if (finding->status == OV_FINDING_PROVED && !remedy->twin) {
            promote_over(&winners->recommended, remedy);
            if (!remedy->relaxed) {
                promote_over(&winners->conservative, remedy);
            }
        }
        if (finding->status != OV_FINDING_NOT_TRIED || finding->speedup) {
            finding->remedy = g_strdup(remedy->trial->label);
        }
    }
    return true;
}
