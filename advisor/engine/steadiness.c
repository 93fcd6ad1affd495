#include "engine/steadiness.h"

#include "engine/baseline.h"

#include <string.h>

static const double RARE_FAILURE = 0.1;

static bool needs_runs(OvContender *winner)
{
    return winner && ov_contender_is_sound(winner) &&
           ov_contender_measured(winner)->trial->runs < OV_STEADY_RUNS;
}

bool ov_test_steadiness(OvContest *contest, const OvWinners *winners, GError **error)
{
    OvContender *const advised[] = {winners->recommended, winners->conservative,
                                    winners->unverified};
    contest->reserved_s = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(advised); i++) {
        while (needs_runs(advised[i]) &&
               advised[i]->trial->seconds < ov_contest_time_left_s(contest)) {
            g_autoptr(GPtrArray) alone = ov_contender_alone(ov_contender_measured(advised[i]));
            contest->lab->announce(contest->lab, "Looking for rare failures");
            if (!ov_contest_run_round(contest, alone, OV_PURPOSE_SEARCH, error)) {
                return false;
            }
        }
    }
    return ov_baseline_holds(contest, error);
}

/* A detail goes on with the program's last words. */
static int first_line_length(const char *detail)
{
    return (int)strcspn(detail, "\n");
}

static void warn_of_late_failure(const OvContest *contest)
{
    for (guint i = 1; i < contest->contenders->len; i++) {
        const OvTrial *trial = ((OvContender *)contest->contenders->pdata[i])->trial;
        bool has_crashed = trial->status == OV_STATUS_CRASHED;
        if (trial->runs > 1 && (has_crashed || trial->output == OV_MATCH_DIFFERENT)) {
            ov_warn(contest->study->warnings, "unsteady",
                    "%s ran well at first, but %s in run %ld, so it is not advised. The program "
                    "may have a race or read uninitialized memory; -fsanitize=address or "
                    "--threads 1 may show which",
                    trial->label, has_crashed ? "crashed" : "gave other results", trial->runs);
            return;
        }
    }
}

/* Either may be the fault of the profiler or of the other settings, so the advice stands. */
static void warn_of_near_failures(const OvContest *contest, const OvContender *winner)
{
    const OvRun *profiled = winner->profiled_run;
    if (profiled && profiled->status == OV_STATUS_CRASHED) {
        ov_warn(contest->study->warnings, "unsteady",
                "%s %.*s while it was profiled, though in no timed run; test it before you rely "
                "on it",
                winner->trial->label, first_line_length(profiled->detail), profiled->detail);
    }
    for (guint i = 0; winner->code_hash && i < contest->contenders->len; i++) {
        const OvContender *other = contest->contenders->pdata[i];
        if (other->trial->status == OV_STATUS_CRASHED &&
            g_strcmp0(other->code_hash, winner->code_hash) == 0) {
            ov_warn(contest->study->warnings, "unsteady",
                    "the code of %s crashed under other settings, as %s; keep to the advised ones",
                    winner->trial->label, other->trial->label);
            return;
        }
    }
}

static void drop_if_failed(OvContender **winner)
{
    if (*winner && !ov_contender_is_sound(*winner)) {
        g_clear_pointer(&(*winner)->trial->speedup, ov_speedup_free);
        (*winner)->trial->confirmed = false;
        *winner = NULL;
    }
}

void ov_keep_steady_winners(OvContest *contest, OvWinners *winners)
{
    drop_if_failed(&winners->recommended);
    drop_if_failed(&winners->conservative);
    drop_if_failed(&winners->unverified);
    drop_if_failed(&winners->unchanged);
    /* Runs of the baseline after the proof may have shown that its results vary. */
    OvContender *proved = winners->recommended;
    if (proved && ov_contender_is_bold(proved) &&
        ov_contest_output(contest, proved) == OV_MATCH_UNCHECKED) {
        winners->recommended = NULL;
        winners->unverified = proved->patches ? NULL : proved;
    }
    winners->recommended = winners->recommended ? winners->recommended : winners->conservative;
    winners->unchanged = winners->unchanged ? winners->unchanged : contest->baseline;

    warn_of_late_failure(contest);
    OvContender *const advised[] = {winners->recommended, winners->conservative,
                                    winners->unverified, winners->unchanged};
    for (size_t i = 0; i < G_N_ELEMENTS(advised); i++) {
        if (advised[i]) {
            warn_of_near_failures(contest, advised[i]);
        }
    }
    /* A repeated study withholds its time because the earlier one has made these runs. */
    if (needs_runs(winners->recommended) && contest->withheld_s == 0) {
        long runs = ov_contender_measured(winners->recommended)->trial->runs;
        ov_warn(contest->study->warnings, "few_runs",
                "the advised variant ran %ld times, so a failure in one run of ten had a %.0f%% "
                "chance to go unseen; a larger --budget allows %d runs",
                runs, 100 * pow(1 - RARE_FAILURE, (double)runs), OV_STEADY_RUNS);
    }
}
