#include "engine/session.h"

#include "base/words.h"
#include "engine/local_lab.h"
#include "machine/cgroup.h"
#include "machine/describe.h"
#include "toolchain/cache.h"
#include "toolchain/commands.h"
#include "toolchain/sources.h"

#include <stdlib.h>

static const gint64 SAVE_INTERVAL_US = 2L * G_USEC_PER_SEC;

static void note_compilers(OvSession *session)
{
    const GPtrArray *compilers = session->toolchain->owned;
    for (guint i = 0; i < compilers->len; i++) {
        const OvCompiler *compiler = compilers->pdata[i];
        OvCompilerUsed *used = ov_compiler_used_new();
        used->compiler = g_strdup(ov_compiler_driver(compiler));
        used->family = g_strdup(compiler->family);
        used->version = g_strdup(compiler->version);
        g_ptr_array_add(session->study->compilers, used);
    }
}

/* What the user would run with: the most that they asked for, their own setting, or all. */
static long baseline_threads(OvSession *session)
{
    const OvMachine *machine = session->study->machine;
    const char *inherited = g_environ_getenv(machine->environment, "OMP_NUM_THREADS");
    long threads = inherited ? strtol(inherited, NULL, 10) : 0;
    if (session->space.threads_given) {
        threads = g_array_index(session->space.thread_counts, long, 0);
    }
    if (threads > machine->usable_threads) {
        ov_warn(session->study->warnings, "oversubscribed",
                "%ld threads share %ld usable CPUs, which slows barriers badly; check --threads "
                "and OMP_NUM_THREADS",
                threads, machine->usable_threads);
    }
    return threads > 0 ? threads : machine->usable_threads;
}

static void lay_out_search(OvSession *session)
{
    const OvRequest *request = session->request;
    OvSearchSpace *space = &session->space;
    space->flag_sets = (GPtrArray *)request->flag_sets;
    space->threads_given = request->threads->len > 0;
    space->thread_counts = space->threads_given ? g_array_copy((GArray *)request->threads)
                                                : ov_machine_thread_counts(session->study->machine);
    if (!session->toolchain) {
        return;
    }
    space->compilers = session->toolchain->searched;
    ov_words_extend(&session->baseline_flags, session->toolchain->baseline_flags);
    ov_words_extend(&session->baseline_flags,
                    request->baseline_flags ? request->baseline_flags : OV_WORDS("-O2"));
    space->plain_flags = ov_catalog_defining_flags(session->catalog, session->baseline_flags);
    ov_words_add(&space->plain_flags, "-O2");
}

static bool prepare_program(OvSession *session, GError **error)
{
    OvStudy *study = session->study;
    if (study->program->run) {
        return ov_existing_prepare(study->program, error);
    }
    if (!ov_sources_prepare(study->program, error)) {
        return false;
    }
    ov_session_announce(session, "Finding compilers");
    session->toolchain = ov_toolchain_find(session->host, study->program,
                                           session->request->compilers, study->warnings, error);
    if (session->toolchain) {
        note_compilers(session);
    }
    return session->toolchain != NULL;
}

OvSession *ov_session_new(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = g_new0(OvSession, 1);
    session->lab = ov_local_lab();
    session->host = host;
    session->request = request;
    session->started_us = g_get_monotonic_time();
    session->versions = g_ptr_array_new_with_free_func(ov_workload_type.free);
    OvStudy *study = session->study = ov_study_start(request->command);
    study->seed = request->seed;
    study->budget = request->budget_s;
    study->program = ov_workload_copy(request->workload);
    if (!prepare_program(session, error) || !(session->topology = ov_topology_load(NULL, error))) {
        return NULL;
    }
    study->machine = ov_machine_describe(session->topology, ov_cgroup_cpu_quota("/"));
    session->catalog = ov_catalog_load();
    lay_out_search(session);
    session->cache = ov_cache_directory();
    session->builder = (OvBuilder){host, session->cache, study->machine->usable_threads};
    session->contest = ov_contest_new(&session->lab, study, session->catalog, request->timeout_s);
    return g_steal_pointer(&session);
}

OvChoice ov_session_baseline(OvSession *session)
{
    return (OvChoice){session->toolchain ? session->toolchain->baseline : NULL,
                      session->baseline_flags, 0, baseline_threads(session)};
}

