#include "profile/regions/table.h"

#include "profile/regions/locator.h"

#include <inttypes.h>

/* What a load balance is made of, each summed over phases. */
typedef struct {
    double mean_s;
    double longest_s;
} Work;

/* A compiler may make several bodies and calls of one pragma, so rows are found by line. That takes
 * reading debug information, which is done once for each address. */
typedef struct {
    OvLocator *locator;
    GPtrArray *regions;
    GHashTable *rows;         /* a key for an address or a line, to its OvRegion or OvBarrier */
    GHashTable *work;         /* OvBarrier to Work */
    GHashTable *last_journal; /* OvRegion to the OvJournal that it was last seen in */
    GHashTable *at_offset;    /* a site's offset in the current journal to its OvBarrier */
} Table;

static OvRegion *region_for(Table *table, const OvCheckedSite *site)
{
    g_autofree char *by_address =
        g_strdup_printf("region address %" PRIx64 " %s", site->sums->region.address,
                        site->region_module ? site->region_module : "");
    OvRegion *region = g_hash_table_lookup(table->rows, by_address);
    if (region) {
        return region;
    }
    g_autoptr(OvRegion) located = ov_locate_region(table->locator, site);
    char *by_line = located->file
                        ? g_strdup_printf("region line %ld %s", located->line, located->file)
                        : g_strdup(by_address);
    region = g_hash_table_lookup(table->rows, by_line);
    if (!region) {
        region = g_steal_pointer(&located);
        region->calls = region->threads = region->processes = 0;
        region->seconds = region->work_seconds = region->wait_seconds = 0;
        g_ptr_array_add(table->regions, region);
    }
    g_hash_table_insert(table->rows, by_line, region);
    g_hash_table_insert(table->rows, g_steal_pointer(&by_address), region);
    return region;
}

static OvBarrier *barrier_for(Table *table, const OvCheckedSite *site, OvRegion *region)
{
    g_autofree char *by_address = g_strdup_printf(
        "barrier address %p %d %" PRIx64 " %s", (void *)region, site->sums->kind,
        site->sums->barrier.address, site->barrier_module ? site->barrier_module : "");
    OvBarrier *barrier = g_hash_table_lookup(table->rows, by_address);
    if (barrier) {
        return barrier;
    }
    const OvBarrier *previous =
        g_hash_table_lookup(table->at_offset, GSIZE_TO_POINTER(site->sums->previous));
    g_autoptr(OvBarrier) located = ov_locate_barrier(table->locator, site, region, previous);
    char *by_line = located->file ? g_strdup_printf("barrier line %p %d %ld %s", (void *)region,
                                                    located->kind, located->line, located->file)
                                  : g_strdup(by_address);
    barrier = g_hash_table_lookup(table->rows, by_line);
    if (!barrier) {
        barrier = g_steal_pointer(&located);
        barrier->calls = 0;
        barrier->work_seconds = barrier->wait_seconds = 0;
        g_ptr_array_add(region->barriers, barrier);
        g_hash_table_insert(table->work, barrier, g_new0(Work, 1));
    }
    g_hash_table_insert(table->rows, by_line, barrier);
    g_hash_table_insert(table->rows, g_steal_pointer(&by_address), barrier);
    return barrier;
}

static void add_thread_time(GPtrArray *per_thread, unsigned thread, double work_s, double wait_s)
{
    if (thread == per_thread->len) {
        OvThreadTime *added = ov_thread_time_new();
        *added = (OvThreadTime){.thread = thread};
        g_ptr_array_add(per_thread, added);
    }
    OvThreadTime *time = per_thread->pdata[thread];
    time->work_seconds += work_s;
    time->wait_seconds += wait_s;
}

static void add_to_rank(OvRegion *region, long rank, OvRegionRank part)
{
    guint place = 0;
    while (place < region->ranks->len &&
           ((OvRegionRank *)region->ranks->pdata[place])->rank < rank) {
        place++;
    }
    if (place == region->ranks->len ||
        ((OvRegionRank *)region->ranks->pdata[place])->rank != rank) {
        OvRegionRank *added = ov_region_rank_new();
        *added = (OvRegionRank){.rank = rank};
        g_ptr_array_insert(region->ranks, (int)place, added);
    }
    OvRegionRank *sum = region->ranks->pdata[place];
    sum->threads = MAX(sum->threads, part.threads);
    sum->seconds += part.seconds;
    sum->wait_seconds += part.wait_seconds;
    sum->longest_work_seconds += part.longest_work_seconds;
    sum->imbalance_seconds += part.imbalance_seconds;
    sum->load_balance = 1 - sum->imbalance_seconds / sum->longest_work_seconds;
}

