#include "engine/proof.h"

#include "engine/baseline.h"
#include "measure/statistics.h"

/* A new build lies elsewhere in memory. And the more two builds differ, the more differently they
 * take a change of clock speed or of the neighbours' load. Both are of the logarithm. */
static const double LAYOUT_ALLOWANCE = 0.01;
static const double ALLOWED_SHARE_OF_GAIN = 0.05;

OvSpeedup *ov_allow_for_other_days(OvSpeedup *speedup)
{
    if (speedup) {
        double factor = exp(LAYOUT_ALLOWANCE + ALLOWED_SHARE_OF_GAIN * fabs(log(speedup->median)));
        /* The rule for a clear gain has its own margin, which must not count twice. */
        speedup->low =
            fmax(speedup->low / factor, ov_speedup_is_clear(speedup) ? OV_LEAST_CLEAR_SPEEDUP : 0);
        speedup->high *= factor;
    }
    return speedup;
}

double ov_round_seconds(const GPtrArray *runners)
{
    double seconds = 0;
    for (guint i = 0; i < runners->len; i++) {
        seconds += ((OvContender *)runners->pdata[i])->trial->seconds;
    }
    return seconds;
}

bool ov_run_fresh_rounds(OvContest *contest, GPtrArray *runners, int rounds, const char *title,
                         GError **error)
{
    for (int round = 0; round < rounds; round++) {
        if (round >= OV_MIN_ROUNDS && ov_contest_time_left_s(contest) < ov_round_seconds(runners)) {
            break;
        }
        g_autofree char *activity = g_strdup_printf("%s: round %d of %d", title, round + 1, rounds);
        contest->lab->announce(contest->lab, activity);
        if (!ov_contest_run_round(contest, runners, OV_PURPOSE_CONFIRM, error) ||
            !ov_baseline_holds(contest, error)) {
            return false;
        }
    }
    ov_contest_was_crowded(contest);
    return true;
}

OvSpeedup *ov_speedup_since(const OvContender *contender, const OvContender *reference,
                            long first_round)
{
    g_autoptr(GArray) gains = ov_contender_gains(contender, reference, first_round);
    return ov_contender_is_sound(contender) && ov_contender_is_sound(reference)
               ? ov_allow_for_other_days(ov_speedup_estimate((double *)gains->data, gains->len, 1))
               : NULL;
}

bool ov_speedup_shows_gain(const OvSpeedup *speedup, const OvContender *reference)
{
    return ov_speedup_is_clear(speedup) &&
           log(speedup->median) >= ov_least_gain(reference->trial->seconds);
}

void ov_note_fresh_speedup(OvContender *contender, const OvContender *reference, long first_round,
                           size_t comparisons)
{
    OvTrial *trial = contender->trial;
    g_autoptr(GArray) gains = ov_contender_gains(contender, reference, first_round);
    if (gains->len == 0 || trial->status != OV_STATUS_OK) {
        return;
    }
    trial->speedup = ov_speedup_or_median((double *)gains->data, gains->len, comparisons);
    trial->confirmed = !isnan(trial->speedup->low);
}
