/* Finds the functions that a caller would have reached, had this library not stood in for them. */
#pragma once

#include "probe/common.h"

typedef void OvBody(void *data);
typedef void OvCopy(void *to, void *from);

/* The signatures are the ABI that gcc compiles to. */
typedef void OvGompParallel(OvBody *body, void *data, unsigned threads, unsigned flags);
typedef unsigned OvGompReductions(OvBody *body, void *data, unsigned threads, unsigned flags);
typedef void OvGompParallelSections(OvBody *body, void *data, unsigned threads, unsigned count,
                                    unsigned flags);
typedef void OvGompChunkedLoop(OvBody *body, void *data, unsigned threads, long start, long end,
                               long step, long chunk, unsigned flags);
typedef void OvGompRuntimeLoop(OvBody *body, void *data, unsigned threads, long start, long end,
                               long step, unsigned flags);
typedef void OvGompTask(OvBody *body, void *data, OvCopy *copy, long size, long alignment,
                        bool deferred, unsigned flags, void **depend, int priority, void *detach);
typedef void OvGompTaskloop(OvBody *body, void *data, OvCopy *copy, long size, long alignment,
                            unsigned flags, unsigned long tasks, int priority, long start, long end,
                            long step);
typedef void OvGompAction(void);
typedef bool OvGompQuestion(void);
typedef void *OvGompCopyStart(void);
typedef int OvOmpQuery(void);

/* clang-format off */
#define OV_WRAPPED_FUNCTIONS(X) \
    X(OvGompParallel, GOMP_parallel) \
    X(OvGompReductions, GOMP_parallel_reductions) \
    X(OvGompParallelSections, GOMP_parallel_sections) \
    X(OvGompChunkedLoop, GOMP_parallel_loop_static) \
    X(OvGompChunkedLoop, GOMP_parallel_loop_dynamic) \
    X(OvGompChunkedLoop, GOMP_parallel_loop_guided) \
    X(OvGompChunkedLoop, GOMP_parallel_loop_nonmonotonic_dynamic) \
    X(OvGompChunkedLoop, GOMP_parallel_loop_nonmonotonic_guided) \
    X(OvGompRuntimeLoop, GOMP_parallel_loop_runtime) \
    X(OvGompRuntimeLoop, GOMP_parallel_loop_nonmonotonic_runtime) \
    X(OvGompRuntimeLoop, GOMP_parallel_loop_maybe_nonmonotonic_runtime) \
    X(OvGompAction, GOMP_barrier) \
    X(OvGompAction, GOMP_loop_end) \
    X(OvGompAction, GOMP_sections_end) \
    X(OvGompQuestion, GOMP_barrier_cancel) \
    X(OvGompQuestion, GOMP_loop_end_cancel) \
    X(OvGompQuestion, GOMP_sections_end_cancel) \
    X(OvGompQuestion, GOMP_single_start) \
    X(OvGompCopyStart, GOMP_single_copy_start) \
    X(OvBody, GOMP_single_copy_end) \
    X(OvGompTask, GOMP_task) \
    X(OvGompTaskloop, GOMP_taskloop) \
    X(OvGompTaskloop, GOMP_taskloop_ull)

#define OV_RUNTIME_FUNCTIONS(X) \
    OV_WRAPPED_FUNCTIONS(X) \
    X(OvOmpQuery, omp_get_thread_num) \
    X(OvOmpQuery, omp_get_num_threads) \
    X(void, __kmpc_fork_call)
/* clang-format on */

#define OV_DECLARE_WRAPPER(Type, name) OV_EXPORT Type name;
OV_WRAPPED_FUNCTIONS(OV_DECLARE_WRAPPER)

#define OV_DECLARE_POINTER(Type, name) Type *name;
typedef struct {
    OV_RUNTIME_FUNCTIONS(OV_DECLARE_POINTER)
} OvRuntime;

/* For the module that holds `caller`: plug-ins can each bring a runtime of their own. Keeps errno.
 */
const OvRuntime *ov_runtime_of(const void *caller);
