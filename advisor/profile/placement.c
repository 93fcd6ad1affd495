#include "profile/placement.h"

enum {
    MOST_THREADS = 512,
    MOST_THREADS_PER_PU = 3,
};

static const double LEAST_WORKING_SHARE = 0.05; /* of the busiest thread's time */
static const double MIGRATED_BELOW_SHARE = 0.95;
static const double SETTLED_SHARE = 0.75;
static const double LEAST_OVERLAP_SHARE = 0.1;

/* Cores that the topology lacks have negative numbers of their own. */
typedef struct {
    const OvThread *thread;
    OvThreadView *view;
    long core;
} Worker;

typedef struct {
    const OvTally *tally;
    GArray *places;      /* OvPlace */
    GHashTable *core_of; /* by PU */
    GArray *workers;
    GHashTable *shared_cores;
} Layout;

static double seconds_on(const OvThread *thread, long pu)
{
    return pu < thread->pu_seconds->len ? g_array_index(thread->pu_seconds, double, pu) : 0;
}

static long core_of(const Layout *layout, long pu)
{
    void *core = NULL;
    return g_hash_table_lookup_extended(layout->core_of, (void *)pu, NULL, &core) ? (long)core
                                                                                  : -2 - pu;
}

/* A program may widen its affinity beyond ours, to CPUs that the topology leaves out. */
static void list_places(Layout *layout, const OvTopology *topology)
{
    for (guint i = 0; i < topology->places->len; i++) {
        const OvPlace *place = &g_array_index(topology->places, OvPlace, i);
        g_array_append_vals(layout->places, place, 1);
        g_hash_table_insert(layout->core_of, (void *)place->pu, (void *)place->core);
    }
    for (guint i = 0; i < layout->tally->threads->len; i++) {
        const OvThread *thread = layout->tally->threads->pdata[i];
        for (long pu = 0; pu < thread->pu_seconds->len; pu++) {
            if (seconds_on(thread, pu) > 0 && !g_hash_table_contains(layout->core_of, (void *)pu)) {
                OvPlace place = {pu, core_of(layout, pu), OV_UNKNOWN, OV_UNKNOWN};
                g_array_append_val(layout->places, place);
                g_hash_table_insert(layout->core_of, (void *)pu, (void *)place.core);
            }
        }
    }
}

static OvBinding binding_of(const Layout *layout, const GArray *allowed)
{
    if (!allowed) {
        return OV_BINDING_UNKNOWN;
    }
    for (guint i = 1; i < allowed->len; i++) {
        if (core_of(layout, g_array_index(allowed, long, i)) !=
            core_of(layout, g_array_index(allowed, long, 0))) {
            return OV_BINDING_UNBOUND;
        }
    }
    return OV_BINDING_BOUND;
}

static long level_index(const OvPlace *place, OvLevel level)
{
    const long indexes[] = {0, place->package, place->numa_node, place->core, place->pu};
    return indexes[level];
}

/* How many places from the first one on belong to the same item of `level`. */
static guint run_length(const OvPlace *places, guint count, OvLevel level)
{
    guint length = 1;
    while (length < count && level_index(&places[length], level) == level_index(places, level)) {
        length++;
    }
    return length;
}

static void describe_worker(const Layout *layout, Worker *worker)
{
    const OvThread *thread = worker->thread;
    OvThreadView *view = worker->view;
    view->rank = MAX(thread->rank, OV_UNKNOWN);
    view->pid = thread->pid;
    view->tid = thread->tid;
    view->seconds = thread->seconds;
    view->coverage = 100 * thread->seconds / layout->tally->seconds;
    view->blocked_seconds = thread->blocked_s;
    view->preempted_seconds = thread->preempted_s;
    view->binding = binding_of(layout, thread->allowed);
    view->cores = 0;
    view->core_share = 0;
    const OvPlace *places = (OvPlace *)layout->places->data;
    for (guint i = 0; i < layout->places->len;) {
        long core = places[i].core;
        double seconds = 0;
        for (; i < layout->places->len && places[i].core == core; i++) {
            seconds += seconds_on(thread, places[i].pu);
        }
        view->cores += seconds > 0;
        if (seconds / thread->seconds > view->core_share) {
            view->core_share = MIN(1, seconds / thread->seconds);
            worker->core = core;
        }
    }
    view->core = MAX(worker->core, OV_UNKNOWN);
    view->migrated = view->cores > 1 && view->core_share < MIGRATED_BELOW_SHARE;
}

