/* Each rank's work, MPI time and threads, and the MPI calls. */
#include "report/figures.h"
#include "report/sections.h"

enum {
    LISTED_RANKS = 16, /* of more, only the extremes are shown */
    LISTED_CALLS = 6,
};

static void add_rank(OvTable *table, const OvRank *rank, const char *remark)
{
    const double times[] = {rank->seconds, rank->work_seconds, rank->mpi_seconds,
                            rank->startup_seconds, rank->cpu_seconds};
    ov_table_row(table);
    ov_table_take(table, ov_figure_count(rank->rank));
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        ov_table_take(table, ov_figure_fixed(times[i], 3));
    }
    ov_table_take(table, ov_figure_count(rank->threads));
    ov_table_take(table, ov_figure_fixed(rank->wait_seconds, 3));
    ov_table_take(table, ov_figure_fixed(rank->load_balance, 2));
    ov_table_cell(table, "%s%s%s", rank->host ? rank->host : "?",
                  rank->sampled ? "" : ", not sampled", remark);
}

static double busy_s(const OvRank *rank)
{
    return isnan(rank->work_seconds) ? rank->seconds : rank->work_seconds;
}

static void show_ranks(OvPage *page, const GPtrArray *ranks)
{
    OvTable table = ov_table_start("rank|s|work s|MPI s|start s|CPU s|threads|wait s|balance|host",
                                   "rrrrrrrrrn");
    bool lists_all = ranks->len <= ov_page_room(page, LISTED_RANKS);
    const OvRank *most = ranks->pdata[0];
    const OvRank *least = most;
    for (guint i = 0; i < ranks->len; i++) {
        const OvRank *rank = ranks->pdata[i];
        most = busy_s(rank) > busy_s(most) ? rank : most;
        least = busy_s(rank) < busy_s(least) ? rank : least;
        if (lists_all) {
            add_rank(&table, rank, "");
        }
    }
    if (!lists_all) {
        add_rank(&table, most, ", the busiest");
        add_rank(&table, least, ", the idlest");
    }
    ov_page_table(page, &table);
    ov_page_item(page, "start: MPI_Init and MPI_Finalize. wait, balance: between the rank's own "
                       "threads, at OpenMP barriers.");
    if (!lists_all) {
        ov_page_item(page, "CSV and JSON list all %u ranks.", ranks->len);
    }
}

static void show_calls(OvPage *page, const GPtrArray *calls)
{
    OvTable table = ov_table_start("sum s|max s|calls|MPI function", "rrrn");
    for (guint i = 0; i < MIN(calls->len, ov_page_room(page, LISTED_CALLS)); i++) {
        const OvMpiCall *call = calls->pdata[i];
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_fixed(call->seconds, 3));
        ov_table_take(&table, ov_figure_fixed(call->max_rank_seconds, 3));
        ov_table_take(&table, ov_figure_count(call->calls));
        ov_table_take(&table, g_strdup(call->name));
    }
    ov_page_table(page, &table);
}

void ov_section_ranks(OvPage *page, const OvProfile *profile)
{
    const OvMpiSummary *mpi = profile->mpi;
    if (profile->ranks->len == 0) {
        return;
    }
    ov_page_heading(page, "Ranks");
    if (mpi) {
        ov_page_item(page,
                     "After start-up, ranks spend %.1f%% of their time in MPI. The balance of work "
                     "between them is %.2f; even work would save up to %.3f s.",
                     100 * mpi->share, mpi->load_balance, mpi->imbalance_seconds);
    } else {
        ov_page_item(page, "Time in MPI and the balance between ranks are unknown.");
    }
    ov_page_view(page, "ranks");
    show_ranks(page, profile->ranks);
    if (mpi && mpi->calls->len > 0) {
        show_calls(page, mpi->calls);
    }
}
