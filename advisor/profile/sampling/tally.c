#include "profile/sampling/tally.h"

#include <sched.h>
#include <sys/stat.h>

enum {
    MOST_CPUS = 8192, /* the kernel's own limit */
};

typedef struct {
    uint64_t start, end, file_offset;
    const OvImage *image;
} Mapping;

/* Counted references: from its threads, and from the table of processes. */
struct OvAddressSpace {
    GArray *mappings; /* Mapping; a later one hides an earlier one */
    bool expects_program;
    guint live_threads;
    uint64_t last_seen_ns;
};

static void space_clear(void *space)
{
    g_array_unref(((OvAddressSpace *)space)->mappings);
}

static void space_release(void *space)
{
    g_rc_box_release_full(space, space_clear);
}

static void image_free(void *image)
{
    g_free(((OvImage *)image)->path);
    g_free(((OvImage *)image)->version);
    g_free(image);
}

static void thread_free(void *data)
{
    OvThread *thread = data;
    space_release(thread->space);
    g_array_unref(thread->pu_seconds);
    g_clear_pointer(&thread->allowed, g_array_unref);
    g_free(thread);
}

static guint site_hash(const void *key)
{
    const OvSampledSite *site = key;
    return (site->file_offset * 31 + g_direct_hash(site->image)) * 8191 + site->owner;
}

static gboolean site_equal(const void *a, const void *b)
{
    const OvSampledSite *first = a;
    const OvSampledSite *second = b;
    return first->image == second->image && first->file_offset == second->file_offset &&
           first->owner == second->owner;
}

OvTally *ov_tally_new(void)
{
    OvTally *tally = g_new0(OvTally, 1);
    tally->threads = g_ptr_array_new_with_free_func(thread_free);
    tally->time_sites = g_hash_table_new_full(site_hash, site_equal, g_free, NULL);
    tally->counter_sites = g_hash_table_new_full(site_hash, site_equal, g_free, NULL);
    tally->counter_of = g_hash_table_new(NULL, NULL);
    tally->images = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, image_free);
    tally->thread_of = g_hash_table_new(NULL, NULL);
    tally->space_of = g_hash_table_new_full(NULL, NULL, NULL, space_release);
    return tally;
}

void ov_tally_free(OvTally *tally)
{
    if (tally) {
        g_ptr_array_unref(tally->threads);
        g_hash_table_unref(tally->time_sites);
        g_hash_table_unref(tally->counter_sites);
        g_hash_table_unref(tally->counter_of);
        g_hash_table_unref(tally->images);
        g_hash_table_unref(tally->thread_of);
        g_hash_table_unref(tally->space_of);
        g_free(tally);
    }
}

void ov_tally_name_counter(OvTally *tally, uint64_t stream, guint counter)
{
    g_hash_table_insert(tally->counter_of, GSIZE_TO_POINTER(stream), GUINT_TO_POINTER(counter + 1));
}

static char *version_of(const char *path)
{
    struct stat status;
    if (path[0] != '/' || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return NULL;
    }
    return g_strdup_printf("%lu %ld %ld.%ld", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec);
}

bool ov_image_is_unchanged(const OvImage *image)
{
    g_autofree char *version = version_of(image->path);
    return version && g_strcmp0(version, image->version) == 0;
}

static OvImage *image_at(OvTally *tally, const char *path)
{
    if (path[0] == '\0' || g_str_equal(path, "//anon")) {
        path = "[anonymous]";
    }
    OvImage *image = g_hash_table_lookup(tally->images, path);
    if (!image) {
        image = g_new0(OvImage, 1);
        image->path = g_strdup(path);
        image->version = version_of(path);
        g_hash_table_insert(tally->images, image->path, image);
    }
    return image;
}

static OvAddressSpace *start_process(OvTally *tally, uint32_t pid, uint32_t parent_pid)
{
    const OvAddressSpace *parent =
        g_hash_table_lookup(tally->space_of, GUINT_TO_POINTER(parent_pid));
    OvAddressSpace *space = g_rc_box_new0(OvAddressSpace);
    space->mappings =
        parent ? g_array_copy(parent->mappings) : g_array_new(FALSE, FALSE, sizeof(Mapping));
    g_hash_table_insert(tally->space_of, GUINT_TO_POINTER(pid), space);
    return space;
}

