/* The tool interface of OpenMP 5, which libomp and its descendants offer. The few types and numbers
 * needed are fixed by the standard and declared here, since gcc ships no omp-tools.h. */
#include "probe/openmp/journal.h"
#include "probe/openmp/loaded.h"
#include "probe/openmp/runtime.h"
#include "probe/openmp/team.h"

#include <stddef.h>

typedef union {
    uint64_t value;
    void *pointer;
} ToolData;

typedef void Function(void);
typedef Function *Lookup(const char *name);
typedef int SetCallback(int event, Function *callback);

typedef struct {
    int (*initialize)(Lookup *lookup, int device, ToolData *data);
    void (*finalize)(ToolData *data);
    ToolData data;
} Tool;

enum {
    EVENT_PARALLEL_BEGIN = 3,
    EVENT_PARALLEL_END = 4,
    EVENT_TASK_CREATE = 5,
    EVENT_TASK_SCHEDULE = 6,
    EVENT_IMPLICIT_TASK = 7,
    EVENT_SYNC_REGION = 23,
};

enum {
    SYNC_BARRIER = 1,
    SYNC_BARRIER_IMPLICIT = 2,
    SYNC_BARRIER_EXPLICIT = 3,
    SYNC_BARRIER_IMPLEMENTATION = 4,
    SYNC_BARRIER_WORKSHARE = 8,
    SYNC_BARRIER_PARALLEL = 9,
};

enum {
    SCOPE_BEGIN = 1,
    TASK_INITIAL = 1,
    TASK_EXPLICIT = 4,
    PARALLEL_LEAGUE = 0x40000000,
};

static const void *runtime_address;
static OvLoaded runtime_library; /* empty if the runtime is linked into the executable */
static OV_THREAD_LOCAL const void *forked_body;

/* OMPT names a region by a return address, which after a tail call lies in the wrong function. So
 * __kmpc_fork_call is wrapped as well, only to see its third argument, the body. C cannot pass on
 * any number of arguments: the wrapper saves their registers, asks here, and jumps on. */
__attribute__((used)) void *ov_note_fork(const void *location, int count, const void *body);

void *ov_note_fork(const void *location, int count, const void *body)
{
    (void)location, (void)count;
    void *fork_call = ov_runtime_of(body)->__kmpc_fork_call;
    if (forked_body) {
        ov_journal_add_runtime(fork_call); /* the last fork brought no event: show that it ran */
    }
    forked_body = body;
    return fork_call;
}

#if defined(__x86_64__)
__asm__(".pushsection .text\n"
        ".globl __kmpc_fork_call\n"
        ".type __kmpc_fork_call, @function\n"
        "__kmpc_fork_call:\n"
        "  endbr64\n"
        "  push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax\n"
        "  call ov_note_fork\n"
        "  mov %rax, %r11\n"
        "  pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi\n"
        "  jmp *%r11\n"
        ".size __kmpc_fork_call, . - __kmpc_fork_call\n"
        ".popsection");
#elif defined(__aarch64__)
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl __kmpc_fork_call\n"
        ".type __kmpc_fork_call, %function\n"
        "__kmpc_fork_call:\n"
        "  hint 34\n" /* bti c */
        "  stp x29, x30, [sp, -80]!\n"
        "  stp x0, x1, [sp, 16]; stp x2, x3, [sp, 32]; stp x4, x5, [sp, 48]; stp x6, x7, [sp, 64]\n"
        "  bl ov_note_fork\n"
        "  mov x16, x0\n"
        "  ldp x0, x1, [sp, 16]; ldp x2, x3, [sp, 32]; ldp x4, x5, [sp, 48]; ldp x6, x7, [sp, 64]\n"
        "  ldp x29, x30, [sp], 80\n"
        "  br x16\n"
        ".size __kmpc_fork_call, . - __kmpc_fork_call\n"
        ".popsection");
#endif

