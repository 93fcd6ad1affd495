#include "profile/regions/summary.h"

#include "base/words.h"

#include <string.h>

/* Summed over processes. The last three are how long the run would take in an ideal case. */
typedef struct {
    long threads;
    double run_ns;
    double serial_ns;
    double thread_ns; /* the run's time on every thread */
    double wait_ns;
    double without_runtime_ns;
    double balanced_ns;
    double distributed_ns;
} Totals;

/* Of one process's outermost regions; a nested one is part of another's work. */
typedef struct {
    unsigned threads;
    double elapsed_ns;
    double work_ns, wait_ns;
    double mean_work_ns;
    double busiest_thread_ns;
} Regions;

static Regions sum_outermost(const OvJournal *journal)
{
    Regions sum = {.threads = 1};
    g_autofree double *work_ns = g_new0(double, OV_JOURNAL_MAX_THREADS);
    for (guint i = 0; i < journal->sites->len; i++) {
        const OvJournalSite *site = g_array_index(journal->sites, OvCheckedSite, i).sums;
        if (site->flags & OV_SITE_IS_NESTED) {
            continue;
        }
        sum.threads = MAX(sum.threads, site->threads);
        sum.elapsed_ns += site->elapsed_ns;
        for (unsigned thread = 0; thread < site->threads; thread++) {
            work_ns[thread] += site->times[thread].work_ns;
            sum.work_ns += site->times[thread].work_ns;
            sum.wait_ns += site->times[thread].wait_ns;
            sum.mean_work_ns += (double)site->times[thread].work_ns / site->threads;
            sum.busiest_thread_ns = MAX(sum.busiest_thread_ns, work_ns[thread]);
        }
    }
    return sum;
}

static void add_process(Totals *totals, const OvJournal *journal)
{
    const OvJournalHeader *header = journal->header;
    /* After the last event, the time is known to be serial only if the process exited outside
     * regions. */
    bool has_serial_end = header->open_regions == 0 && header->exit_ns > header->latest_ns;
    uint64_t end_ns = has_serial_end ? header->exit_ns : header->latest_ns;
    double run_ns = end_ns - header->start_ns;
    double serial_ns = MIN(header->serial_ns + (end_ns - header->latest_ns), run_ns);
    Regions regions = sum_outermost(journal);
    /* Below 1 where several threads of the program had regions open at once. */
    double scale = regions.elapsed_ns > 0 ? (run_ns - serial_ns) / regions.elapsed_ns : NAN;
    totals->threads = MAX(totals->threads, regions.threads);
    totals->run_ns += run_ns;
    totals->serial_ns += serial_ns;
    totals->thread_ns += run_ns * regions.threads;
    totals->wait_ns += scale * regions.wait_ns;
    totals->without_runtime_ns +=
        serial_ns + scale * MAX(regions.busiest_thread_ns, regions.mean_work_ns);
    totals->balanced_ns += serial_ns + scale * regions.mean_work_ns;
    totals->distributed_ns += (serial_ns + scale * regions.work_ns) / regions.threads;
}

/* "/usr/lib/libomp-19.so.5" is "libomp". */
static void add_runtime_names(GStrv *names, const OvJournal *journal)
{
    for (guint i = 0; i < journal->runtimes->len; i++) {
        g_autofree char *name = g_filename_display_basename(journal->runtimes->pdata[i]);
        name[strcspn(name, ".-")] = '\0';
        if (!ov_words_contain(*names, name)) {
            ov_words_add(names, name);
        }
    }
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

OvOpenmpSummary *ov_regions_summarize(const GPtrArray *journals)
{
    Totals totals = {0};
    g_auto(GStrv) runtimes = NULL;
    for (guint i = 0; i < journals->len; i++) {
        add_process(&totals, journals->pdata[i]);
        add_runtime_names(&runtimes, journals->pdata[i]);
    }
    OvOpenmpSummary *summary = ov_openmp_summary_new();
    summary->runtime = runtimes ? g_strjoinv(", ", runtimes) : NULL;
    summary->processes = journals->len;
    summary->threads = totals.threads;
    summary->seconds = totals.run_ns * 1e-9 / journals->len;
    summary->serial_seconds = totals.serial_ns * 1e-9 / journals->len;
    summary->serial_share = ratio(totals.serial_ns, totals.run_ns);
    summary->barrier_share = ratio(totals.wait_ns, totals.thread_ns);
    summary->speedup_perfect_openmp = ratio(totals.run_ns, totals.without_runtime_ns);
    summary->speedup_perfect_balance = ratio(totals.run_ns, totals.balanced_ns);
    summary->speedup_perfect_distribution = ratio(totals.run_ns, totals.distributed_ns);
    return summary;
}
