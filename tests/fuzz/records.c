/* What the probes leave for ovadvise. The first byte says which kind of record follows. */
#include "base/files.h"
#include "fuzz/harness.h"
#include "model/warning.h"
#include "probe/flop_runtime.h"
#include "profile/flops/counts.h"
#include "profile/ranks.h"
#include "profile/regions/summary.h"
#include "profile/regions/table.h"
#include "profile/sampling/queue.h"

#include <unistd.h>

static const uint64_t RUN_NS = UINT64_C(600000000000);

/* The journal of the OpenMP library. */
static bool read_journal(const char *bytes, size_t size)
{
    g_autofree char *path = ov_host_helper_path(shared_host(), "journal");
    write_bytes(path, bytes, size);
    g_autoptr(OvJournal) journal = ov_journal_read(path, RUN_NS);
    if (!journal || journal->sites->len == 0) {
        return false;
    }
    /* The locator opens what is named, and a fuzzer could name any file. */
    for (guint i = 0; i < journal->sites->len; i++) {
        OvCheckedSite *site = &g_array_index(journal->sites, OvCheckedSite, i);
        site->region_module = site->region_module ? "/dev/null" : NULL;
        site->barrier_module = site->barrier_module ? "/dev/null" : NULL;
    }
    g_autoptr(GPtrArray) journals = g_ptr_array_new();
    g_ptr_array_add(journals, journal);
    g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func(ov_region_type.free);
    ov_regions_tabulate(journals, regions);
    for (guint i = 0; i < regions->len; i++) {
        const OvRegion *region = regions->pdata[i];
        check_figures(&ov_region_type, region);
        g_assert_false(region->load_balance > 1 || region->overhead_seconds > region->seconds);
    }
    g_autoptr(OvOpenmpSummary) summary = ov_regions_summarize(journals);
    check_figures(&ov_openmp_summary_type, summary);
    g_assert_false(summary->serial_share > 1);
    return true;
}

/* The records of perf_event and of the timer, which arrive in pieces. */
static OvTally *tally_of(const char *bytes, size_t size)
{
    const size_t piece = 100;
    OvTally *tally = ov_tally_new();
    ov_tally_name_counter(tally, 1, 0);
    g_autoptr(OvEventQueue) queue = ov_event_queue_new(tally);
    g_autoptr(GByteArray) arrived = g_byte_array_new();
    for (size_t at = 0; at < size; at += piece) {
        g_byte_array_append(arrived, (const guint8 *)bytes + at, MIN(piece, size - at));
        ov_event_queue_feed(queue, arrived);
        ov_event_queue_end_round(queue);
    }
    ov_event_queue_end_round(queue);
    return tally;
}

static void check_tally(const OvTally *tally)
{
    long samples = 0;
    for (guint i = 0; i < tally->threads->len; i++) {
        const OvThread *thread = tally->threads->pdata[i];
        samples += thread->samples;
        g_assert_true(thread->blocked_s >= 0 && ov_thread_lifetime_s(thread) >= 0);
    }
    g_assert_true(samples == tally->samples && tally->lost_records >= 0);
    double seconds = 0;
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, tally->time_sites);
    for (void *site; g_hash_table_iter_next(&sites, &site, NULL);) {
        seconds += ((OvSampledSite *)site)->amount;
    }
    g_assert_cmpfloat(fabs(seconds - tally->seconds), <=, 1e-9 * seconds);
}

static bool read_samples(const char *bytes, size_t size)
{
    g_autoptr(OvTally) tally = tally_of(bytes, size);
    check_tally(tally);
    g_autoptr(GHashTable) rank_of = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(rank_of, GUINT_TO_POINTER(7), NULL);
    ov_tally_keep_ranks(tally, rank_of);
    check_tally(tally);
    return tally->samples > 0;
}