static OvThread *start_thread(OvTally *tally, const OvEvent *event)
{
    OvAddressSpace *space = g_hash_table_lookup(tally->space_of, GUINT_TO_POINTER(event->pid));
    if (!space || (event->kind == OV_EVENT_START && event->pid == event->tid)) {
        space = start_process(tally, event->pid, event->parent_pid);
    }
    space->live_threads++;
    OvThread *thread = g_new0(OvThread, 1);
    *thread = (OvThread){.index = tally->threads->len,
                         .pid = event->pid,
                         .tid = event->tid,
                         .parent_pid = event->parent_pid,
                         .rank = -1,
                         .pu_seconds = g_array_new(FALSE, TRUE, sizeof(double)),
                         .space = g_rc_box_acquire(space),
                         .start_ns = event->time_ns};
    g_ptr_array_add(tally->threads, thread);
    g_hash_table_insert(tally->thread_of, GUINT_TO_POINTER(event->tid), thread);
    return thread;
}

static void end_thread(OvTally *tally, OvThread *thread, uint64_t time_ns)
{
    thread->end_ns = time_ns;
    g_hash_table_remove(tally->thread_of, GUINT_TO_POINTER(thread->tid));
    if (--thread->space->live_threads == 0) {
        g_array_unref(thread->space->mappings);
        thread->space->mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    }
}

static void add_mapping(OvTally *tally, OvAddressSpace *space, const OvEvent *event)
{
    OvImage *image = image_at(tally, event->path);
    /* The kernel maps the program before its interpreter. */
    image->is_program |= space->expects_program;
    space->expects_program = false;
    Mapping added = {event->address, event->address + event->amount, event->file_offset, image};
    for (guint i = space->mappings->len; i-- > 0;) {
        const Mapping *old = &g_array_index(space->mappings, Mapping, i);
        if (old->start >= added.start && old->end <= added.end) {
            g_array_remove_index(space->mappings, i);
        }
    }
    g_array_append_val(space->mappings, added);
}

static OvSampledSite locate(OvTally *tally, const OvAddressSpace *space, uint64_t address)
{
    for (guint i = space->mappings->len; i-- > 0;) {
        const Mapping *mapping = &g_array_index(space->mappings, Mapping, i);
        if (address >= mapping->start && address < mapping->end) {
            bool in_file = mapping->image->path[0] == '/';
            return (OvSampledSite){
                .image = mapping->image,
                .file_offset = in_file ? address - mapping->start + mapping->file_offset : 0};
        }
    }
    return (OvSampledSite){.image = image_at(tally, "[unknown]")};
}

static void add_at(GHashTable *sites, OvSampledSite key, guint owner, double amount)
{
    key.owner = owner;
    OvSampledSite *site = g_hash_table_lookup(sites, &key);
    if (!site) {
        site = g_memdup2(&key, sizeof key);
        g_hash_table_add(sites, site);
    }
    site->amount += amount;
}

static void add_sample(OvTally *tally, OvThread *thread, const OvEvent *event)
{
    OvSampledSite site = locate(tally, thread->space, event->address);
    guint counter =
        GPOINTER_TO_UINT(g_hash_table_lookup(tally->counter_of, GSIZE_TO_POINTER(event->stream)));
    if (counter) {
        add_at(tally->counter_sites, site, counter - 1, event->amount);
        return;
    }
    double seconds = event->amount * 1e-9;
    add_at(tally->time_sites, site, thread->index, seconds);
    tally->samples++;
    tally->seconds += seconds;
    thread->samples++;
    thread->seconds += seconds;
    thread->sampled_lately = true;
    thread->left_cpu_ns = 0; /* in case its return was lost */
    if (event->cpu < MOST_CPUS) {
        g_array_set_size(thread->pu_seconds, MAX(thread->pu_seconds->len, event->cpu + 1));
        g_array_index(thread->pu_seconds, double, event->cpu) += seconds;
    }
}