bool ov_session_single_build(OvSession *session, OvChoice *choice, GError **error)
{
    const OvRequest *request = session->request;
    size_t flag_choices = request->flag_sets->len + (request->baseline_flags != NULL);
    if (!session->toolchain && (flag_choices > 0 || request->compilers)) {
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
    *choice = ov_session_baseline(session);
    choice->debug = true;
    choice->compiler = request->compilers ? session->space.compilers->pdata[0] : choice->compiler;
    choice->base_flags =
        request->flag_sets->len > 0 ? request->flag_sets->pdata[0] : choice->base_flags;
    return true;
}

OvPlan *ov_session_plan(OvSession *session)
{
    const OvContender *baseline = session->contest->baseline;
    OvBuild build = ov_contender_build_request(baseline, session->study->program);
    OvPlan *plan = ov_plan_new();
    plan->program = g_strdup(session->study->program->name);
    plan->budget = session->study->budget;
    plan->build_command =
        build.compiler ? ov_build_command(build.workload, build.compiler, build.flags) : NULL;
    plan->run_command = ov_run_command(build.workload, baseline->trial->variant);
    return plan;
}

void ov_session_free(OvSession *session)
{
    if (!session) {
        return;
    }
    ov_store_free(session->store);
    ov_runner_free(session->runner);
    ov_contest_free(session->contest);
    ov_catalog_free(session->catalog);
    g_ptr_array_unref(session->versions);
    ov_toolchain_free(session->toolchain);
    ov_topology_free(session->topology);
    ov_study_free(session->study);
    g_clear_pointer(&session->space.thread_counts, g_array_unref);
    g_strfreev(session->space.plain_flags);
    g_strfreev(session->baseline_flags);
    g_free(session->cache);
    g_free(session);
}

/* The advice matters more than its record, so the study goes on without the database. */
static void give_up_storing(OvSession *session, const GError *error)
{
    ov_warn(session->study->warnings, "not_stored", "this study is not stored: %s", error->message);
    g_clear_pointer(&session->store, ov_store_free);
    session->study->study = OV_UNKNOWN;
}

static void save(OvSession *session)
{
    g_autoptr(GError) error = NULL;
    ov_contest_publish(session->contest);
    session->study->seconds = ov_session_elapsed_s(session);
    session->saved_us = g_get_monotonic_time();
    if (session->store && !ov_store_save_study(session->store, session->study, &error)) {
        give_up_storing(session, error);
    }
}

bool ov_session_begin(OvSession *session, GError **error)
{
    OvStudy *study = session->study;
    ov_session_announce(session, "Copying the working directory");
    session->runner = ov_runner_new(session->host, study->program, study->warnings, error);
    if (!session->runner) {
        return false;
    }
    g_autoptr(GError) store_error = NULL;
    session->store = ov_store_open(session->request->database, true, &store_error);
    if (!session->store) {
        give_up_storing(session, store_error);
    }
    save(session);
    return true;
}

double ov_session_elapsed_s(const OvSession *session)
{
    return (double)(g_get_monotonic_time() - session->started_us) / G_USEC_PER_SEC;
}

static void tell_warnings(OvSession *session)
{
    const OvListener *listener = &session->request->listener;
    const GPtrArray *warnings = session->study->warnings;
    while (session->warnings_told < warnings->len) {
        listener->on_warning(listener->context, warnings->pdata[session->warnings_told++]);
    }
}

void ov_session_announce(OvSession *session, const char *activity)
{
    const OvListener *listener = &session->request->listener;
    if (session->store && g_get_monotonic_time() - session->saved_us > SAVE_INTERVAL_US) {
        save(session);
    }
    tell_warnings(session);
    listener->on_progress(listener->context, activity, ov_session_elapsed_s(session),
                          session->study->budget);
}

void ov_session_record_run(OvSession *session, const OvContender *contender, const OvRun *run)
{
    const OvListener *listener = &session->request->listener;
    g_autoptr(GError) error = NULL;
    session->study->runs++;
    if (session->store && !ov_store_add_run(session->store, session->study->study, run, &error)) {
        give_up_storing(session, error);
    }
    listener->on_run(listener->context, contender->trial->label, run);
}

OvStudy *ov_session_finish(OvSession *session, const GError *failure)
{
    OvStudy *study = session->study;
    if (ov_host_stop_signal(session->host)) {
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
    save(session);
    tell_warnings(session);
    return g_steal_pointer(&session->study);
}
