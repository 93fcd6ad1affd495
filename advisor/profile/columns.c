#include "profile/columns.h"

/* About ten samples of a counter. With fewer, its figure would be noise, and often a false 0. */
static const double LEAST_COUNTED_S = 0.03;

struct OvColumns {
    const OvSampling *sampling;
    const OvProfile *profile;
    double *scales; /* by counter: from its sampled events to its metric */
};

typedef struct {
    long count;
    double sum, squares, largest;
} Spread;

OvColumns *ov_columns_new(const OvSampling *sampling, const OvProfile *profile)
{
    const GArray *counters = sampling->plan->counters;
    OvColumns *columns = g_new0(OvColumns, 1);
    *columns = (OvColumns){sampling, profile, g_new0(double, counters->len)};
    g_autofree double *sampled = g_new0(double, counters->len);
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, sampling->tally->counter_sites);
    for (const OvSampledSite *site; g_hash_table_iter_next(&sites, (void **)&site, NULL);) {
        sampled[site->owner] += site->amount;
    }
    for (guint i = 0; i < counters->len; i++) {
        const OvCounter *counter = &g_array_index(counters, OvCounter, i);
        columns->scales[i] = sampled[i] > 0 ? counter->weight * counter->total / sampled[i] : 0;
    }
    return columns;
}

void ov_columns_free(OvColumns *columns)
{
    if (columns) {
        g_free(columns->scales);
        g_free(columns);
    }
}

void ov_columns_fill_time(const OvColumns *columns, OvRow *row, double cpu_seconds)
{
    row->cpu_seconds = cpu_seconds;
    row->coverage = 100 * cpu_seconds / columns->profile->cpu_seconds;
    /* In a program that mostly sleeps, the share of the wall time would be more than it ran. */
    row->seconds = fmin(row->coverage / 100 * columns->profile->seconds, cpu_seconds);
}

static void spread_add(Spread *spread, double value)
{
    spread->count++;
    spread->sum += value;
    spread->squares += value * value;
    spread->largest = MAX(spread->largest, value);
}

static double deviation(const Spread *spread)
{
    if (spread->count == 0) {
        return NAN;
    }
    double mean = spread->sum / spread->count;
    return sqrt(MAX(0, spread->squares / spread->count - mean * mean));
}

static int threads_then_counters(const void *a, const void *b)
{
    const OvHit *first = a;
    const OvHit *second = b;
    return first->of_counter != second->of_counter
               ? first->of_counter - second->of_counter
               : (int)first->site->owner - (int)second->site->owner;
}

static void fill_counted(const OvColumns *columns, OvRow *row, const OvHit *hits, guint count)
{
    const OvCounterPlan *plan = columns->sampling->plan;
    double sums[OV_METRIC_COUNT];
    for (int metric = 0; metric < OV_METRIC_COUNT; metric++) {
        sums[metric] = plan->unavailable[metric] || row->cpu_seconds < LEAST_COUNTED_S ? NAN : 0;
    }
    for (guint i = 0; i < count; i++) {
        const OvSampledSite *site = hits[i].site;
        OvMetric metric = g_array_index(plan->counters, OvCounter, site->owner).metric;
        sums[metric] += site->amount * columns->scales[site->owner];
    }
    ov_row_set_flops(row, sums[OV_METRIC_FLOPS]);
    row->cache_misses = sums[OV_METRIC_CACHE_MISSES];
    row->ipc =
        sums[OV_METRIC_CYCLES] > 0 ? sums[OV_METRIC_INSTRUCTIONS] / sums[OV_METRIC_CYCLES] : NAN;
}

/* Returns the rank's new sum. */
static double add_to_rank(GHashTable *sums, long rank, double seconds)
{
    double *sum = g_hash_table_lookup(sums, GINT_TO_POINTER(rank));
    if (!sum) {
        sum = g_new0(double, 1);
        g_hash_table_insert(sums, GINT_TO_POINTER(rank), sum);
    }
    return *sum += seconds;
}

void ov_columns_fill(const OvColumns *columns, OvRow *row, GArray *hits)
{
    g_array_sort(hits, threads_then_counters);
    const OvHit *sorted = (OvHit *)hits->data;
    Spread seconds = {0};
    Spread coverage = {0};
    g_autoptr(GHashTable) of_rank = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    guint i = 0;
    while (i < hits->len && !sorted[i].of_counter) {
        const OvThread *thread = columns->sampling->tally->threads->pdata[sorted[i].site->owner];
        double here_s = 0;
        for (; i < hits->len && !sorted[i].of_counter && sorted[i].site->owner == thread->index;
             i++) {
            here_s += sorted[i].site->amount;
        }
        if (thread->rank >= 0) {
            row->max_rank_seconds =
                fmax(row->max_rank_seconds, add_to_rank(of_rank, thread->rank, here_s));
        }
        spread_add(&seconds, here_s);
        spread_add(&coverage, 100 * here_s / thread->seconds);
    }
    ov_columns_fill_time(columns, row, seconds.sum);
    row->threads = seconds.count;
    row->max_thread_seconds = seconds.largest;
    row->seconds_deviation = deviation(&seconds);
    row->coverage_deviation = deviation(&coverage);
    fill_counted(columns, row, i < hits->len ? sorted + i : NULL, hits->len - i);
}
