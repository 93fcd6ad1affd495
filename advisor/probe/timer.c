/* Samples the process that it is preloaded into, where perf_event is denied. Each thread has a
 * timer on its own CPU clock, whose handler writes a record of probe/samples.h. */
#include "probe/common.h"
#include "probe/samples.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    /* Ignored by default, so a program that resets its handlers survives; and gprof keeps its
     * SIGPROF. */
    TICK_SIGNAL = SIGURG,
    KNOWN_RANGES = 16,
    LINE_BYTES = 1024,
    NS_PER_S = 1000000000,
};

typedef struct {
    uint64_t start, end;
} Range;

typedef struct {
    timer_t timer;
    bool ticking;
    unsigned unloads_seen;
    unsigned announced;
    Range known[KNOWN_RANGES]; /* the mappings that this thread announced last */
} Thread;

typedef struct {
    void *(*routine)(void *);
    void *argument;
} Start;

static OV_THREAD_LOCAL Thread self;
static char fifo_path[PATH_MAX];
static long period_ns;
static atomic_uint unloads;
static pthread_key_t ending_key;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static OvWireOrigin origin(void)
{
    return (OvWireOrigin){.pid = getpid(),
                          .tid = syscall(SYS_gettid),
                          .time_ns = ov_monotonic_ns(),
                          .cpu = sched_getcpu()};
}

/* Opens the FIFO each time: the program may close a descriptor that we kept and reuse its number.
 * Plain system calls, since libc's wrappers would act on a pending pthread_cancel. */
static bool emit(uint32_t type, uint16_t misc, const void *body, size_t size)
{
    char record[LINE_BYTES + 128];
    struct perf_event_header header = {type, misc, sizeof header + size};
    memcpy(record + sizeof header, body, size);
    if (type != PERF_RECORD_SAMPLE) {
        OvWireTrailer trailer = {origin(), 0};
        memcpy(record + header.size, &trailer, sizeof trailer);
        header.size += sizeof trailer;
    }
    memcpy(record, &header, sizeof header);
    /* Also for reading: then a write never raises SIGPIPE. */
    long fd = syscall(SYS_openat, AT_FDCWD, fifo_path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    bool written = syscall(SYS_write, fd, record, (size_t)header.size) == header.size;
    syscall(SYS_close, fd);
    return written;
}

static void emit_task(uint32_t type, pid_t parent_pid)
{
    OvWireOrigin from = origin();
    OvWireTask task = {from.pid, parent_pid, from.tid, parent_pid, from.time_ns};
    emit(type, 0, &task, sizeof task);
}

static uint64_t parse_hex(const char *digit)
{
    uint64_t value = 0;
    for (; (*digit >= '0' && *digit <= '9') || (*digit >= 'a' && *digit <= 'f'); digit++) {
        value = value * 16 + (*digit <= '9' ? *digit - '0' : *digit - 'a' + 10);
    }
    return value;
}

static const char *skip_fields(const char *text, int count)
{
    for (int i = 0; i < count; i++) {
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return text;
}

/* `line` is "start-end permissions offset device inode path". True if it holds `address`. */
static bool announce_line(const char *line, uint64_t address)
{
    Range range = {parse_hex(line), parse_hex(strchrnul(line, '-') + 1)};
    if (address < range.start || address >= range.end) {
        return false;
    }
    struct {
        OvWireMap map;
        char path[LINE_BYTES];
    } body = {{getpid(), 0, range.start, range.end - range.start, parse_hex(skip_fields(line, 2))},
              ""};
    const char *path = skip_fields(line, 5);
    memcpy(body.path, path, strlen(path) + 1);
    if (emit(PERF_RECORD_MMAP, 0, &body, sizeof body.map + (strlen(path) / 8 + 1) * 8)) {
        self.known[self.announced++ % KNOWN_RANGES] = range;
    }
    return true;
}

static void announce_mapping(uint64_t address)
{
    long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return;
    }
    char block[LINE_BYTES];
    char line[LINE_BYTES] = "";
    size_t length = 0;
    bool found = false;
    for (long size; !found && (size = syscall(SYS_read, fd, block, sizeof block)) > 0;) {
        for (long i = 0; i < size && !found; i++) {
            if (block[i] == '\n') {
                line[length] = '\0';
                length = 0;
                found = announce_line(line, address);
            } else if (length < sizeof line - 1) {
                line[length++] = block[i];
            }
        }
    }
    syscall(SYS_close, fd);
}

static bool is_announced(uint64_t address)
{
    if (self.unloads_seen != unloads) {
        self.unloads_seen = unloads;
        self.announced = 0;
    }
    for (unsigned i = 0; i < self.announced && i < KNOWN_RANGES; i++) {
        if (address >= self.known[i].start && address < self.known[i].end) {
            return true;
        }
    }
    return false;
}

static uint64_t interrupted_address(const ucontext_t *context)
{
#if defined(__x86_64__)
    return context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
#error "only x86-64 and aarch64 are supported"
#endif
}

static void on_tick(int signal, siginfo_t *info, void *context)
{
    if (signal != TICK_SIGNAL || info->si_code != SI_TIMER) {
        return;
    }
    int program_errno = errno;
    uint64_t address = interrupted_address(context);
    if (!is_announced(address)) {
        announce_mapping(address);
    }
    /* The kernel looks at CPU timers once a scheduler tick, and counts the periods it missed. */
    OvWireSample sample = {0, address, origin(), (uint64_t)period_ns * (1 + info->si_overrun)};
    emit(PERF_RECORD_SAMPLE, 0, &sample, sizeof sample);
    errno = program_errno;
}

static void start_ticking(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    self.ticking = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &self.timer) == 0;
    if (self.ticking) {
        sigset_t tick;
        sigemptyset(&tick);
        sigaddset(&tick, TICK_SIGNAL);
        pthread_sigmask(SIG_UNBLOCK, &tick, NULL);
        struct timespec period = {period_ns / NS_PER_S, period_ns % NS_PER_S};
        timer_settime(self.timer, 0, &(struct itimerspec){period, period}, NULL);
        pthread_setspecific(ending_key, &self);
    }
}

