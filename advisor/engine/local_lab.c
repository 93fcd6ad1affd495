#include "engine/local_lab.h"

#include "binary/code_hash.h"
#include "binary/module.h"
#include "engine/building.h"
#include "engine/groundwork.h"
#include "engine/patched_build.h"
#include "engine/pgo.h"
#include "engine/profiling.h"
#include "machine/load.h"

static bool accepts(OvLab *lab, OvCompiler *compiler, char *const *flags)
{
    OvWorkspace *workspace = (OvWorkspace *)lab;
    ov_groundwork_wait(workspace);
    ov_probe_tweaks_together(workspace, compiler);
    return ov_compiler_accepts(workspace->host, compiler, flags);
}

static GStrv pgo_flags(OvLab *lab, OvCompiler *compiler)
{
    ov_groundwork_wait((OvWorkspace *)lab);
    return ov_pgo_flags((OvWorkspace *)lab, compiler);
}

/* The kernel may well start another architecture's program, through an emulator. */
static bool is_native(const char *binary, GError **error)
{
    g_autoptr(OvModule) ours = ov_module_open("/proc/self/exe", NULL);
    g_autoptr(OvModule) theirs = ov_module_open(binary, NULL);
    return !ours || !theirs || ov_module_machine(ours) == ov_module_machine(theirs) ||
           ov_fail(error, OV_ERROR_PROGRAM,
                   "the program is for another architecture, and a time under emulation is no "
                   "measure of speed; `ovadvise inspect --target` compiles without running");
}

static void take_build(OvWorkspace *workspace, OvContender *contender, OvBuild *build)
{
    g_autoptr(GError) error = NULL;
    workspace->study->builds += build->binary || build->failure;
    contender->code_hash =
        build->binary && is_native(build->binary, &error)
            ? (build->code_hash ? g_strdup(build->code_hash) : ov_code_hash(build->binary, &error))
            : NULL;
    if (contender->code_hash) {
        contender->binary = g_steal_pointer(&build->binary);
    } else if (error || build->failure) {
        contender->trial->status = OV_STATUS_BUILD_FAILED;
        contender->trial->detail = g_strdup(error ? error->message : build->failure);
    }
}

static bool build_all(OvLab *lab, GPtrArray *contenders, double timeout_s, GError **error)
{
    OvWorkspace *workspace = (OvWorkspace *)lab;
    double deadline_s = ov_workspace_elapsed_s(workspace) + timeout_s;
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    g_autofree OvBuild *builds = g_new0(OvBuild, contenders->len);
    for (guint i = 0; i < contenders->len; i++) {
        OvContender *contender = contenders->pdata[i];
        ov_prepare_patched_build(workspace, contender);
        if (!contender->pgo && ov_contender_is_sound(contender)) {
            builds[plain->len] = ov_contender_build_request(contender, workspace->study->program);
            g_ptr_array_add(plain, contender);
        }
    }
    bool going = ov_build_all(workspace, (const OvContender *const *)plain->pdata, builds,
                              plain->len, timeout_s, error);
    for (guint i = 0; i < plain->len; i++) {
        take_build(workspace, plain->pdata[i], &builds[i]);
        ov_build_clear(&builds[i]);
    }
    for (guint i = 0; going && i < contenders->len; i++) {
        OvContender *contender = contenders->pdata[i];
        g_auto(OvBuild) build = {0};
        if (contender->pgo && ov_contender_is_sound(contender)) {
            going = ov_pgo_build(workspace, contender, deadline_s, &build, error);
            take_build(workspace, contender, &build);
        }
    }
    return going;
}

static OvRun *run_once(OvLab *lab, const OvContender *contender, OvPurpose purpose, long round,
                       double timeout_s, GError **error)
{
    OvWorkspace *workspace = (OvWorkspace *)lab;
    /* A build that is only for a profile has no results to compare. */
    OvResultsUse results = purpose == OV_PURPOSE_PROFILE && contender->choice.debug
                               ? OV_RESULTS_SKIP
                           : contender == workspace->contest->baseline ? OV_RESULTS_LEARN
                                                                       : OV_RESULTS_JUDGE;
    OvRunRequest request = {.binary = contender->binary,
                            .variant = contender->trial->variant,
                            .timeout_s = timeout_s,
                            .results = results};
    ov_groundwork_wait(workspace);
    double start_s = ov_workspace_elapsed_s(workspace);
    double busy_before_s = ov_busy_seconds(workspace->topology);
    OvRun *run = purpose == OV_PURPOSE_PROFILE
                     ? ov_run_profiled(workspace, request, contender->trial, error)
                     : ov_runner_run(workspace->runner, &request, error);
    if (!run) {
        return NULL;
    }
    /* Around the run we were busy too, with its directory and its results; the run gets its share
     * of the rest. */
    double window_s = ov_workspace_elapsed_s(workspace) - start_s;
    double own_s = run->user_seconds + run->system_seconds +
                   ov_job_cpu_surplus_s(ov_runner_job(workspace->runner)) +
                   (window_s - run->seconds);
    run->foreign_seconds =
        (ov_busy_seconds(workspace->topology) - busy_before_s - own_s) * run->seconds / window_s;
    run->trial = contender->trial->id;
    run->round = round;
    run->purpose = purpose;
    if (results == OV_RESULTS_LEARN && run->status == OV_STATUS_OK) {
        ov_result_check_free(workspace->study->result_check);
        workspace->study->result_check = ov_runner_describe_check(workspace->runner);
    }
    ov_workspace_record_run(workspace, contender, run);
    return run;
}

static double elapsed_s(OvLab *lab)
{
    return ov_workspace_elapsed_s((OvWorkspace *)lab);
}

static void announce(OvLab *lab, const char *activity)
{
    ov_workspace_announce((OvWorkspace *)lab, activity);
}

OvLab ov_local_lab(void)
{
    return (OvLab){accepts, pgo_flags, build_all, run_once, elapsed_s, announce};
}
