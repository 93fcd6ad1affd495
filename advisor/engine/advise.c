#include "engine/advise.h"

#include "base/words.h"
#include "engine/baseline.h"
#include "engine/building.h"
#include "engine/choice.h"
#include "engine/confirm.h"
#include "engine/diagnosis.h"
#include "engine/dry_run.h"
#include "engine/hotness.h"
#include "engine/inspect.h"
#include "engine/knowledge/recall.h"
#include "engine/knowledge/repeat.h"
#include "engine/pgo.h"
#include "engine/profiling.h"
#include "engine/project/sparing.h"
#include "engine/remedies.h"
#include "engine/roofline.h"
#include "engine/steadiness.h"

#include "source/patch/diff.h"

/* A profile of the baseline may take this share of the budget; the search needs the rest. */
static const double PROFILE_SHARE = 0.08;
static const double COUNTED_COST = 2; /* with a counting run, for the roofline */

/* And so may asking the compilers about the loops. */
static const double JUDGING_SHARE = 0.12;
static const double LEAST_JUDGING_S = 2;

/* The winner may build more slowly than the baseline, and the proof may end a round late. */
static const double WINNER_MARGIN = 2;

/* To store the study and write its report. */
static const double WINDING_UP_S = 0.1;

static void add_patch(OvWorkspace *workspace, const OvContender *contender, OvAdvice *advice)
{
    g_autoptr(GPtrArray) patches = ov_catalog_patches(workspace->catalog, contender->patches);
    g_ptr_array_extend_and_steal(
        advice->files, ov_patches_file_states(workspace->reading->syntax->files, patches,
                                              ov_patch_directory(workspace->study->program)));
    for (guint i = 0; i < patches->len; i++) {
        const OvPatch *patch = patches->pdata[i];
        for (char **assumption = patch->assumptions; assumption && *assumption; assumption++) {
            ov_words_addf(&advice->costs, "%s assumes: %s", patch->title, *assumption);
        }
    }
}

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
    advice->costs = ov_contender_costs(workspace->contest, contender);
    advice->build_command =
        contender->pgo
            ? ov_pgo_command(workspace, contender)
            : ov_offered_build(workspace, contender, trial->variant->flags, &advice->costs);
    advice->run_command = ov_run_command(program, trial->variant);

    if (contender->patches) {
        add_patch(workspace, contender, advice);
    }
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
    if (winners->conservative == winners->recommended) {
        study->conservative = ov_advice_copy(study->recommendation);
    } else if (winners->conservative || !winners->strict_is_open) {
        study->conservative = best_advice(workspace, winners->conservative, winners->unchanged);
    }
    if (winners->unverified) {
        study->unverified = advice_for(workspace, winners->unverified, OV_VERDICT_FASTER);
    }
    if ((winners->out_of_time || winners->strict_is_open) && !winners->recommended) {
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

/* Where a patch is unlikely to follow, the verdicts only explain, and a tight budget has nothing
 * for them. */
static double judging_s(const OvWorkspace *workspace)
{
    const OvContest *contest = workspace->contest;
    bool may_patch = ov_workload_link_language(workspace->study->program) != OV_LANGUAGE_FORTRAN &&
                     ov_contest_output(contest, contest->baseline) != OV_MATCH_UNCHECKED;
    return may_patch || ov_contest_slack_s(contest) > 0
               ? fmax(LEAST_JUDGING_S, JUDGING_SHARE * workspace->study->budget)
               : 0;
}

/* Finds the causes before the search, so that they can steer it. */
static bool diagnose(OvWorkspace *workspace, GError **error)
{
    OvContest *contest = workspace->contest;
    OvStudy *study = workspace->study;
    const OvTrial *baseline = contest->baseline->trial;
    double cost_s = ov_profile_cost_s(workspace, contest->baseline);
    bool counts =
        COUNTED_COST * cost_s <= PROFILE_SHARE * study->budget && ov_load_roofs(workspace);
    /* A dearer profile comes after the search, if time is left. */
    if ((cost_s <= PROFILE_SHARE * study->budget &&
         !(counts ? ov_take_counted_profile : ov_take_profile)(workspace, contest->baseline,
                                                               error)) ||
        !ov_read_source(workspace, false, error)) {
        return false;
    }
    ov_find_causes(workspace, contest->baseline, contest->baseline->choice.threads);
    if (baseline->profile) {
        ov_weigh_loops(workspace->reading, baseline->profile, study->source_loops);
        ov_place_loops(workspace);
    }
    if (!ov_judge_source(workspace, false, judging_s(workspace), error)) {
        return false;
    }
    ov_diagnose(workspace, baseline->profile ? baseline : NULL);
    for (guint i = 0; i < study->findings->len; i++) {
        OvFinding *finding = study->findings->pdata[i];
        finding->status = OV_FINDING_NOT_TRIED;
        finding->trial = baseline->id;
    }
    bool has_slack = WINNER_MARGIN * cost_s <= ov_contest_slack_s(contest);
    contest->reserved_s = baseline->profile && has_slack ? WINNER_MARGIN * cost_s : 0;
    if (workspace->space.flag_sets->len == 0) {
        ov_reserve_for_remedies(contest, workspace->space.treatments);
    }
    return true;
}

/* Says why the advice helps, and what is left to gain with it. */
static bool explain(OvWorkspace *workspace, OvWinners *winners, GError **error)
{
    OvContest *contest = workspace->contest;
    OvContender *winner = winners->recommended ? winners->recommended : winners->unchanged;
    double reserved_s = contest->reserved_s;
    /* Fewer threads in more ranks say nothing of the baseline's. */
    bool same_ranks = winner->choice.ranks == contest->baseline->choice.ranks;
    long threads = (same_ranks ? winner : contest->baseline)->choice.threads;
    contest->reserved_s = 0;
    if ((contest->baseline->timings->len == 1 && !ov_baseline_repeat(contest, error)) ||
        !ov_take_profile(workspace, contest->baseline, error)) {
        return false;
    }
    ov_find_causes(workspace, contest->baseline, threads);
    /* A remedy may yet replace the winner, so the winner's profile comes last. */
    contest->reserved_s = fmin(reserved_s, ov_profile_cost_s(workspace, winner));
    if (workspace->space.flag_sets->len == 0 &&
        !ov_try_remedies(contest, workspace->space.treatments, threads, winners, error)) {
        return false;
    }
    winner = winners->recommended ? winners->recommended : winners->unchanged;
    /* Its cost is an estimate, and a remedy's last round may have eaten into it. */
    contest->reserved_s = -contest->reserved_s / 2;
    if (!ov_take_profile(workspace, winner, error)) {
        return false;
    }
    ov_find_causes(workspace, winner, winner->choice.threads);
    if (!contest->baseline->profiled_run || (!winner->profiled_run && contest->withheld_s == 0)) {
        ov_warn(workspace->study->warnings, "not_profiled",
                "the budget left no time for a profile, so findings may be missing; `ovadvise "
                "profile` makes one");
    }
    return true;
}

static bool find_winners(OvWorkspace *workspace, OvWinners *winners, GError **error)
{
    g_autoptr(OvStudy) earlier = ov_earlier_search(workspace);
    if (earlier && !ov_confirm_again(workspace, earlier, winners, error)) {
        return false;
    }
    if (winners->recommended) {
        return true;
    }
    OvSearchSpace *space = &workspace->space;
    space->recalled = earlier ? ov_earlier_winner(workspace, earlier) : (OvChoice){0};
    if (!space->recalled.compiler && !workspace->request->fresh && space->flag_sets->len == 0) {
        space->recalled = ov_recall(workspace, false).best;
    }
    OvFinalists finalists;
    return ov_search_sparingly(workspace, &finalists, error) &&
           ov_confirm(workspace->contest, finalists, winners, error);
}

static bool investigate(OvWorkspace *workspace, OvWinners *winners, GError **error)
{
    OvContest *contest = workspace->contest;
    contest->closing_s += WINDING_UP_S;
    if (!workspace->project) {
        contest->builds_at_once =
            MAX(1, workspace->study->machine->usable_threads /
                       (long)ov_words_count(workspace->study->program->sources));
    }
    if (!(ov_make_baseline_profilable(workspace)
              ? ov_baseline_start_profiled(contest, error)
              : ov_baseline_start(contest, OV_PURPOSE_WARM_UP, error)) ||
        !ov_baseline_learn(contest, error)) {
        return false;
    }
    if (contest->baseline->timings->len > 1) {
        warn_if_unchecked(workspace);
    }
    bool finished = diagnose(workspace, error) && find_winners(workspace, winners, error) &&
                    explain(workspace, winners, error) &&
                    ov_test_steadiness(contest, winners, error);
    warn_if_unchecked(workspace);
    ov_note_search_speedups(contest);
    return finished;
}

/* A program that cannot be measured still gets what its source shows. Lacking a main is no fault.
 */
static void fall_back(OvWorkspace *workspace, GError **failure)
{
    OvStudy *study = workspace->study;
    if (ov_baseline_lacks_main(workspace->contest)) {
        ov_warn(study->warnings, "no_main",
                "%s has no main, so it was inspected and not run; to measure it, name all of the "
                "program's source files",
                study->program->name);
        g_clear_error(failure);
    }
    g_autoptr(GError) interruption = NULL;
    ov_inspect(workspace, &interruption);
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = ov_workspace_for_advice(host, request, error);
    if (!workspace || !ov_workspace_begin(workspace, error)) {
        return NULL;
    }
    OvContender *baseline = workspace->contest->baseline;
    g_autoptr(GError) failure = NULL;
    OvWinners winners = {.unchanged = baseline};
    investigate(workspace, &winners, &failure);
    if (baseline->timings->len > 0 && ov_contender_is_sound(baseline)) {
        ov_keep_steady_winners(workspace->contest, &winners);
        give_advice(workspace, &winners);
        bool has_searched = workspace->space.flag_sets->len == 0 &&
                            !ov_warned(workspace->study->warnings, "not_searched");
        if (!failure && has_searched && workspace->study->state != OV_STATE_OUT_OF_TIME) {
            ov_remember(workspace, &winners);
        }
    } else if (baseline->timings->len == 0 &&
               g_error_matches(failure, OV_ERROR, OV_ERROR_PROGRAM)) {
        fall_back(workspace, &failure);
    }
    return ov_workspace_finish(workspace, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = ov_workspace_for_advice(host, request, error);
    return workspace ? ov_search_plan(workspace, error) : NULL;
}

const OvStudyKind ov_advise_kind = {"advise", make_study, make_plan};
