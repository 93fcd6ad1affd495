#include "engine/workspace.h"

#include "base/words.h"
#include "engine/building.h"
#include "engine/excerpts.h"
#include "engine/git_state.h"
#include "engine/groundwork.h"
#include "engine/launching.h"
#include "engine/local_lab.h"
#include "engine/project/executable.h"
#include "engine/project/opening.h"
#include "engine/reading.h"
#include "engine/treatment.h"
#include "machine/cgroup.h"
#include "machine/describe.h"
#include "machine/inherited.h"
#include "source/patch/overlay.h"
#include "toolchain/cache.h"
#include "toolchain/sources.h"

#include <stdlib.h>

static const gint64 SAVE_INTERVAL_US = 2L * G_USEC_PER_SEC;

static void note_compilers(OvWorkspace *workspace)
{
    const GPtrArray *compilers =
        workspace->target ? workspace->target->compilers : workspace->toolchain->owned;
    for (guint i = 0; i < compilers->len; i++) {
        const OvCompiler *compiler = workspace->target
                                         ? ((OvTargetCompiler *)compilers->pdata[i])->compiler
                                         : compilers->pdata[i];
        OvCompilerUsed *used = ov_compiler_used_new();
        used->compiler = g_strdup(ov_compiler_driver(compiler));
        used->family = g_strdup(compiler->family);
        used->version = g_strdup(compiler->version);
        g_ptr_array_add(workspace->study->compilers, used);
    }
}

/* What the user would run with: the most that they asked for, their own setting, or all. */
static long baseline_threads(OvWorkspace *workspace)
{
    const OvMachine *machine = workspace->study->machine;
    const char *inherited = g_environ_getenv(machine->environment, "OMP_NUM_THREADS");
    long threads = inherited ? strtol(inherited, NULL, 10) : 0;
    if (workspace->space.threads_given) {
        threads = g_array_index(workspace->space.thread_counts, long, 0);
    }
    long ranks = MAX(1, workspace->seats.ranks_per_host);
    threads = threads > 0 ? threads : workspace->seats.threads;
    if (threads * ranks > machine->usable_threads) {
        ov_warn(workspace->study->warnings, "oversubscribed",
                "%ld threads share %ld usable CPUs, which slows barriers badly; check --threads%s "
                "and OMP_NUM_THREADS",
                threads * ranks, machine->usable_threads, ranks > 1 ? ", --launcher" : "");
    }
    return threads;
}

static void lay_out_search(OvWorkspace *workspace)
{
    const OvRequest *request = workspace->request;
    OvSearchSpace *space = &workspace->space;
    space->flag_sets = (GPtrArray *)request->flag_sets;
    space->threads_given = request->threads->len > 0;
    space->thread_counts = space->threads_given ? g_array_copy((GArray *)request->threads)
                                                : ov_thread_counts_of_rank(workspace);
    if (!workspace->toolchain) {
        return;
    }
    space->compilers = workspace->toolchain->searched;
    ov_words_extend(&workspace->baseline_flags, workspace->toolchain->baseline_flags);
    ov_words_extend(&workspace->baseline_flags, request->baseline_flags ? request->baseline_flags
                                                : workspace->project    ? workspace->project->tuning
                                                                        : OV_WORDS("-O2"));
    space->plain_flags = ov_catalog_defining_flags(workspace->catalog, workspace->baseline_flags);
    ov_words_add(&space->plain_flags, "-O2");
}

static bool prepare_program(OvWorkspace *workspace, GError **error)
{
    const OvRequest *request = workspace->request;
    OvStudy *study = workspace->study;
    if (study->program->run && !study->program->build) {
        return ov_existing_prepare(study->program, error);
    }
    if (!(study->program->build ? ov_open_project(workspace, error)
                                : ov_sources_prepare(study->program, error))) {
        return false;
    }
    if (request->toolchain) {
        workspace->toolchain = request->toolchain;
        return true;
    }
    ov_workspace_announce(workspace, "Finding compilers");
    if (request->target) {
        workspace->target = ov_target_find(workspace->host, request->target,
                                           ov_workload_link_language(study->program),
                                           request->compilers, study->warnings, error);
        if (!workspace->target) {
            return false;
        }
        study->target = g_strdup(workspace->target->cpu->name);
    }
    workspace->toolchain = ov_toolchain_find(
        workspace->host, study->program, workspace->project ? workspace->project->driver : NULL,
        request->target ? NULL : request->compilers, study->warnings, error);
    if (workspace->toolchain) {
        note_compilers(workspace);
    }
    return workspace->toolchain != NULL;
}

