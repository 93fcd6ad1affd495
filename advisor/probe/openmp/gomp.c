/* Stands in for the entry points that gcc calls to open a region, wait at a barrier or make a task.
 */
#include "probe/openmp/runtime.h"
#include "probe/openmp/task_body.h"
#include "probe/openmp/team.h"

#include <stddef.h>

#define CALLER __builtin_return_address(0)

/* What the runtime gets in place of the body's data. */
typedef struct {
    /* GOMP_parallel_reductions reads the first word of the data itself, so that is copied here. */
    _Alignas(64) void *reductions;
    OvBody *body;
    void *data;
    OvTeam *team;
    const OvRuntime *runtime;
    const OvRuntime *outer_runtime;
} Launch;

static OV_THREAD_LOCAL const OvRuntime *region_runtime;

static const OvRuntime *runtime_for(const void *caller)
{
    return region_runtime ? region_runtime : ov_runtime_of(caller);
}

static void run_body(void *data)
{
    const Launch *launch = data;
    __builtin_prefetch(launch->data);
    region_runtime = launch->runtime;
    unsigned thread = region_runtime->omp_get_thread_num();
    ov_team_enter(launch->team, OV_VIA_GOMP, thread,
                  thread == 0 ? region_runtime->omp_get_num_threads() : 0);
    launch->body(launch->data);
    ov_thread_arrive(OV_VIA_GOMP);
}

/* The body names the region: the return address is lost to tail calls. */
static Launch open_region(OvBody *body, void *data)
{
    const OvRuntime *runtime = ov_runtime_of((const void *)body);
    OvTeam *team = ov_team_open((const void *)body, (const void *)runtime->GOMP_parallel);
    return (Launch){NULL, body, data, team, runtime, region_runtime};
}

static void close_region(const Launch *launch)
{
    ov_team_close(launch->team);
    region_runtime = launch->outer_runtime;
}

void GOMP_parallel(OvBody *body, void *data, unsigned threads, unsigned flags)
{
    Launch launch = open_region(body, data);
    launch.runtime->GOMP_parallel(run_body, &launch, threads, flags);
    close_region(&launch);
}

unsigned GOMP_parallel_reductions(OvBody *body, void *data, unsigned threads, unsigned flags)
{
    Launch launch = open_region(body, data);
    launch.reductions = *(void **)data;
    unsigned used = launch.runtime->GOMP_parallel_reductions(run_body, &launch, threads, flags);
    close_region(&launch);
    return used;
}

void GOMP_parallel_sections(OvBody *body, void *data, unsigned threads, unsigned count,
                            unsigned flags)
{
    Launch launch = open_region(body, data);
    launch.runtime->GOMP_parallel_sections(run_body, &launch, threads, count, flags);
    close_region(&launch);
}

#define WRAP_CHUNKED_LOOP(name)                                                                    \
    void name(OvBody *body, void *data, unsigned threads, long start, long end, long step,         \
              long chunk, unsigned flags)                                                          \
    {                                                                                              \
        Launch launch = open_region(body, data);                                                   \
        launch.runtime->name(run_body, &launch, threads, start, end, step, chunk, flags);          \
        close_region(&launch);                                                                     \
    }
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_static)
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_dynamic)
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_guided)
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)

#define WRAP_RUNTIME_LOOP(name)                                                                    \
    void name(OvBody *body, void *data, unsigned threads, long start, long end, long step,         \
              unsigned flags)                                                                      \
    {                                                                                              \
        Launch launch = open_region(body, data);                                                   \
        launch.runtime->name(run_body, &launch, threads, start, end, step, flags);                 \
        close_region(&launch);                                                                     \
    }
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_runtime)
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
WRAP_RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

static void wait_at(OvGompAction *barrier, const void *caller, OvSiteKind kind)
{
    ov_thread_arrive(OV_VIA_GOMP);
    barrier();
    ov_thread_pass(OV_VIA_GOMP, caller, kind);
}

static bool wait_unless_cancelled(OvGompQuestion *barrier, const void *caller, OvSiteKind kind)
{
    ov_thread_arrive(OV_VIA_GOMP);
    bool cancelled = barrier();
    if (cancelled) {
        ov_thread_resume(OV_VIA_GOMP);
    } else {
        ov_thread_pass(OV_VIA_GOMP, caller, kind);
    }
    return cancelled;
}

#define WRAP_BARRIER(name, kind)                                                                   \
    void name(void)                                                                                \
    {                                                                                              \
        wait_at(runtime_for(CALLER)->name, CALLER, kind);                                          \
    }                                                                                              \
    bool name##_cancel(void)                                                                       \
    {                                                                                              \
        return wait_unless_cancelled(runtime_for(CALLER)->name##_cancel, CALLER, kind);            \
    }
WRAP_BARRIER(GOMP_barrier, OV_SITE_GOMP_ANY)
WRAP_BARRIER(GOMP_loop_end, OV_SITE_GOMP_LOOP)
WRAP_BARRIER(GOMP_sections_end, OV_SITE_GOMP_SECTIONS)

bool GOMP_single_start(void)
{
    ov_thread_note_single();
    return runtime_for(CALLER)->GOMP_single_start();
}

/* With copyprivate, the other threads wait in here for the one that gets NULL to reach the end. */
void *GOMP_single_copy_start(void)
{
    ov_thread_note_single();
    ov_thread_arrive(OV_VIA_GOMP);
    void *copied = runtime_for(CALLER)->GOMP_single_copy_start();
    if (copied) {
        ov_thread_pass(OV_VIA_GOMP, CALLER, OV_SITE_RUNTIME);
    } else {
        ov_thread_resume(OV_VIA_GOMP);
    }
    return copied;
}

void GOMP_single_copy_end(void *data)
{
    ov_thread_arrive(OV_VIA_GOMP);
    runtime_for(CALLER)->GOMP_single_copy_end(data);
    ov_thread_pass(OV_VIA_GOMP, CALLER, OV_SITE_RUNTIME);
}

/* Older compilers pass fewer arguments; `flags` tells the runtime which ones are real. */
void GOMP_task(OvBody *body, void *data, OvCopy *copy, long size, long alignment, bool deferred,
               unsigned flags, void **depend, int priority, void *detach)
{
    ov_thread_note_task(OV_VIA_GOMP);
    runtime_for((const void *)body)
        ->GOMP_task(ov_task_body_timed(body), data, copy, size, alignment, deferred, flags, depend,
                    priority, detach);
}

/* The unsigned variant's bounds travel in the same registers. */
#define WRAP_TASKLOOP(name)                                                                        \
    void name(OvBody *body, void *data, OvCopy *copy, long size, long alignment, unsigned flags,   \
              unsigned long tasks, int priority, long start, long end, long step)                  \
    {                                                                                              \
        ov_thread_note_task(OV_VIA_GOMP);                                                          \
        runtime_for((const void *)body)                                                            \
            ->name(ov_task_body_timed(body), data, copy, size, alignment, flags, tasks, priority,  \
                   start, end, step);                                                              \
    }
WRAP_TASKLOOP(GOMP_taskloop)
WRAP_TASKLOOP(GOMP_taskloop_ull)
