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

static OvAdvice *advice_for(OvSession *session, OvContender *contender, OvVerdict verdict)
{
    const OvWorkload *program = session->study->program;
    const OvTrial *trial = contender->trial;
    OvAdvice *advice = ov_advice_new();
    advice->verdict = verdict;
    advice->trial = trial->id;
    advice->label = g_strdup(trial->label);
    advice->variant = ov_variant_copy(trial->variant);
    advice->speedup = verdict == OV_VERDICT_FASTER ? ov_speedup_copy(trial->speedup) : NULL;
    advice->output = ov_contest_output(session->contest, contender);
    advice->largest_difference = trial->largest_difference;
    advice->build_command = contender->pgo ? ov_pgo_command(session, contender)
                                           : ov_build_command(program, contender->choice.compiler,
                                                              trial->variant->flags);
    advice->run_command = ov_run_command(program, trial->variant);
    advice->costs = ov_variant_costs(trial->variant, session->contest->baseline->trial->variant);
    return advice;
}

static OvAdvice *best_advice(OvSession *session, OvContender *proved, OvContender *unchanged)
{
    return proved ? advice_for(session, proved, OV_VERDICT_FASTER)
                  : advice_for(session, unchanged, OV_VERDICT_NO_GAIN);
}

static void give_advice(OvSession *session, const OvWinners *winners)
{
    OvStudy *study = session->study;
    study->recommendation = best_advice(session, winners->recommended, winners->unchanged);
    study->conservative = best_advice(session, winners->conservative, winners->unchanged);
    if (winners->unverified) {
        study->unverified = advice_for(session, winners->unverified, OV_VERDICT_FASTER);
    }
    if (winners->out_of_time) {
        study->state = OV_STATE_OUT_OF_TIME;
    }
}

static void warn_if_unchecked(OvSession *session)
{
    OvStudy *study = session->study;
    const char *code = ov_runner_results_vary(session->runner) ? "results_vary" : "unchecked";
    if (study->result_check && study->result_check->unchecked_reason &&
        !ov_warned(study->warnings, code)) {
        ov_warn(study->warnings, code, "results are unchecked: %s",
                study->result_check->unchecked_reason);
    }
}

static bool profile_baseline(OvSession *session, GError **error)
{
    OvContest *contest = session->contest;
    double cost_s = ov_profile_cost_s(session, contest->baseline);
    if (cost_s > PROFILE_SHARE * session->study->budget) {
        return true; /* after the search, if time is left */
    }
    if (!ov_take_profile(session, contest->baseline, error)) {
        return false;
    }
    ov_find_causes(session, contest->baseline, contest->baseline->choice.threads);
    contest->reserved_s = cost_s + ov_remedies_reserve_s(contest);
    return true;
}

/* Says why the advice helps, and what is left to gain with it. */
static bool explain(OvSession *session, const OvWinners *winners, GError **error)
{
    OvContest *contest = session->contest;
    OvContender *winner = winners->recommended ? winners->recommended : winners->unchanged;
    contest->reserved_s = 0;
    if (!ov_take_profile(session, contest->baseline, error) ||
        !ov_take_profile(session, winner, error)) {
        return false;
    }
    ov_find_causes(session, contest->baseline, winner->choice.threads);
    ov_find_causes(session, winner, winner->choice.threads);
    if (!contest->baseline->trial->profile || !winner->trial->profile) {
        ov_warn(session->study->warnings, "not_profiled",
                "the budget left no time for a profile, so findings may be missing; `ovadvise "
                "profile` makes one");
    }
    return session->space.flag_sets->len > 0 ||
           ov_try_remedies(contest, winner->choice.threads, error);
}

static bool investigate(OvSession *session, OvWinners *winners, GError **error)
{
    OvContest *contest = session->contest;
    if (!ov_baseline_start(contest, OV_PURPOSE_WARM_UP, error) ||
        !ov_baseline_learn(contest, error)) {
        return false;
    }
    warn_if_unchecked(session);
    OvFinalists finalists;
    bool finished = profile_baseline(session, error) &&
                    ov_search(contest, &session->space, &finalists, error) &&
                    ov_confirm(contest, finalists, winners, error) &&
                    explain(session, winners, error);
    warn_if_unchecked(session);
    ov_note_search_speedups(contest);
    return finished;
}

static OvSession *open_session(OvHost *host, const OvRequest *request, GError **error)
{
    OvSession *session = ov_session_new(host, request, error);
    if (session) {
        ov_contest_enter(session->contest, ov_session_baseline(session));
    }
    return session;
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = open_session(host, request, error);
    if (!session || !ov_session_begin(session, error)) {
        return NULL;
    }
    OvContender *baseline = session->contest->baseline;
    g_autoptr(GError) failure = NULL;
    OvWinners winners = {.unchanged = baseline};
    investigate(session, &winners, &failure);
    if (baseline->timings->len > 0 && ov_contender_is_sound(baseline)) {
        give_advice(session, &winners);
    }
    return ov_session_finish(session, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = open_session(host, request, error);
    return session ? ov_search_plan(session) : NULL;
}

const OvStudyKind ov_advise_kind = {"advise", make_study, make_plan};