static void add_site(Table *table, OvJournal *journal, const OvCheckedSite *site)
{
    const OvJournalSite *sums = site->sums;
    OvRegion *region = region_for(table, site);
    OvBarrier *barrier = barrier_for(table, site, region);
    g_hash_table_insert(table->at_offset, GSIZE_TO_POINTER(site->offset), barrier);
    region->processes += g_hash_table_lookup(table->last_journal, region) != journal;
    g_hash_table_insert(table->last_journal, region, journal);
    region->calls += sums->first_phases;
    region->threads = MAX(region->threads, (long)sums->threads);
    region->seconds += sums->elapsed_ns * 1e-9;
    region->has_tasks |= (sums->flags & OV_SITE_HAS_TASKS) != 0;
    region->has_nested |= (sums->flags & OV_SITE_HAS_NESTED) != 0;
    region->is_nested |= (sums->flags & OV_SITE_IS_NESTED) != 0;
    barrier->calls += sums->phases;
    double mean_s = 0;
    double waits_s = 0;
    for (unsigned i = 0; i < sums->threads; i++) {
        double work_s = sums->times[i].work_ns * 1e-9;
        double wait_s = sums->times[i].wait_ns * 1e-9;
        add_thread_time(region->per_thread, i, work_s, wait_s);
        add_thread_time(barrier->per_thread, i, work_s, wait_s);
        region->work_seconds += work_s;
        region->wait_seconds += wait_s;
        barrier->work_seconds += work_s;
        barrier->wait_seconds += wait_s;
        mean_s += work_s / sums->threads;
        waits_s += wait_s;
    }
    Work *work = g_hash_table_lookup(table->work, barrier);
    work->mean_s += mean_s;
    double longest_s = MAX(sums->longest_work_ns * 1e-9, mean_s); /* less, if killed mid-count */
    work->longest_s += longest_s;
    if (journal->header->rank >= 0) {
        add_to_rank(region, journal->header->rank,
                    (OvRegionRank){.threads = sums->threads,
                                   .seconds = sums->elapsed_ns * 1e-9,
                                   .wait_seconds = waits_s,
                                   .longest_work_seconds = longest_s,
                                   .imbalance_seconds = longest_s - mean_s});
    }
}

static int compare_barriers(const void *first, const void *second)
{
    const OvBarrier *a = *(OvBarrier *const *)first;
    const OvBarrier *b = *(OvBarrier *const *)second;
    int order = (a->kind == OV_BARRIER_CLOSING) - (b->kind == OV_BARRIER_CLOSING);
    order = order ? order : g_strcmp0(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static int compare_regions(const void *first, const void *second)
{
    const OvRegion *a = *(OvRegion *const *)first;
    const OvRegion *b = *(OvRegion *const *)second;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static double load_balance(const Work *work)
{
    return work->longest_s > 0 ? work->mean_s / work->longest_s : NAN;
}

static void derive_metrics(const Table *table, OvRegion *region)
{
    Work total = {0};
    for (guint i = 0; i < region->barriers->len; i++) {
        OvBarrier *barrier = region->barriers->pdata[i];
        const Work *work = g_hash_table_lookup(table->work, barrier);
        barrier->load_balance = load_balance(work);
        barrier->imbalance_seconds = work->longest_s - work->mean_s;
        total.mean_s += work->mean_s;
        total.longest_s += work->longest_s;
    }
    region->load_balance = load_balance(&total);
    region->imbalance_seconds = total.longest_s - total.mean_s;
    region->overhead_seconds = MAX(region->seconds - total.longest_s, 0);
    if (region->calls > 0) {
        region->seconds_per_call = region->seconds / region->calls;
        region->overhead_seconds_per_call = region->overhead_seconds / region->calls;
    }
    g_ptr_array_sort(region->barriers, compare_barriers);
}

void ov_regions_tabulate(const GPtrArray *journals, GPtrArray *regions)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) work = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) last_journal = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) at_offset = g_hash_table_new(NULL, NULL);
    Table table = {ov_locator_new(), found, rows, work, last_journal, at_offset};
    for (guint i = 0; i < journals->len; i++) {
        OvJournal *journal = journals->pdata[i];
        g_hash_table_remove_all(at_offset);
        for (guint j = 0; j < journal->sites->len; j++) {
            add_site(&table, journal, &g_array_index(journal->sites, OvCheckedSite, j));
        }
    }
    ov_locator_free(table.locator);
    for (guint i = 0; i < found->len; i++) {
        derive_metrics(&table, found->pdata[i]);
    }
    g_ptr_array_sort(found, compare_regions);
    g_ptr_array_extend(regions, found, NULL, NULL);
}
