/* A preload that times the MPI calls in which a rank can wait. Samples cannot: one library spins,
 * the next yields or sleeps. It needs no mpi.h, and so suits every library: each argument of these
 * functions is an integer or a pointer, and is passed on as a machine word. */
#include "probe/common.h"
#include "probe/openmp/loaded.h"
#include "probe/rank.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* clang-format off */
#define CALLS(X) \
    X(Init) X(Init_thread) X(Finalize) \
    X(Send) X(Ssend) X(Bsend) X(Rsend) X(Recv) X(Mrecv) X(Sendrecv) X(Sendrecv_replace) \
    X(Isend) X(Issend) X(Irecv) X(Start) X(Startall) \
    X(Probe) X(Mprobe) X(Iprobe) X(Improbe) \
    X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) X(Testall) X(Testany) X(Testsome) \
    X(Barrier) X(Bcast) X(Reduce) X(Allreduce) X(Scan) X(Exscan) \
    X(Reduce_scatter) X(Reduce_scatter_block) \
    X(Gather) X(Gatherv) X(Allgather) X(Allgatherv) X(Scatter) X(Scatterv) \
    X(Alltoall) X(Alltoallv) X(Alltoallw) \
    X(Neighbor_allgather) X(Neighbor_allgatherv) \
    X(Neighbor_alltoall) X(Neighbor_alltoallv) X(Neighbor_alltoallw) \
    X(Comm_dup) X(Comm_create) X(Comm_split) X(Comm_split_type) X(Cart_create) X(Cart_sub) \
    X(Win_create) X(Win_allocate) X(Win_allocate_shared) X(Win_free) X(Win_fence) \
    X(Win_start) X(Win_complete) X(Win_wait) X(Win_lock) X(Win_unlock) X(Win_unlock_all) \
    X(Win_flush) X(Win_flush_all) X(Put) X(Get) X(Accumulate) \
    X(File_open) X(File_close) X(File_set_view) \
    X(File_read_all) X(File_write_all) X(File_read_at_all) X(File_write_at_all)

/* MPI_Sendrecv has twelve. The words beyond a function's own are read, and never used. */
#define PARAMETERS \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l
/* clang-format on */

typedef int Function(PARAMETERS);

#define ENUMERATE(name) CALL_##name,
enum {
    CALLS(ENUMERATE) CALL_COUNT
};

#define SPELL(name) "MPI_" #name,
static const char *const NAMES[] = {CALLS(SPELL)};

static struct {
    bool is_inside; /* some thread is being timed, and alone writes the rest */
    pid_t pid;
    uint64_t calls[CALL_COUNT];
    uint64_t ns[CALL_COUNT];
} timed;

/* RTLD_NEXT misses a library that came by dlopen, as in Python. */
static Function *find(const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    OvLoaded self;
    OvLoaded other;
    ov_loaded_at(&timed, &self);
    for (size_t i = 1; !found && ov_loaded_nth(i, &other); i++) {
        void *library =
            other.start == self.start ? NULL : dlopen(other.name, RTLD_LAZY | RTLD_NOLOAD);
        if (library) {
            found = dlsym(library, name);
            dlclose(library);
        }
    }
    return (Function *)found;
}

/* One call is timed at a time, so that nested and concurrent ones add up to wall time. */
static int forward(int call, const char *name, Function **known, PARAMETERS)
{
    Function *next = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (!next) {
        next = find(name);
        __atomic_store_n(known, next, __ATOMIC_RELAXED);
    }
    if (!next) {
        return -1; /* the program has no MPI, and asked only because it found our symbol */
    }
    if (__atomic_exchange_n(&timed.is_inside, true, __ATOMIC_ACQUIRE)) {
        return next(ARGUMENTS);
    }
    uint64_t start_ns = ov_monotonic_ns();
    int result = next(ARGUMENTS);
    timed.ns[call] += ov_monotonic_ns() - start_ns;
    timed.calls[call]++;
    timed.pid = timed.pid ? timed.pid : getpid();
    __atomic_store_n(&timed.is_inside, false, __ATOMIC_RELEASE);
    return result;
}

/* Fortran's bindings call the PMPI_ names. */
#define WRAP_AS(symbol, name)                                                                      \
    OV_EXPORT int symbol(PARAMETERS);                                                              \
    int symbol(PARAMETERS)                                                                         \
    {                                                                                              \
        static Function *next;                                                                     \
        return forward(CALL_##name, #symbol, &next, ARGUMENTS);                                    \
    }
#define WRAP(name) WRAP_AS(MPI_##name, name) WRAP_AS(PMPI_##name, name)
CALLS(WRAP)

__attribute__((destructor)) static void report(void)
{
    const char *directory = getenv(OV_MPI_CALLS_VARIABLE);
    const char *name = getenv(OV_RANK_NAME_VARIABLE);
    /* A forked child has its parent's figures. */
    if (!directory || !name || timed.pid != getpid()) {
        return;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    for (int call = 0; fd >= 0 && call < CALL_COUNT; call++) {
        if (timed.calls[call] > 0) {
            dprintf(fd, "%s %" PRIu64 " %" PRIu64 "\n", NAMES[call], timed.calls[call],
                    timed.ns[call]);
        }
    }
    if (fd >= 0) {
        close(fd);
    }
}
