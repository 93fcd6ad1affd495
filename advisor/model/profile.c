#include "model/profile.h"

const char *const ov_category_names[] = {"others",  "exe", "mpi",    "omp",    "math", "system",
                                         "pthread", "io",  "string", "memory", NULL};

/* In the order of OvCategory. */
static const OvField CATEGORIES_FIELDS[] = {
    OV_FIELD(OvCategories, others, REAL),  OV_FIELD(OvCategories, exe, REAL),
    OV_FIELD(OvCategories, mpi, REAL),     OV_FIELD(OvCategories, omp, REAL),
    OV_FIELD(OvCategories, math, REAL),    OV_FIELD(OvCategories, system, REAL),
    OV_FIELD(OvCategories, pthread, REAL), OV_FIELD(OvCategories, io, REAL),
    OV_FIELD(OvCategories, string, REAL),  OV_FIELD(OvCategories, memory, REAL),
};
OV_DEFINE_RECORD(OvCategories, ov_categories, CATEGORIES_FIELDS)

double *ov_categories_member(OvCategories *categories, OvCategory category)
{
    return &OV_MEMBER(double, categories, &CATEGORIES_FIELDS[category]);
}

static const OvField ROW_FIELDS[] = {
    OV_FIELD(OvRow, name, TEXT),
    OV_FIELD(OvRow, module, TEXT),
    OV_FIELD(OvRow, file, TEXT),
    OV_FIELD(OvRow, line, COUNT),
    OV_CHOICE(OvRow, category, ov_category_names),
    OV_FIELD(OvRow, coverage, REAL),
    OV_FIELD(OvRow, seconds, REAL),
    OV_FIELD(OvRow, cpu_seconds, REAL),
    OV_FIELD(OvRow, max_thread_seconds, REAL),
    OV_FIELD(OvRow, max_rank_seconds, REAL),
    OV_FIELD(OvRow, threads, COUNT),
    OV_FIELD(OvRow, coverage_deviation, REAL),
    OV_FIELD(OvRow, seconds_deviation, REAL),
    OV_FIELD(OvRow, flops, REAL),
    OV_FIELD(OvRow, gflops, REAL),
    OV_FIELD(OvRow, ipc, REAL),
    OV_FIELD(OvRow, cache_misses, REAL),
    OV_FIELD(OvRow, compile_options, TEXT),
    OV_FIELD(OvRow, id, COUNT),
    OV_FIELD(OvRow, parent, COUNT),
    OV_FIELD(OvRow, function, TEXT),
    OV_FIELD(OvRow, function_id, COUNT),
    OV_FIELD(OvRow, end_line, COUNT),
    OV_FIELD(OvRow, address, COUNT),
    OV_FIELD(OvRow, inclusive_coverage, REAL),
    OV_FIELD(OvRow, vector_ratio, REAL),
    OV_FIELD(OvRow, vector_use, REAL),
};
OV_DEFINE_RECORD(OvRow, ov_row, ROW_FIELDS)

void ov_row_set_flops(OvRow *row, double flops)
{
    row->flops = flops;
    /* Serial code beside spinning workers has a small share of all threads' time, but took its own
     * thread's. */
    double seconds = row->threads == 1 ? fmax(row->seconds, row->max_thread_seconds) : row->seconds;
    row->gflops = seconds > 0 ? flops / seconds * 1e-9 : NAN;
}

static const OvField PROFILE_FIELDS[] = {
    OV_FIELD(OvProfile, seconds, REAL),
    OV_FIELD(OvProfile, method, TEXT),
    OV_FIELD(OvProfile, rate_hz, REAL),
    OV_FIELD(OvProfile, samples, COUNT),
    OV_FIELD(OvProfile, cpu_seconds, REAL),
    OV_FIELD(OvProfile, kernel_seconds, REAL),
    OV_FIELD(OvProfile, lost_seconds, REAL),
    OV_FIELD(OvProfile, blocked_seconds, REAL),
    OV_FIELD(OvProfile, preempted_seconds, REAL),
    OV_FIELD(OvProfile, flops_source, TEXT),
    OV_FIELD(OvProfile, flops_unavailable, TEXT),
    OV_FIELD(OvProfile, counters_unavailable, TEXT),
    OV_NESTED(OvProfile, categories, RECORD, ov_categories),
    OV_NESTED(OvProfile, functions, LIST, ov_row),
    OV_NESTED(OvProfile, loops, LIST, ov_row),
    OV_NESTED(OvProfile, regions, LIST, ov_region),
    OV_NESTED(OvProfile, openmp, RECORD, ov_openmp_summary),
    OV_NESTED(OvProfile, topology, RECORD, ov_topology_view),
    OV_NESTED(OvProfile, ranks, LIST, ov_rank),
    OV_NESTED(OvProfile, mpi, RECORD, ov_mpi_summary),
};
OV_DEFINE_RECORD(OvProfile, ov_profile, PROFILE_FIELDS)

bool ov_profile_is_imported(const OvProfile *profile)
{
    return g_strcmp0(profile->method, OV_METHOD_ONEVIEW) == 0;
}

long ov_profile_concurrency(const OvProfile *profile)
{
    const OvOpenmpSummary *openmp = profile->openmp;
    const double slack = 0.05; /* the two clocks start at different moments */
    return openmp
               ? (long)fmax(
                     1, fmin((double)openmp->processes,
                             ceil((double)openmp->processes * openmp->seconds / profile->seconds -
                                  slack)))
               : 1;
}

long ov_profile_sampled_ranks(const OvProfile *profile)
{
    long sampled = 0;
    for (guint i = 0; i < profile->ranks->len; i++) {
        sampled += ((const OvRank *)profile->ranks->pdata[i])->sampled;
    }
    return MAX(1, sampled);
}

double ov_profile_mpi_wall_s(const OvProfile *profile)
{
    double sum_s = 0;
    for (guint i = 0; profile->mpi && i < profile->ranks->len; i++) {
        const OvRank *rank = profile->ranks->pdata[i];
        sum_s += rank->mpi_seconds + rank->startup_seconds;
    }
    return sum_s / MAX(1, profile->ranks->len);
}