static void resume(OvThread *thread, uint64_t time_ns)
{
    if (thread->left_cpu_ns && time_ns > thread->left_cpu_ns) {
        double away_s = (time_ns - thread->left_cpu_ns) * 1e-9;
        *(thread->was_preempted ? &thread->preempted_s : &thread->blocked_s) += away_s;
    }
    thread->left_cpu_ns = 0;
}

void ov_tally_add(OvTally *tally, const OvEvent *event)
{
    if (event->kind == OV_EVENT_LOST) {
        tally->lost_records += event->amount;
        return;
    }
    OvThread *thread = g_hash_table_lookup(tally->thread_of, GUINT_TO_POINTER(event->tid));
    if (!thread || event->kind == OV_EVENT_START) {
        thread = start_thread(tally, event);
    }
    thread->space->last_seen_ns = MAX(thread->space->last_seen_ns, event->time_ns);
    switch (event->kind) {
    case OV_EVENT_SAMPLE:
        add_sample(tally, thread, event);
        break;
    case OV_EVENT_MAP:
        add_mapping(tally, thread->space, event);
        break;
    case OV_EVENT_EXEC:
        g_array_set_size(thread->space->mappings, 0);
        thread->space->expects_program = true;
        break;
    case OV_EVENT_END:
        end_thread(tally, thread, event->time_ns);
        break;
    case OV_EVENT_BLOCK:
    case OV_EVENT_PREEMPT:
        thread->left_cpu_ns = event->time_ns;
        thread->was_preempted = event->kind == OV_EVENT_PREEMPT;
        break;
    case OV_EVENT_RESUME:
        resume(thread, event->time_ns);
        break;
    default:
        break;
    }
}

static gboolean is_of_emptied_thread(void *site, G_GNUC_UNUSED void *value, void *tally)
{
    const OvThread *thread = ((OvTally *)tally)->threads->pdata[((OvSampledSite *)site)->owner];
    return thread->samples == 0;
}

void ov_tally_keep_ranks(OvTally *tally, GHashTable *rank_of)
{
    tally->samples = 0;
    tally->seconds = 0;
    for (guint i = 0; i < tally->threads->len; i++) {
        OvThread *thread = tally->threads->pdata[i];
        void *rank = NULL;
        if (g_hash_table_lookup_extended(rank_of, GUINT_TO_POINTER(thread->pid), NULL, &rank) ||
            g_hash_table_lookup_extended(rank_of, GUINT_TO_POINTER(thread->parent_pid), NULL,
                                         &rank)) {
            g_hash_table_insert(rank_of, GUINT_TO_POINTER(thread->pid), rank);
            thread->rank = GPOINTER_TO_INT(rank);
            tally->samples += thread->samples;
            tally->seconds += thread->seconds;
        } else {
            thread->samples = 0;
            thread->seconds = 0;
            g_array_set_size(thread->pu_seconds, 0);
        }
    }
    g_hash_table_foreach_remove(tally->time_sites, is_of_emptied_thread, tally);
}

static void read_affinity(OvThread *thread)
{
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
    if (sched_getaffinity((pid_t)thread->tid, sizeof mask, mask) != 0) {
        return;
    }
    g_clear_pointer(&thread->allowed, g_array_unref);
    thread->allowed = g_array_new(FALSE, FALSE, sizeof(long));
    guint count = CPU_COUNT_S(sizeof mask, mask);
    for (long pu = 0; thread->allowed->len < count; pu++) {
        if (CPU_ISSET_S(pu, sizeof mask, mask)) {
            g_array_append_val(thread->allowed, pu);
        }
    }
}

void ov_tally_read_affinities(OvTally *tally)
{
    GHashTableIter live;
    g_hash_table_iter_init(&live, tally->thread_of);
    for (OvThread *thread; g_hash_table_iter_next(&live, NULL, (void **)&thread);) {
        if (thread->sampled_lately) {
            thread->sampled_lately = false;
            read_affinity(thread);
        }
    }
}

double ov_thread_lifetime_s(const OvThread *thread)
{
    uint64_t end_ns = thread->end_ns ? thread->end_ns : thread->space->last_seen_ns;
    return end_ns > thread->start_ns ? (end_ns - thread->start_ns) * 1e-9 : 0;
}