OvWorkspace *ov_workspace_new(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = g_new0(OvWorkspace, 1);
    workspace->lab = ov_local_lab();
    workspace->host = host;
    workspace->request = request;
    workspace->started_us = g_get_monotonic_time();
    workspace->versions = g_ptr_array_new_with_free_func(ov_workload_type.free);
    workspace->overlays =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)ov_overlay_free);
    workspace->space.treatments = ov_treatments_new();
    OvStudy *study = workspace->study = ov_study_start(request->command);
    study->seed = request->seed;
    study->budget = request->budget_s;
    study->program = ov_workload_copy(request->workload);
    workspace->catalog = ov_catalog_load();
    if (!prepare_program(workspace, error) ||
        !(workspace->topology = ov_topology_load(NULL, error))) {
        return NULL;
    }
    study->machine = ov_machine_describe(workspace->topology, ov_cgroup_cpu_quota("/"));
    if (!ov_launching_prepare(workspace, error)) {
        return NULL;
    }

    lay_out_search(workspace);
    workspace->cache = ov_cache_directory();
    workspace->builder = (OvBuilder){host, workspace->cache, study->machine->usable_threads};
    workspace->contest =
        ov_contest_new(&workspace->lab, study, workspace->catalog, request->timeout_s);
    if (workspace->project) {
        ov_enter_project(workspace);
    }
    return g_steal_pointer(&workspace);
}

OvChoice ov_workspace_baseline(OvWorkspace *workspace)
{
    return (OvChoice){workspace->toolchain ? workspace->toolchain->baseline : NULL,
                      workspace->baseline_flags, 0, baseline_threads(workspace),
                      .ranks = workspace->seats.ranks};
}

OvWorkspace *ov_workspace_for_advice(OvHost *host, const OvRequest *request, GError **error)
{
    OvWorkspace *workspace = ov_workspace_new(host, request, error);
    if (workspace) {
        ov_contest_enter(workspace->contest, ov_workspace_baseline(workspace));
    }
    return workspace;
}

bool ov_workspace_single_build(OvWorkspace *workspace, OvChoice *choice, GError **error)
{
    const OvRequest *request = workspace->request;
    size_t flag_choices = request->flag_sets->len + (request->baseline_flags != NULL);
    if (!workspace->toolchain && (flag_choices > 0 || request->compilers)) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "--run builds nothing; leave out --compiler, --baseline and --flag-set, or "
                       "name the sources");
    }
    if (flag_choices > 1 || ov_words_count(request->compilers) > 1) {
        return ov_fail(
            error, OV_ERROR_USAGE,
            "%s takes one compiler and one set of flags; `ovadvise compare` takes several",
            request->command);
    }
    *choice = ov_workspace_baseline(workspace);
    choice->debug = true;
    choice->compiler = request->compilers ? workspace->space.compilers->pdata[0] : choice->compiler;
    choice->base_flags =
        request->flag_sets->len > 0 ? request->flag_sets->pdata[0] : choice->base_flags;
    return true;
}

OvPlan *ov_workspace_plan(OvWorkspace *workspace)
{
    const OvContender *baseline = workspace->contest->baseline;
    OvBuild build = ov_contender_build_request(baseline, workspace->study->program);
    OvPlan *plan = ov_plan_new();
    plan->program = g_strdup(workspace->study->program->name);
    plan->budget = workspace->study->budget;
    plan->build_command =
        build.compiler ? ov_offered_build(workspace, baseline, build.flags, NULL) : NULL;
    plan->run_command = ov_run_command(build.workload, baseline->trial->variant);
    return plan;
}

void ov_workspace_free(OvWorkspace *workspace)
{
    if (!workspace) {
        return;
    }
    ov_groundwork_wait(workspace);
    ov_syntax_free(workspace->parsed_ahead);
    ov_store_free(workspace->store);
    ov_project_free(workspace->project);
    ov_runner_free(workspace->runner);
    ov_contest_free(workspace->contest);
    ov_catalog_free(workspace->catalog);
    g_hash_table_unref(workspace->overlays);
    ov_reading_free(workspace->reading);
    g_ptr_array_unref(workspace->space.treatments);
    g_ptr_array_unref(workspace->versions);
    ov_target_free(workspace->target);
    ov_toolchain_free(workspace->request->toolchain ? NULL : workspace->toolchain);
    ov_topology_free(workspace->topology);
    ov_study_free(workspace->study);
    g_clear_pointer(&workspace->space.thread_counts, g_array_unref);
    g_clear_pointer(&workspace->space.rank_counts, g_array_unref);
    g_strfreev(workspace->space.plain_flags);
    g_strfreev(workspace->baseline_flags);
    if (workspace->cache) {
        ov_cache_trim(workspace->cache, OV_CACHE_MAX_BYTES);
    }
    g_free(workspace->cache);
    g_free(workspace);
}

