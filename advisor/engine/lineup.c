#include "engine/lineup.h"

#include "base/words.h"
#include "engine/baseline.h"
#include "engine/profiling.h"
#include "engine/proof.h"
#include "measure/statistics.h"

enum {
    USUAL_ROUNDS = 10,
    MOST_ROUNDS = 20,
};

/* More than the usual rounds are run only while they take less than this together. */
static const double CHEAP_S = 15;

/* One run of each, as long as time is left, to learn what a round takes. */
static bool warm_up(OvContest *contest, GError **error)
{
    /* Until the baseline's second run, a result with the label of a timing is not compared. */
    if (contest->baseline->timings->len < 2) {
        return true;
    }
    g_autoptr(GPtrArray) runners = ov_contest_runners(contest);
    for (guint i = 1; i < runners->len && ov_contest_time_left_s(contest) > 0; i++) {
        g_autoptr(GPtrArray) alone = ov_contender_alone(runners->pdata[i]);
        contest->lab->announce(contest->lab, "Warming up");
        if (!ov_contest_run_round(contest, alone, OV_PURPOSE_WARM_UP, error)) {
            return false;
        }
    }
    return true;
}

static bool time_all(OvContest *contest, guint jobs, GError **error)
{
    g_autoptr(GPtrArray) runners = ov_contest_runners(contest);
    double round_s = ov_round_seconds(runners);
    /* Profiles take about a round, and counting runs up to two. */
    double affordable = ov_contest_time_left_s(contest) / round_s - 1.5;
    affordable -= affordable > USUAL_ROUNDS ? 2 : 0;
    int rounds =
        (int)fmin(CLAMP(CHEAP_S / round_s, USUAL_ROUNDS, MOST_ROUNDS), fmax(0, affordable));
    /* Each job takes an equal part of the risk, so that the intervals of all hold together. */
    size_t comparisons = (size_t)(MAX(runners->len, 2) - 1) * MAX(jobs, 1);
    int needed = (int)ov_least_rounds(comparisons);
    rounds = affordable >= needed ? MAX(rounds, needed) : rounds;
    if (isnan(round_s) || runners->len < 2) {
        rounds = 0;
    } else if (rounds < needed) {
        ov_warn(contest->study->warnings, "budget_too_small",
                "the budget allows %d paired rounds, and an interval needs %d. Pass --budget %.0fs "
                "or more",
                rounds, needed,
                ceil(contest->lab->elapsed_s(contest->lab) + (needed + 4) * round_s));
    }
    long first_round = contest->rounds;
    bool finished = ov_run_fresh_rounds(contest, runners, rounds, "Timing", error);
    for (guint i = 0; i < runners->len; i++) {
        ov_note_fresh_speedup(runners->pdata[i], contest->baseline, first_round, comparisons);
    }
    return finished;
}

static void warn_of_gaps(OvContest *contest)
{
    for (guint i = 1; i < contest->contenders->len; i++) {
        const OvTrial *trial = ((OvContender *)contest->contenders->pdata[i])->trial;
        if (trial->status == OV_STATUS_OK && trial->output == OV_MATCH_DIFFERENT) {
            ov_warn(contest->study->warnings, "results_differ",
                    "the results of %s differ from the first variant's, so its time may be that of "
                    "other work",
                    trial->label);
        } else if (trial->status == OV_STATUS_OK && trial->runs == 0) {
            contest->study->state = OV_STATE_OUT_OF_TIME;
            ov_warn(contest->study->warnings, "budget_too_small",
                    "the budget ended before every variant had run; raise --budget");
        }
    }
}

bool ov_lineup_run(OvWorkspace *workspace, GError **error)
{
    OvContest *contest = workspace->contest;
    contest->is_lineup = true;
    if (!ov_baseline_start(contest, OV_PURPOSE_WARM_UP, error)) {
        return false;
    }
    ov_baseline_warn_if_short(contest);
    ov_workspace_announce(workspace, "Building");
    bool going = ov_contest_build(contest, contest->contenders,
                                  fmax(1, ov_contest_time_left_s(contest)), error) &&
                 ov_baseline_repeat(contest, error) && warm_up(contest, error) &&
                 time_all(contest, workspace->request->share.count, error);
    for (guint i = 0; going && i < contest->contenders->len; i++) {
        going = ov_take_profile(workspace, contest->contenders->pdata[i], error);
    }
    if (going) {
        warn_of_gaps(contest);
    }
    return going;
}

OvPlan *ov_lineup_plan(OvWorkspace *workspace, const char *title)
{
    OvPlan *plan = ov_workspace_plan(workspace);
    OvStage *stage = ov_stage_new();
    stage->title = g_strdup(title);
    for (guint i = 0; i < workspace->contest->contenders->len; i++) {
        ov_words_add(&stage->variants,
                     ((OvContender *)workspace->contest->contenders->pdata[i])->trial->label);
    }
    g_ptr_array_add(plan->stages, stage);
    return plan;
}