static void write_ranks(const char *directory, const char *bytes, size_t count, const char *calls)
{
    for (size_t i = 0; i < count; i++) {
        OvRankRecord rank;
        memcpy(&rank, bytes + (i * sizeof rank), sizeof rank);
        for (char *slash; (slash = memchr(rank.host, '/', sizeof rank.host));) {
            *slash = '_'; /* files are named after it, and must stay in the directory */
        }
        g_autofree char *path = g_strdup_printf("%s/%zu" OV_RANK_RECORD_SUFFIX, directory, i);
        write_bytes(path, &rank, sizeof rank);
        rank.host[sizeof rank.host - 1] = '\0';
        g_autofree char *output =
            g_strdup_printf("%s/" OV_RANK_OUTPUT_FORMAT, directory, rank.host, rank.rank, rank.pid);
        write_bytes(output, calls, strlen(calls));
    }
}

/* The records of two ranks, each with the ending of its program, then the MPI calls of both. */
static bool read_ranks(const char *bytes, size_t size)
{
    if (size < 2 * sizeof(OvRankRecord)) {
        return false;
    }
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    g_autoptr(OvJob) job = ov_job_new(shared_host(), warnings, NULL);
    const char *directory = ov_job_directory(job);
    write_ranks(directory, bytes, 2, bytes + (2 * sizeof(OvRankRecord)));

    g_autofree char *output = g_build_filename(directory, "output", NULL);
    OvExit ending = {0};
    if (ov_job_end(job, &(OvCommand){.stdout_path = output, .stderr_path = output}, &ending,
                   NULL)) {
        g_free(ov_exit_describe(&ending));
        g_assert_true(isfinite(ov_job_cpu_surplus_s(job)) && ending.page_faults >= 0);
        g_assert_true(ending.user_s >= 0 && ending.system_s >= 0);
    }
    g_autoptr(GArray) ranks = ov_job_ranks(job);
    g_autoptr(OvProfile) profile = ov_profile_new();
    ov_ranks_describe(profile, directory, ranks, warnings);
    check_figures(&ov_profile_type, profile);
    g_assert_false(profile->mpi && (profile->mpi->share > 1 || profile->mpi->load_balance > 1));
    ov_tree_remove(directory);
    return profile->mpi != NULL;
}

/* The function of this program that a seed counts. */
double counted_product(double a, double b)
{
    return a * b;
}

/* The start of a counting run's file; the slots that it lacks are empty. */
static bool read_flops(const char *bytes, size_t size)
{
    static OvModule *module;
    module = module ? module : ov_module_open("/proc/self/exe", NULL);
    g_autofree char *path = ov_host_helper_path(shared_host(), "flops/counts-1");
    g_autofree char *directory = g_path_get_dirname(path);
    write_bytes(path, bytes, size);
    OvFlopsHeader header = {0};
    memcpy(&header, bytes, MIN(size, sizeof header));
    size_t whole = sizeof header + (MIN(header.slot_bytes, 256) * (1 + OV_FLOPS_MOST_THREADS));
    g_assert_cmpint(truncate(path, (off_t)whole), ==, 0);

    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) functions = ov_flop_counts_read(directory, module, &error);
    g_assert_true(!functions != !error);
    double total = 0;
    for (guint i = 0; functions && i < functions->len; i++) {
        const GArray *counted = g_array_index(functions, OvFunctionFlops, i).instructions;
        for (guint k = 0; counted && k < counted->len; k++) {
            double flops = g_array_index(counted, OvInstructionFlops, k).flops;
            g_assert_true(flops >= 0 && isfinite(flops));
            total += flops;
        }
    }
    return total > 0;
}

bool fuzz_one(const char *bytes, size_t size)
{
    switch (*bytes) {
    case 'F':
        return read_flops(bytes + 1, size - 1);
    case 'J':
        return read_journal(bytes + 1, size - 1);
    case 'R':
        return read_ranks(bytes + 1, size - 1);
    default:
        return read_samples(bytes + 1, size - 1);
    }
}
