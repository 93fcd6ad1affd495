#include "engine/profiling.h"

#include "base/words.h"
#include "engine/choice.h"
#include "engine/counting.h"
#include "engine/patched_build.h"
#include "engine/project/opening.h"
#include "profile/profiler.h"
#include "rules/rule.h"

/* Debug information slows a build, and the analysis follows the run. */
static const double PROFILE_MARGIN = 1.3;

typedef struct {
    const OvWorkspace *workspace;
    GPtrArray *warnings;
    OvProfile *profile;
} Watcher;

static bool execute(void *context, OvHost *host, const OvCommand *command, OvExit *ending,
                    GError **error)
{
    Watcher *watcher = context;
    const OvWorkspace *workspace = watcher->workspace;
    /* perf_event follows only our descendants. */
    bool needs_timer =
        workspace->seats.are_detached || g_strcmp0(g_getenv("OVADVISE_SAMPLER"), "timer") == 0;
    OvProfileOptions options = {workspace->topology, .force_timer = needs_timer,
                                .job = ov_runner_job(workspace->runner)};
    watcher->profile = ov_profile_run(host, command, &options, ending, watcher->warnings, error);
    return watcher->profile != NULL;
}

/* Where the profile only serves the findings, its finer gaps would drown the study's own warnings.
 */
static bool concerns_user(const OvWorkspace *workspace, const OvWarning *warning)
{
    return workspace->contest->baseline->choice.debug ||
           g_str_has_prefix(warning->code, "regions_") || g_str_equal(warning->code, "no_mpi") ||
           g_str_equal(warning->code, "partial_profile");
}

OvRun *ov_run_profiled(OvWorkspace *workspace, OvRunRequest request, OvTrial *trial, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    Watcher watcher = {workspace, warnings, NULL};
    request.execute = execute;
    request.watcher = &watcher;

    OvRun *run = ov_runner_run(workspace->runner, &request, error);
    ov_profile_free(trial->profile);
    trial->profile = watcher.profile;
    ov_profile_leave_project(workspace->project, trial->profile);
    for (guint i = 0; i < warnings->len; i++) {
        const OvWarning *warning = warnings->pdata[i];
        if (concerns_user(workspace, warning) &&
            !ov_warned(workspace->study->warnings, warning->code)) {
            ov_warn(workspace->study->warnings, warning->code, "%s", warning->message);
        }
    }
    return run;
}

bool ov_make_baseline_profilable(OvWorkspace *workspace)
{
    OvContender *baseline = workspace->contest->baseline;
    if (workspace->project) {
        return workspace->project->has_debug_information;
    }
    g_autofree char *debug = ov_compiler_setting(baseline->choice.compiler, "neutral_debug");
    if (debug) {
        baseline->build_flags = g_strdupv(baseline->trial->variant->flags);
        ov_words_add(&baseline->build_flags, debug);
    }
    return debug != NULL;
}

double ov_profile_cost_s(const OvWorkspace *workspace, const OvContender *contender)
{
    double run_s = contender->trial->seconds;
    double build_s =
        contender->choice.debug ? 0 : ov_contest_build_cost_s(workspace->contest, contender, run_s);
    return PROFILE_MARGIN * (build_s + run_s);
}

static bool take_profile(OvWorkspace *workspace, OvContender *contender, bool counts,
                         GError **error)
{
    OvContest *contest = workspace->contest;
    if (contender->trial->profile) {
        return !counts || ov_count_operations(workspace, contender, error);
    }
    if (contender->profiled_run || contender->timings->len == 0 ||
        !(ov_profile_cost_s(workspace, contender) < ov_contest_time_left_s(contest))) {
        return true;
    }
    ov_workspace_announce(workspace, "Profiling");
    OvChoice choice = contender->choice;
    choice.debug = true;
    g_autoptr(OvContender) subject = ov_choice_realize(contest, choice);
    g_autoptr(GPtrArray) alone = ov_contender_alone(subject);
    subject->trial->id = contender->trial->id;
    if (!subject->binary && contender->choice.debug) {
        subject->binary = g_strdup(contender->binary);
    }
    if (!subject->binary &&
        !workspace->lab.build(&workspace->lab, alone, ov_contest_time_left_s(contest), error)) {
        return false;
    }
    if (!subject->binary || contender->trial->seconds > ov_contest_time_left_s(contest)) {
        return true;
    }
    double timeout_s =
        contest->run_timeout_s > 0 ? contest->run_timeout_s : 10 + 10 * contender->trial->seconds;
    contender->profiled_run = workspace->lab.run(&workspace->lab, subject, OV_PURPOSE_PROFILE,
                                                 contest->rounds++, timeout_s, error);
    bool going =
        contender->profiled_run && (!counts || ov_count_operations(workspace, subject, error));
    contender->trial->profile = g_steal_pointer(&subject->trial->profile);
    ov_profile_leave_overlay(workspace, contender, contender->trial->profile);
    return going;
}

bool ov_take_profile(OvWorkspace *workspace, OvContender *contender, GError **error)
{
    return take_profile(workspace, contender, false, error);
}

bool ov_take_counted_profile(OvWorkspace *workspace, OvContender *contender, GError **error)
{
    return take_profile(workspace, contender, true, error);
}

void ov_find_causes(OvWorkspace *workspace, const OvContender *contender, long enough_threads)
{
    const OvRun *run = contender->profiled_run ? contender->profiled_run : contender->last_run;
    if (contender->trial->profile && run && run->status == OV_STATUS_OK) {
        g_autoptr(OvTrial) trial = ov_trial_copy(contender->trial);
        ov_profile_unpatch_lines(workspace, contender, trial->profile);
        OvFacts facts = {workspace->study->machine, trial, run, enough_threads,
                         ov_warned(workspace->study->warnings, "foreign_load")};
        ov_rules_apply(&facts, workspace->study->findings);
    }
}
