#include "profile/sampling/perf_rings.h"

#include "probe/samples.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Half of what the kernel lets a user lock for each CPU, so that two profiles fit. */
    LARGEST_RING_BYTES = 256 * 1024,
    SMALLEST_RING_BYTES = 16 * 1024,
};

/* Below this share of the run on the hardware, a total would be a guess. */
static const double LEAST_COUNTED_SHARE = 0.1;

typedef struct {
    int cpu;
    int fd;
    struct perf_event_mmap_page *page;
} Ring;

typedef struct {
    guint counter;
    int fd;
} CounterFile;

struct OvPerfRings {
    GArray *rings;
    size_t ring_bytes;
    GArray *counter_files;
    GByteArray *bytes;
};

typedef struct {
    uint64_t count, running_ns;
} Reading;

static size_t page_bytes(void)
{
    return sysconf(_SC_PAGESIZE);
}

/* The kernel is left out even for root, so that a profile means the same for every user. */
static struct perf_event_attr sampled_event(uint32_t type, uint64_t config, uint64_t period)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = type,
                                    .config = config,
                                    .sample_period = period,
                                    .sample_type = OV_SAMPLE_TYPE,
                                    .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
                                    .sample_id_all = 1,
                                    .disabled = 1,
                                    .enable_on_exec = 1,
                                    .inherit = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .use_clockid = 1,
                                    .clockid = CLOCK_MONOTONIC};
}

