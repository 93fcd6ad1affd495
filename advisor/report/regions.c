/* OpenMP regions, their barriers and each thread's work and wait. */
#include "report/figures.h"
#include "report/sections.h"

enum {
    SHOWN_REGIONS = 12,
    LISTED_THREADS = 4, /* of a larger team, only the extremes are shown */
};

static const char *const BARRIER_WORDS[] = {
    [OV_BARRIER_CLOSING] = "end of the region",        [OV_BARRIER_EXPLICIT] = "barrier",
    [OV_BARRIER_WORKSHARE] = "end of a workshare",     [OV_BARRIER_RUNTIME] = "in the runtime",
    [OV_BARRIER_UNSPECIFIED] = "barrier or workshare",
};

static void add_thread(OvTable *table, const OvThreadTime *time, const char *remark)
{
    ov_table_row(table);
    ov_table_cell(table, "%s", "");
    ov_table_cell(table, "%s", "");
    ov_table_take(table, ov_figure_fixed(time->work_seconds, 3));
    ov_table_take(table, ov_figure_fixed(time->wait_seconds, 3));
    ov_table_cell(table, "%s", "");
    ov_table_cell(table, "  thread %ld%s", time->thread, remark);
}

static void add_threads(OvTable *table, const GPtrArray *times)
{
    const OvThreadTime *most = NULL;
    const OvThreadTime *least = NULL;
    for (guint i = 0; times->len > 1 && i < times->len; i++) {
        const OvThreadTime *time = times->pdata[i];
        most = !most || time->work_seconds > most->work_seconds ? time : most;
        least = !least || time->work_seconds < least->work_seconds ? time : least;
        if (times->len <= LISTED_THREADS) {
            add_thread(table, time, "");
        }
    }
    if (most && times->len > LISTED_THREADS) {
        add_thread(table, most, ", the busiest");
        add_thread(table, least, ", the idlest");
    }
}

static void add_line(OvTable *table, double seconds, long calls, double work_s, double wait_s,
                     double balance)
{
    ov_table_row(table);
    ov_table_take(table, isnan(seconds) ? g_strdup("") : ov_figure_fixed(seconds, 3));
    ov_table_take(table, ov_figure_count(calls));
    ov_table_take(table, ov_figure_fixed(work_s, 3));
    ov_table_take(table, ov_figure_fixed(wait_s, 3));
    ov_table_take(table, ov_figure_fixed(balance, 2));
}

static void add_ranks(OvTable *table, const GPtrArray *ranks)
{
    if (ranks->len < 2) {
        return;
    }
    const OvRegionRank *slowest = ranks->pdata[0];
    const OvRegionRank *fastest = slowest;
    for (guint i = 0; i < ranks->len; i++) {
        const OvRegionRank *rank = ranks->pdata[i];
        slowest = rank->seconds > slowest->seconds ? rank : slowest;
        fastest = rank->seconds < fastest->seconds ? rank : fastest;
    }
    for (guint i = 0; i < ranks->len; i++) {
        const OvRegionRank *rank = ranks->pdata[i];
        bool lists_all = ranks->len <= LISTED_THREADS;
        if (lists_all || rank == slowest || rank == fastest) {
            ov_table_row(table);
            ov_table_take(table, ov_figure_fixed(rank->seconds, 3));
            ov_table_cell(table, "%s", "");
            ov_table_cell(table, "%s", "");
            ov_table_take(table, ov_figure_fixed(rank->wait_seconds, 3));
            ov_table_take(table, ov_figure_fixed(rank->load_balance, 2));
            ov_table_cell(table, "  rank %ld%s", rank->rank,
                          lists_all         ? ""
                          : rank == slowest ? ", the slowest"
                                            : ", the fastest");
        }
    }
}

char *ov_region_name(const OvStudy *study, const OvRegion *region)
{
    g_autofree char *place =
        ov_figure_place(study->program, region->file, region->line, OV_UNKNOWN);
    g_autofree char *function = ov_shortened(region->function ? region->function : "?", 40);
    return g_strdup_printf("%s%s%s%s%s%s", place ? place : "", place ? " " : "", function,
                           region->has_tasks ? ", has tasks" : "",
                           region->has_nested ? ", opens regions" : "",
                           region->is_nested ? ", nested" : "");
}

