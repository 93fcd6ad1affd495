#include "engine/outcome.h"

#include "engine/proof.h"
#include "measure/statistics.h"

static const char ACTIVITY[] = "Trying a finding's remedy";

/* No noise does this twice in a row, and more rounds of it would be dear. */
static const double HOPELESS_SPEEDUP = 0.5;
enum {
    HOPELESS_ROUNDS = 2,
    CLOSER_ROUNDS = 12,
};

static OvFindingStatus status_of(OvContender *with, OvContender *without, const OvSpeedup *speedup)
{
    if (with->trial->status == OV_STATUS_BUILD_FAILED) {
        return OV_FINDING_BUILD_FAILED;
    }
    if (ov_contender_same_program(with, without)) {
        return OV_FINDING_NO_GAIN;
    }
    if (!ov_contender_is_sound(with)) {
        return ov_contender_measured(with)->trial->status == OV_STATUS_TIMED_OUT
                   ? OV_FINDING_SLOWER
                   : OV_FINDING_OUTPUT_CHANGED;
    }
    if (ov_speedup_shows_gain(speedup, ov_contender_measured(without))) {
        return OV_FINDING_PROVED;
    }
    if (speedup && (speedup->high < 1 || speedup->median < HOPELESS_SPEEDUP)) {
        return OV_FINDING_SLOWER;
    }
    return speedup && speedup->high < OV_LARGE_SPEEDUP ? OV_FINDING_NO_GAIN : OV_FINDING_NOT_TRIED;
}

/* What has not run yet is taken to be as fast as the baseline. */
static double round_seconds(const OvContest *contest, const GPtrArray *pair)
{
    double seconds = 0;
    for (guint i = 0; i < pair->len; i++) {
        double own_s = ((OvContender *)pair->pdata[i])->trial->seconds;
        seconds += isnan(own_s) ? contest->baseline->trial->seconds : own_s;
    }
    return seconds;
}

/* A first look, which backs no gain. Sets `speedup` only for what is far slower in every round. */
static bool look_first(OvContest *contest, GPtrArray *pair, OvSpeedup **speedup, GError **error)
{
    const OvContender *with = pair->pdata[0];
    const OvContender *without = pair->pdata[1];
    long first_round = contest->rounds;
    bool is_hopeless = !(with->trial->seconds * HOPELESS_SPEEDUP < without->trial->seconds);
    for (guint round = 1; is_hopeless && round <= HOPELESS_ROUNDS &&
                          round_seconds(contest, pair) < ov_contest_time_left_s(contest);
         round++) {
        if (!ov_contest_run_round(contest, pair, OV_PURPOSE_SEARCH, error)) {
            return false;
        }
        g_autoptr(GArray) gains = ov_contender_gains(with, without, first_round);
        is_hopeless =
            gains->len == round && g_array_index(gains, double, round - 1) < log(HOPELESS_SPEEDUP);
        if (is_hopeless && round == HOPELESS_ROUNDS) {
            *speedup = ov_speedup_or_median((double *)gains->data, gains->len, 1);
        }
    }
    return true;
}

/* Replaces `speedup`, if there is time for enough rounds. */
static bool time_afresh(OvContest *contest, GPtrArray *pair, int most_rounds, OvSpeedup **speedup,
                        GError **error)
{
    long first_round = contest->rounds;
    int rounds =
        (int)fmin(most_rounds, ov_contest_time_left_s(contest) / round_seconds(contest, pair));
    if (rounds < OV_MIN_ROUNDS) {
        return true;
    }
    bool finished = ov_run_fresh_rounds(contest, pair, rounds, ACTIVITY, error);
    ov_speedup_free(*speedup);
    *speedup = ov_speedup_since(pair->pdata[0], pair->pdata[1], first_round);
    return finished;
}

static bool is_small_gain(const OvSpeedup *speedup)
{
    return speedup && ov_speedup_is_clear(speedup) && speedup->low < OV_LARGE_SPEEDUP;
}

static bool time_pair(OvContest *contest, GPtrArray *pair, OvSpeedup **speedup, GError **error)
{
    OvContender *with = pair->pdata[0];
    OvContender *without = pair->pdata[1];
    contest->lab->announce(contest->lab, ACTIVITY);
    if (!look_first(contest, pair, speedup, error)) {
        return false;
    }
    if (*speedup || !ov_contender_is_sound(with) || !ov_contender_is_sound(without)) {
        return true;
    }
    bool finished = time_afresh(contest, pair, OV_MIN_ROUNDS, speedup, error);
    bool may_hide_gain = *speedup && (*speedup)->low < OV_LARGE_SPEEDUP &&
                         (*speedup)->high >= OV_LARGE_SPEEDUP && !is_small_gain(*speedup);
    if (finished && may_hide_gain) {
        finished = time_afresh(contest, pair, CLOSER_ROUNDS, speedup, error);
    }
    /* Among many findings one shows a small gain by chance, but hardly twice. */
    if (finished && is_small_gain(*speedup)) {
        g_clear_pointer(speedup, ov_speedup_free);
        finished = time_afresh(contest, pair, CLOSER_ROUNDS, speedup, error);
    }
    if (without == contest->baseline) {
        with->trial->speedup = ov_speedup_copy(*speedup);
        with->trial->confirmed = *speedup != NULL;
    }
    return finished;
}

bool ov_measure_change(OvContest *contest, OvContender *with, OvContender *without,
                       OvSpeedup **speedup, GError **error)
{
    g_autoptr(GPtrArray) pair = ov_contender_alone(with);
    g_ptr_array_add(pair, without);
    double left_s = ov_contest_time_left_s(contest);
    if (left_s > 0 && !ov_contest_build(contest, pair, left_s, error)) {
        return false;
    }
    pair->pdata[0] = with = ov_contender_measured(with);
    pair->pdata[1] = without = ov_contender_measured(without);
    if (!with->binary || !without->binary || ov_contender_same_program(with, without) ||
        !ov_contender_is_sound(with) || !ov_contender_is_sound(without)) {
        return true;
    }
    if (without == contest->baseline && with->trial->confirmed) {
        *speedup = ov_speedup_copy(with->trial->speedup);
        return true;
    }
    return time_pair(contest, pair, speedup, error);
}

/* One flag may be the remedy for several loops. */
static const OvSpeedup *measured_before(const OvContest *contest, const OvContender *with,
                                        const OvContender *without)
{
    for (guint i = 0; i < contest->study->findings->len; i++) {
        const OvFinding *finding = contest->study->findings->pdata[i];
        if (finding->speedup && g_strcmp0(finding->remedy, with->trial->label) == 0 &&
            g_strcmp0(finding->against, without->trial->label) == 0) {
            return finding->speedup;
        }
    }
    return NULL;
}

bool ov_settle_finding(OvContest *contest, OvFinding *finding, OvContender *with,
                       OvContender *without, GError **error)
{
    finding->speedup = ov_speedup_copy(measured_before(contest, with, without));
    if (!finding->speedup && !ov_measure_change(contest, with, without, &finding->speedup, error)) {
        return false;
    }
    finding->status = status_of(with, without, finding->speedup);
    if (finding->status != OV_FINDING_NOT_TRIED || finding->speedup) {
        finding->remedy = g_strdup(with->trial->label);
        finding->against = g_strdup(without->trial->label);
    }
    return true;
}