static int open_event(struct perf_event_attr *attributes, pid_t pid, int cpu)
{
    return (int)syscall(SYS_perf_event_open, attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static void close_rings(OvPerfRings *rings)
{
    for (guint i = 0; i < rings->rings->len; i++) {
        const Ring *ring = &g_array_index(rings->rings, Ring, i);
        munmap(ring->page, page_bytes() + rings->ring_bytes);
        close(ring->fd);
    }
    g_array_set_size(rings->rings, 0);
}

static bool fail_to_open(GError **error)
{
    if (errno == EACCES || errno == EPERM) {
        return ov_fail(error, OV_ERROR_SYSTEM,
                       "perf_event is denied; an administrator can set kernel.perf_event_paranoid "
                       "to 2 or less, or let a container call perf_event_open");
    }
    return ov_fail_errno(error, "perf_event needs Linux 4.17 or newer, built with it");
}

/* Every CPU, not just ours: a launcher such as mpirun sets affinities of its own. */
static bool open_rings(OvPerfRings *rings, pid_t pid, bool *too_large, GError **error)
{
    struct perf_event_attr clock =
        sampled_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, OV_SAMPLE_PERIOD_NS);
    clock.mmap = clock.comm = clock.comm_exec = clock.task = clock.context_switch = 1;
    clock.watermark = 1;
    clock.wakeup_watermark = rings->ring_bytes / 4;
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    for (int cpu = 0; cpu < cpus; cpu++) {
        Ring ring = {cpu, open_event(&clock, pid, cpu), NULL};
        if (ring.fd < 0) {
            return fail_to_open(error);
        }
        ring.page = mmap(NULL, page_bytes() + rings->ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                         ring.fd, 0);
        if (ring.page == MAP_FAILED) {
            close(ring.fd);
            *too_large = true;
            return false;
        }
        g_array_append_val(rings->rings, ring);
    }
    return true;
}

static bool open_largest_rings(OvPerfRings *rings, pid_t pid, GError **error)
{
    for (size_t bytes = LARGEST_RING_BYTES; bytes >= MAX(SMALLEST_RING_BYTES, page_bytes());
         bytes /= 2) {
        close_rings(rings);
        rings->ring_bytes = bytes;
        bool too_large = false;
        bool opened = open_rings(rings, pid, &too_large, error);
        if (!too_large) {
            return opened;
        }
    }
    return ov_fail(error, OV_ERROR_SYSTEM,
                   "perf_event has no locked memory left for its buffers; raise `ulimit -l`, or "
                   "end other profilers");
}

static void drop_unopened(OvCounterPlan *plan, OvMetric metric)
{
    g_autofree char *reason =
        errno == ENOENT || errno == EOPNOTSUPP || errno == ENODEV
            ? g_strdup("the kernel offers no such hardware counters, as in most virtual machines; "
                       "use bare metal or a virtual PMU")
            : g_strdup_printf("a hardware counter cannot be opened (%s); check `ulimit -n`, and "
                              "that no other profiler runs",
                              g_strerror(errno));
    ov_counter_plan_drop(plan, metric, reason);
}

static void open_counter(OvPerfRings *rings, pid_t pid, OvCounterPlan *plan, guint index,
                         OvTally *tally)
{
    const OvCounter *counter = &g_array_index(plan->counters, OvCounter, index);
    struct perf_event_attr attributes =
        sampled_event(counter->type, counter->config, counter->period);
    for (guint i = 0; i < rings->rings->len && !plan->unavailable[counter->metric]; i++) {
        const Ring *ring = &g_array_index(rings->rings, Ring, i);
        CounterFile file = {index, open_event(&attributes, pid, ring->cpu)};
        uint64_t stream = 0;
        if (file.fd >= 0) {
            g_array_append_val(rings->counter_files, file);
        }
        if (file.fd >= 0 && ioctl(file.fd, PERF_EVENT_IOC_ID, &stream) == 0 &&
            ioctl(file.fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0) {
            ov_tally_name_counter(tally, stream, index);
        } else {
            drop_unopened(plan, counter->metric);
        }
    }
}

OvPerfRings *ov_perf_rings_open(pid_t pid, OvCounterPlan *plan, OvTally *tally, GError **error)
{
    g_autoptr(OvPerfRings) rings = g_new0(OvPerfRings, 1);
    rings->rings = g_array_new(FALSE, FALSE, sizeof(Ring));
    rings->counter_files = g_array_new(FALSE, FALSE, sizeof(CounterFile));
    rings->bytes = g_byte_array_new();

    /* 192 CPUs times 9 events pass the usual 1024 files; later children must not inherit more. */
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    bool opened = open_largest_rings(rings, pid, error);
    for (guint i = 0; opened && i < plan->counters->len; i++) {
        open_counter(rings, pid, plan, i, tally);
    }
    setrlimit(RLIMIT_NOFILE, &files);
    return opened ? g_steal_pointer(&rings) : NULL;
}

void ov_perf_rings_free(OvPerfRings *rings)
{
    if (!rings) {
        return;
    }
    for (guint i = 0; i < rings->counter_files->len; i++) {
        close(g_array_index(rings->counter_files, CounterFile, i).fd);
    }
    close_rings(rings);
    g_array_unref(rings->rings);
    g_array_unref(rings->counter_files);
    g_byte_array_unref(rings->bytes);
    g_free(rings);
}

void ov_perf_rings_watch(const OvPerfRings *rings, GArray *watched)
{
    for (guint i = 0; i < rings->rings->len; i++) {
        struct pollfd ring = {g_array_index(rings->rings, Ring, i).fd, POLLIN, 0};
        g_array_append_val(watched, ring);
    }
}

void ov_perf_rings_drain(OvPerfRings *rings, OvEventQueue *queue)
{
    for (guint i = 0; i < rings->rings->len; i++) {
        struct perf_event_mmap_page *page = g_array_index(rings->rings, Ring, i).page;
        const uint8_t *data = (const uint8_t *)page + page->data_offset;
        uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
        size_t start = page->data_tail % rings->ring_bytes;
        size_t size = head - page->data_tail;
        size_t before_wrap = MIN(size, rings->ring_bytes - start);
        g_byte_array_set_size(rings->bytes, 0);
        g_byte_array_append(rings->bytes, data + start, before_wrap);
        g_byte_array_append(rings->bytes, data, size - before_wrap);
        __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
        ov_event_queue_feed(queue, rings->bytes);
    }
}

static void add_reading(Reading *sum, int fd)
{
    Reading reading;
    if (read(fd, &reading, sizeof reading) == sizeof reading) {
        sum->count += reading.count;
        sum->running_ns += reading.running_ns;
    }
}

void ov_perf_rings_read_totals(const OvPerfRings *rings, OvCounterPlan *plan)
{
    /* Counters take turns on the hardware, and the clock never does: it gives the scale. */
    Reading clock = {0};
    for (guint i = 0; i < rings->rings->len; i++) {
        add_reading(&clock, g_array_index(rings->rings, Ring, i).fd);
    }
    g_autofree Reading *sums = g_new0(Reading, plan->counters->len);
    for (guint i = 0; i < rings->counter_files->len; i++) {
        const CounterFile *file = &g_array_index(rings->counter_files, CounterFile, i);
        add_reading(&sums[file->counter], file->fd);
    }
    for (guint i = 0; i < plan->counters->len; i++) {
        OvCounter *counter = &g_array_index(plan->counters, OvCounter, i);
        if (sums[i].running_ns > LEAST_COUNTED_SHARE * clock.running_ns) {
            counter->total = (double)sums[i].count * clock.running_ns / sums[i].running_ns;
        } else {
            ov_counter_plan_drop(plan, counter->metric,
                                 "the hardware counters were busy; end other profilers");
        }
    }
}