static void on_parallel_begin(ToolData *task, const void *frame, ToolData *parallel,
                              unsigned threads, int flags, const char *return_address)
{
    (void)task, (void)frame, (void)threads;
    const void *region = forked_body ? forked_body : return_address ? return_address - 1 : NULL;
    forked_body = NULL;
    /* Not a league of teams, nor what the runtime opens for itself: its helper threads stay in one
     * region to the end, which would hide all serial time. */
    bool is_internal = !region || ((uintptr_t)region >= runtime_library.start &&
                                   (uintptr_t)region < runtime_library.end);
    bool is_region = !is_internal && !(flags & PARALLEL_LEAGUE);
    parallel->pointer = is_region ? ov_team_open(region, runtime_address) : NULL;
}

static void on_parallel_end(ToolData *parallel, ToolData *task, int flags, const void *address)
{
    (void)task, (void)flags, (void)address;
    ov_team_close(parallel->pointer);
}

static void on_implicit_task(int scope, ToolData *parallel, ToolData *task, unsigned threads,
                             unsigned thread, int flags)
{
    (void)task;
    if (scope == SCOPE_BEGIN && !(flags & TASK_INITIAL)) {
        ov_team_enter(parallel->pointer, OV_VIA_OMPT, thread, threads);
    }
}

static void on_sync_region(int sync, int scope, ToolData *parallel, ToolData *task,
                           const void *return_address)
{
    (void)task;
    if (sync > SYNC_BARRIER_IMPLEMENTATION && sync != SYNC_BARRIER_WORKSHARE &&
        sync != SYNC_BARRIER_PARALLEL) {
        return;
    }
    if (scope == SCOPE_BEGIN) {
        ov_thread_arrive(OV_VIA_OMPT);
    } else if (parallel && sync != SYNC_BARRIER_PARALLEL) {
        /* Not the closing barrier, whose end reaches a worker only when the next region starts. */
        OvSiteKind kind = sync == SYNC_BARRIER_EXPLICIT ? OV_SITE_EXPLICIT
                          : sync == SYNC_BARRIER_IMPLEMENTATION || sync == SYNC_BARRIER
                              ? OV_SITE_RUNTIME
                              : OV_SITE_WORKSHARE;
        ov_thread_pass(OV_VIA_OMPT, return_address, kind);
    }
}

static void on_task_create(ToolData *parent, const void *frame, ToolData *task, int flags,
                           int has_dependences, const void *return_address)
{
    (void)parent, (void)frame, (void)has_dependences, (void)return_address;
    if (flags & TASK_EXPLICIT) {
        task->value = TASK_EXPLICIT;
        ov_thread_note_task(OV_VIA_OMPT);
    }
}

static void on_task_schedule(ToolData *prior, int status, ToolData *next)
{
    (void)prior, (void)status;
    if (next && next->value == TASK_EXPLICIT) {
        ov_thread_begin_task(OV_VIA_OMPT);
    } else if (next) {
        ov_thread_end_task(OV_VIA_OMPT);
    }
}

static int initialize(Lookup *lookup, int device, ToolData *data)
{
    (void)device, (void)data;
    runtime_address = (const void *)lookup;
    OvLoaded loaded;
    if (ov_loaded_at(runtime_address, &loaded) && loaded.name[0]) {
        runtime_library = loaded;
    }
    SetCallback *set_callback = (SetCallback *)lookup("ompt_set_callback");
    set_callback(EVENT_PARALLEL_BEGIN, (Function *)on_parallel_begin);
    set_callback(EVENT_PARALLEL_END, (Function *)on_parallel_end);
    set_callback(EVENT_IMPLICIT_TASK, (Function *)on_implicit_task);
    set_callback(EVENT_SYNC_REGION, (Function *)on_sync_region);
    set_callback(EVENT_TASK_CREATE, (Function *)on_task_create);
    set_callback(EVENT_TASK_SCHEDULE, (Function *)on_task_schedule);
    return 1;
}

static void finalize(ToolData *data)
{
    (void)data; /* required, but the journal is always up to date */
}

OV_EXPORT Tool *ompt_start_tool(unsigned version, const char *runtime);

Tool *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static Tool tool = {initialize, finalize, {0}};
    return &tool;
}