/* The advice matters more than its record, so the study goes on without the database. */
static void give_up_storing(OvWorkspace *workspace, const GError *error)
{
    ov_warn(workspace->study->warnings, "not_stored", "this study is not stored: %s",
            error->message);
    g_clear_pointer(&workspace->store, ov_store_free);
    workspace->study->study = OV_UNKNOWN;
}

void ov_workspace_save(OvWorkspace *workspace)
{
    g_autoptr(GError) error = NULL;
    if (workspace->contest->baseline) {
        ov_contest_publish(workspace->contest);
    }
    if (workspace->toolchain) { /* a binary that exists may be older than its sources */
        ov_keep_excerpts(workspace->study);
    }
    workspace->study->seconds = ov_workspace_elapsed_s(workspace);
    workspace->saved_us = g_get_monotonic_time();
    if (workspace->store && !ov_store_save_study(workspace->store, workspace->study, &error)) {
        give_up_storing(workspace, error);
    }
}

void ov_workspace_open_store(OvWorkspace *workspace)
{
    g_autoptr(GError) error = NULL;
    if (workspace->study->program->sources) {
        workspace->study->git = ov_git_state_of(workspace->host, workspace->study->program);
    }
    workspace->store = ov_store_open(workspace->request->database, true, &error);
    if (!workspace->store) {
        give_up_storing(workspace, error);
    }
    ov_workspace_save(workspace);
}

bool ov_workspace_begin(OvWorkspace *workspace, GError **error)
{
    OvStudy *study = workspace->study;
    if (!ov_machine_is_real(study->machine, "/", error)) {
        return false;
    }
    const OvContender *baseline = workspace->contest->baseline;
    ov_inherited_warn(study->machine, baseline ? baseline->choice.threads : 0, study->warnings);
    if (!workspace->project) {
        ov_workspace_announce(workspace, "Copying the working directory");
        workspace->runner = ov_runner_new(workspace->host, study->program, study->warnings, error);
    }
    if (!workspace->runner ||
        (workspace->project &&
         !ov_project_confirm_executable(workspace->project, study->budget, error))) {
        return false;
    }
    if (g_str_equal(study->command, "advise") && workspace->toolchain && !workspace->project) {
        ov_groundwork_start(workspace);
    }
    ov_workspace_open_store(workspace);
    return true;
}

double ov_workspace_elapsed_s(const OvWorkspace *workspace)
{
    return (double)(g_get_monotonic_time() - workspace->started_us) / G_USEC_PER_SEC;
}

static void tell_warnings(OvWorkspace *workspace)
{
    const OvListener *listener = &workspace->request->listener;
    const GPtrArray *warnings = workspace->study->warnings;
    while (workspace->warnings_told < warnings->len) {
        listener->on_warning(listener->context, warnings->pdata[workspace->warnings_told++]);
    }
}

void ov_workspace_announce(OvWorkspace *workspace, const char *activity)
{
    const OvListener *listener = &workspace->request->listener;
    if (workspace->store && g_get_monotonic_time() - workspace->saved_us > SAVE_INTERVAL_US) {
        ov_workspace_save(workspace);
    }
    tell_warnings(workspace);
    listener->on_progress(listener->context, activity, ov_workspace_elapsed_s(workspace),
                          workspace->study->budget);
}

void ov_workspace_record_run(OvWorkspace *workspace, const OvContender *contender, const OvRun *run)
{
    const OvListener *listener = &workspace->request->listener;
    g_autoptr(GError) error = NULL;
    workspace->study->runs++;
    if (workspace->store &&
        !ov_store_add_run(workspace->store, workspace->study->study, run, &error)) {
        give_up_storing(workspace, error);
    }
    listener->on_run(listener->context, contender->trial->label, run);
}

void ov_workspace_add_runs(OvWorkspace *workspace, const GPtrArray *runs)
{
    g_autoptr(GError) error = NULL;
    workspace->study->runs += runs->len;
    if (workspace->store &&
        !ov_store_add_runs(workspace->store, workspace->study->study, runs, &error)) {
        give_up_storing(workspace, error);
    }
}

OvStudy *ov_workspace_finish(OvWorkspace *workspace, const GError *failure)
{
    OvStudy *study = workspace->study;
    if (ov_host_stop_signal(workspace->host)) {
        study->state = OV_STATE_INTERRUPTED;
    } else if (failure) {
        study->state = OV_STATE_FAILED;
        study->error = g_strdup(failure->message);
    } else if (study->state == OV_STATE_RUNNING) {
        study->state = OV_STATE_COMPLETE;
    }
    if (!ov_sources_unchanged(study->program)) {
        ov_warn(study->warnings, "sources_changed",
                "the sources changed during the study, so its builds may be different programs; "
                "repeat it");
    }
    if (workspace->project) {
        ov_leave_project(workspace);
    }
    ov_workspace_save(workspace);
    tell_warnings(workspace);
    return g_steal_pointer(&workspace->study);
}