static void stop_ticking(void *thread_data)
{
    Thread *thread = thread_data;
    if (thread->ticking) {
        int program_errno = errno;
        thread->ticking = false;
        timer_delete(thread->timer);
        emit_task(PERF_RECORD_EXIT, 0);
        errno = program_errno;
    }
}

static void start_in_child(void)
{
    int program_errno = errno;
    self.announced = 0;
    emit_task(PERF_RECORD_FORK, getppid());
    start_ticking();
    errno = program_errno;
}

static void start_process(void)
{
    const char *fifo = getenv(OV_TIMER_FIFO);
    const char *period = getenv(OV_TIMER_PERIOD_NS);
    if (!fifo || !period || pthread_key_create(&ending_key, stop_ticking) != 0) {
        return;
    }
    int program_errno = errno;
    snprintf(fifo_path, sizeof fifo_path, "%s", fifo);
    period_ns = strtol(period, NULL, 10);
    const uint32_t unnamed[4] = {getpid(), getpid()};
    emit(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, unnamed, sizeof unnamed);
    announce_mapping(getauxval(AT_ENTRY));
    struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(TICK_SIGNAL, &action, NULL);
    pthread_atfork(NULL, NULL, start_in_child);
    start_ticking();
    errno = program_errno;
}

__attribute__((constructor)) static void on_load(void)
{
    pthread_once(&once, start_process);
}

__attribute__((destructor)) static void on_unload(void)
{
    stop_ticking(&self);
}

static void *run_thread(void *data)
{
    Start start = *(Start *)data;
    free(data);
    emit_task(PERF_RECORD_FORK, getpid());
    start_ticking();
    errno = 0;
    return start.routine(start.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
OV_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    /* Another library's constructor may start threads before ours has run. */
    on_load();
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    Start *start = period_ns > 0 ? malloc(sizeof *start) : NULL;
    if (!start) {
        return create(thread, attributes, routine, argument);
    }
    *start = (Start){routine, argument};
    int failure = create(thread, attributes, run_thread, start);
    if (failure) {
        free(start);
    }
    return failure;
}

/* The next library may be loaded at the same address. */
OV_EXPORT int dlclose(void *handle)
{
    __typeof__(dlclose) *unload = dlsym(RTLD_NEXT, "dlclose");
    int result = unload(handle);
    unloads++;
    return result;
}