static int busiest_first(const void *a, const void *b)
{
    double first = ((const Worker *)a)->thread->seconds;
    double second = ((const Worker *)b)->thread->seconds;
    return (first < second) - (first > second);
}

static int oldest_first(const void *a, const void *b)
{
    return (int)((const Worker *)a)->thread->index - (int)((const Worker *)b)->thread->index;
}

static void list_workers(Layout *layout, OvTopologyView *view)
{
    GArray *workers = layout->workers;
    for (guint i = 0; i < layout->tally->threads->len; i++) {
        Worker worker = {layout->tally->threads->pdata[i], NULL, OV_UNKNOWN};
        if (worker.thread->seconds > 0) {
            g_array_append_val(workers, worker);
        }
    }
    g_array_sort(workers, busiest_first);
    const Worker *sorted = (Worker *)workers->data;
    guint count = 0;
    while (count < MIN(workers->len, MOST_THREADS) &&
           sorted[count].thread->seconds >= LEAST_WORKING_SHARE * sorted->thread->seconds) {
        count++;
    }
    view->other_threads = workers->len - count;
    g_array_sort(g_array_set_size(workers, count), oldest_first);
    for (guint i = 0; i < count; i++) {
        Worker *worker = &g_array_index(workers, Worker, i);
        worker->view = ov_thread_view_new();
        worker->view->index = i;
        describe_worker(layout, worker);
        g_ptr_array_add(view->threads, worker->view);
    }
}

static double runnable_s(const OvThread *thread)
{
    /* Where waiting for a CPU cannot be told from sleeping, all of its life counts. */
    return ov_thread_lifetime_s(thread) - (isnan(thread->preempted_s) ? 0 : thread->blocked_s);
}

/* They did if the times when each wanted a CPU do not fit side by side into their two lives. */
static bool ran_at_once(const OvThread *a, const OvThread *b)
{
    double b_start_s = ((double)b->start_ns - (double)a->start_ns) * 1e-9;
    double span_s =
        MAX(ov_thread_lifetime_s(a), b_start_s + ov_thread_lifetime_s(b)) - MIN(0, b_start_s);
    double overlap_s = runnable_s(a) + runnable_s(b) - span_s;
    return overlap_s > LEAST_OVERLAP_SHARE * MIN(a->seconds, b->seconds);
}

/* Threads that swap cores may favour the same one and never meet, unless cores are too few. */
static void find_shared_cores(Layout *layout, long busy_cores)
{
    const Worker *workers = (Worker *)layout->workers->data;
    bool crowded = layout->workers->len > busy_cores;
    for (guint i = 0; i < layout->workers->len; i++) {
        for (guint j = 0; j < i; j++) {
            const Worker *a = &workers[i];
            const Worker *b = &workers[j];
            bool settled = MIN(a->view->core_share, b->view->core_share) >= SETTLED_SHARE;
            if (a->core == b->core && (settled || crowded) && ran_at_once(a->thread, b->thread)) {
                a->view->shares_core = b->view->shares_core = true;
                g_hash_table_add(layout->shared_cores, (void *)a->core);
            }
        }
    }
}

static double coverage_of(const Layout *layout, const OvPlace *places, guint count)
{
    double seconds = 0;
    for (guint i = 0; i < layout->tally->threads->len; i++) {
        for (guint j = 0; j < count; j++) {
            seconds += seconds_on(layout->tally->threads->pdata[i], places[j].pu);
        }
    }
    return seconds > 0 ? 100 * seconds / layout->tally->seconds : 0;
}