char *ov_barrier_name(const OvBarrier *barrier)
{
    return barrier->line > 0 && barrier->kind != OV_BARRIER_CLOSING
               ? g_strdup_printf("line %ld: %s", barrier->line, BARRIER_WORDS[barrier->kind])
               : g_strdup(BARRIER_WORDS[barrier->kind]);
}

static void add_region(OvTable *table, const OvStudy *study, const OvRegion *region)
{
    add_line(table, region->seconds, region->calls, region->work_seconds, region->wait_seconds,
             region->load_balance);
    ov_table_take(table, ov_region_name(study, region));
    add_ranks(table, region->ranks);
    add_threads(table, region->per_thread);
    for (guint i = 0; region->barriers->len > 1 && i < region->barriers->len; i++) {
        const OvBarrier *barrier = region->barriers->pdata[i];
        g_autofree char *name = ov_barrier_name(barrier);
        add_line(table, NAN, barrier->calls, barrier->work_seconds, barrier->wait_seconds,
                 barrier->load_balance);
        ov_table_cell(table, "  %s", name);
    }
}

static void show_sampled_waits(OvPage *page, const OvOpenmpSummary *openmp)
{
    ov_page_item(page,
                 "%.1f%% of the samples are in the barrier functions of %s. The report does not "
                 "tell at which regions.",
                 100 * openmp->barrier_share, openmp->runtime ? openmp->runtime : "the runtime");
    if (!isnan(openmp->speedup_perfect_openmp + openmp->speedup_perfect_distribution)) {
        ov_page_item(page,
                     "Bounds, not measurements: %.2fx with perfect OpenMP, %.2fx with all work "
                     "spread evenly too.",
                     openmp->speedup_perfect_openmp, openmp->speedup_perfect_distribution);
    }
}

void ov_section_regions(OvPage *page, const OvStudy *study, const OvProfile *profile)
{
    const OvOpenmpSummary *openmp = profile->openmp;
    if (!openmp) {
        return;
    }
    ov_page_heading(page, "OpenMP regions");
    if (ov_profile_is_imported(profile)) {
        show_sampled_waits(page, openmp);
        return;
    }
    if (profile->ranks->len > 1) {
        ov_page_item(page, "Regions and threads are summed over ranks. Serial time includes MPI "
                           "calls outside regions.");
    } else if (openmp->processes > 1 || openmp->seconds < 0.9 * profile->seconds) {
        ov_page_item(page,
                     "These figures cover only processes with regions: %ld, of %.3f s on average, "
                     "in a run of %.3f s.",
                     openmp->processes, openmp->seconds, profile->seconds);
    }
    ov_page_item(
        page,
        "%.1f%% of the run is serial, and threads wait at barriers for %.1f%% of their time (%s).",
        100 * openmp->serial_share, 100 * openmp->barrier_share,
        openmp->runtime ? openmp->runtime : "unknown runtime");
    ov_page_item(
        page,
        "Bounds, not measurements: %.2fx with perfect OpenMP, %.2fx with perfect balance too, "
        "%.2fx with the serial part spread as well.",
        openmp->speedup_perfect_openmp, openmp->speedup_perfect_balance,
        openmp->speedup_perfect_distribution);
    if (ov_page_view(page, "regions")) {
        return;
    }
    OvTable table = ov_table_start("seconds|calls|work s|wait s|balance|region", "rrrrrn");
    for (guint i = 0; i < MIN(profile->regions->len, SHOWN_REGIONS); i++) {
        add_region(&table, study, profile->regions->pdata[i]);
    }
    ov_page_table(page, &table);
    if (profile->regions->len > SHOWN_REGIONS) {
        ov_page_item(page, "and %u shorter regions; --format json lists them",
                     profile->regions->len - SHOWN_REGIONS);
    }
}
