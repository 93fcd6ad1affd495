#include "engine/advise.h"

#include "engine/baseline.h"
#include "engine/confirm.h"
#include "engine/dry_run.h"
#include "engine/pgo.h"
#include "engine/profiling.h"
#include "engine/remedies.h"
#include "rules/costs.h"
#include "toolchain/commands.h"

/* A profile of the baseline may take this share of the budget; the search needs the rest. */
static const double PROFILE_SHARE = 0.08;

/* The winner may build more slowly than the baseline, and the proof may end a round late. */
static const double WINNER_MARGIN = 2;

static OvAdvice *advice_for(OvWorkspace *workspace, OvContender *contender, OvVerdict verdict)
{
    const OvWorkload *program = workspace->study->program;
    const OvTrial *trial = contender->trial;
    OvAdvice *advice = ov_advice_new();
    advice->verdict = verdict;
    advice->trial = trial->id;
    advice->label = g_strdup(trial->label);
    advice->variant = ov_variant_copy(trial->variant);
    advice->speedup = verdict == OV_VERDICT_FASTER ? ov_speedup_copy(trial->speedup) : NULL;
    advice->output = ov_contest_output(workspace->contest, contender);
    advice->largest_difference = trial->largest_difference;
    advice->build_command = contender->pgo ? ov_pgo_command(workspace, contender)
                                           : ov_build_command(program, contender->choice.compiler,
                                                              trial->variant->flags);
    advice->run_command = ov_run_command(program, trial->variant);
    advice->costs = ov_variant_costs(trial->variant, workspace->contest->baseline->trial->variant);
    return advice;
}

static OvAdvice *best_advice(OvWorkspace *workspace, OvContender *proved, OvContender *unchanged)
{
    return proved ? advice_for(workspace, proved, OV_VERDICT_FASTER)
                  : advice_for(workspace, unchanged, OV_VERDICT_NO_GAIN);
}

static void give_advice(OvWorkspace *workspace, const OvWinners *winners)
{
    OvStudy *study = workspace->study;
    study->recommendation = best_advice(workspace, winners->recommended, winners->unchanged);
    study->conservative = best_advice(workspace, winners->conservative, winners->unchanged);
    if (winners->unverified) {
        study->unverified = advice_for(workspace, winners->unverified, OV_VERDICT_FASTER);
    }
    if (winners->out_of_time && !winners->recommended) {
        study->state = OV_STATE_OUT_OF_TIME;
    }
}

static void warn_if_unchecked(OvWorkspace *workspace)
{
    OvStudy *study = workspace->study;
    const char *code = ov_runner_results_vary(workspace->runner) ? "results_vary" : "unchecked";
    if (study->result_check && study->result_check->unchecked_reason &&
        !ov_warned(study->warnings, code)) {
        ov_warn(study->warnings, code, "results are unchecked: %s",
                study->result_check->unchecked_reason);
    }
}

static bool profile_baseline(OvWorkspace *workspace, GError **error)
{
    OvContest *contest = workspace->contest;
    double cost_s = ov_profile_cost_s(workspace, contest->baseline);
    if (cost_s > PROFILE_SHARE * workspace->study->budget) {
        return true; /* after the search, if time is left */
    }
    if (!ov_take_profile(workspace, contest->baseline, error)) {
        return false;
    }
    ov_find_causes(workspace, contest->baseline, contest->baseline->choice.threads);
    contest->reserved_s = WINNER_MARGIN * cost_s + ov_remedies_reserve_s(contest);
    return true;
}

/* Says why the advice helps, and what is left to gain with it. */
static bool explain(OvWorkspace *workspace, OvWinners *winners, GError **error)
{
    OvContest *contest = workspace->contest;
    OvContender *winner = winners->recommended ? winners->recommended : winners->unchanged;
    contest->reserved_s = 0;
    if (!ov_take_profile(workspace, contest->baseline, error) ||
        !ov_take_profile(workspace, winner, error)) {
        return false;
    }
    ov_find_causes(workspace, contest->baseline, winner->choice.threads);
    ov_find_causes(workspace, winner, winner->choice.threads);
    if (!contest->baseline->trial->profile || !winner->trial->profile) {
        ov_warn(workspace->study->warnings, "not_profiled",
                "the budget left no time for a profile, so findings may be missing; `ovadvise "
                "profile` makes one");
    }
    return workspace->space.flag_sets->len > 0 ||
           ov_try_remedies(contest, winner->choice.threads, winners, error);
}

static bool investigate(OvWorkspace *workspace, OvWinners *winners, GError **error)
{
    OvContest *contest = workspace->contest;
    if (!ov_baseline_start(contest, OV_PURPOSE_WARM_UP, error) ||
        !ov_baseline_learn(contest, error)) {
        return false;
    }
    warn_if_unchecked(workspace);
    OvFinalists finalists;
    bool finished = profile_baseline(workspace, error) &&
                    ov_search(contest, &workspace->space, &finalists, error) &&
                    ov_confirm(contest, finalists, winners, error) &&
                    explain(workspace, winners, error);
    warn_if_unchecked(workspace);
    ov_note_search_speedups(contest);
    return finished;
}

static OvWorkspace *open_workspace(OvHost *host, const OvRequest *request, GError **error)
{
    OvWorkspace *workspace = ov_workspace_new(host, request, error);
    if (workspace) {
        ov_contest_enter(workspace->contest, ov_workspace_baseline(workspace));
    }
    return workspace;
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = open_workspace(host, request, error);
    if (!workspace || !ov_workspace_begin(workspace, error)) {
        return NULL;
    }
    OvContender *baseline = workspace->contest->baseline;
    g_autoptr(GError) failure = NULL;
    OvWinners winners = {.unchanged = baseline};
    investigate(workspace, &winners, &failure);
    if (baseline->timings->len > 0 && ov_contender_is_sound(baseline)) {
        give_advice(workspace, &winners);
    }
    return ov_workspace_finish(workspace, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = open_workspace(host, request, error);
    return workspace ? ov_search_plan(workspace) : NULL;
}

const OvStudyKind ov_advise_kind = {"advise", make_study, make_plan};
