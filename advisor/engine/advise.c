#include "engine/advise.h"

#include "engine/baseline.h"
#include "engine/confirm.h"
#include "engine/pgo.h"
#include "rules/costs.h"
#include "toolchain/commands.h"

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

OvStudy *ov_advise(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = ov_session_new(host, request, error);
    if (!session || !ov_session_begin(session, error)) {
        return NULL;
    }
    OvContest *contest = session->contest;
    g_autoptr(GError) failure = NULL;
    OvWinners winners = {.unchanged = contest->baseline};
    if (ov_baseline_start(contest, &failure) && ov_baseline_learn(contest, &failure)) {
        OvFinalists finalists;
        warn_if_unchecked(session);
        if (ov_search(contest, &session->space, &finalists, &failure)) {
            ov_confirm(contest, finalists, &winners, &failure);
        }
        warn_if_unchecked(session);
        ov_note_search_speedups(contest);
    }
    if (contest->baseline->timings->len > 0 && ov_contender_is_sound(contest->baseline)) {
        give_advice(session, &winners);
    }
    return ov_session_finish(session, failure);
}