static long count_cores(const Layout *layout, const OvPlace *places, guint count, bool busy)
{
    long cores = 0;
    for (guint i = 0, length = 0; i < count; i += length) {
        length = run_length(places + i, count - i, OV_LEVEL_CORE);
        cores += (coverage_of(layout, places + i, length) > 0) == busy;
    }
    return cores;
}

static OvBranch *new_branch(OvLevel level, long index, double coverage)
{
    OvBranch *branch = ov_branch_new();
    branch->level = level;
    branch->index = MAX(index, OV_UNKNOWN);
    branch->coverage = coverage;
    return branch;
}

static int widest_first(const void *a, const void *b)
{
    double first = (*(OvBranch *const *)a)->coverage;
    double second = (*(OvBranch *const *)b)->coverage;
    return (first < second) - (first > second);
}

static void add_threads(const Layout *layout, OvBranch *pu)
{
    for (guint i = 0; i < layout->workers->len; i++) {
        double seconds = seconds_on(g_array_index(layout->workers, Worker, i).thread, pu->index);
        if (seconds > 0) {
            g_ptr_array_add(pu->children,
                            new_branch(OV_LEVEL_THREAD, i, 100 * seconds / layout->tally->seconds));
        }
    }
    g_ptr_array_sort(pu->children, widest_first);
    g_ptr_array_set_size(pu->children, MIN(pu->children->len, MOST_THREADS_PER_PU));
    double rest = pu->coverage;
    for (guint i = 0; i < pu->children->len; i++) {
        rest -= ((OvBranch *)pu->children->pdata[i])->coverage;
    }
    if (rest > 1e-9) {
        g_ptr_array_add(pu->children, new_branch(OV_LEVEL_THREAD, OV_UNKNOWN, rest));
    }
}

static OvBranch *grow(const Layout *layout, OvLevel level, const OvPlace *places, guint count)
{
    long index = level_index(places, level);
    OvBranch *branch = new_branch(level, index, coverage_of(layout, places, count));
    if (level == OV_LEVEL_PU) {
        add_threads(layout, branch);
        return branch;
    }
    if (level == OV_LEVEL_CORE) {
        branch->shared = g_hash_table_contains(layout->shared_cores, (void *)index);
    } else {
        branch->idle_cores = count_cores(layout, places, count, false);
    }
    for (guint i = 0, length = 0; i < count; i += length) {
        length = run_length(places + i, count - i, level + 1);
        if (coverage_of(layout, places + i, length) > 0) {
            g_ptr_array_add(branch->children, grow(layout, level + 1, places + i, length));
        }
    }
    return branch;
}

OvTopologyView *ov_placement_view(const OvTally *tally, const OvTopology *topology)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(OvPlace));
    g_autoptr(GHashTable) cores = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) workers = g_array_new(FALSE, FALSE, sizeof(Worker));
    g_autoptr(GHashTable) shared_cores = g_hash_table_new(NULL, NULL);
    Layout layout = {tally, places, cores, workers, shared_cores};
    OvTopologyView *view = ov_topology_view_new();
    list_places(&layout, topology);
    list_workers(&layout, view);
    find_shared_cores(&layout, count_cores(&layout, (OvPlace *)places->data, places->len, true));
    view->tree = grow(&layout, OV_LEVEL_NODE, (OvPlace *)places->data, places->len);
    view->shared_cores = g_hash_table_size(shared_cores);
    view->migrated_threads = view->unbound_threads = 0;
    for (guint i = 0; i < view->threads->len; i++) {
        const OvThreadView *thread = view->threads->pdata[i];
        view->migrated_threads += thread->migrated;
        view->unbound_threads += thread->binding == OV_BINDING_UNBOUND;
    }
    return view;
}
