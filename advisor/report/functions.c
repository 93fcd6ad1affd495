/* The table of functions, each with the tree of its loops. */
#include "report/figures.h"
#include "report/sections.h"

/* Text leaves out what has less coverage than this; CSV and JSON keep all. */
static const double LEAST_SHOWN_PERCENT = 0.3;
static const long NAME_WIDTH = 70;

#define CSV_COLUMNS                                                                                \
    "coverage|seconds|max_thread_seconds|threads|coverage_deviation|seconds_deviation|gflops|"     \
    "vector_ratio|vector_use|ipc|cache_misses|flops|kind|id|parent|name|function|module|"          \
    "category|file|line|end_line|compile_options"
#define CSV_RANK_COLUMNS                                                                           \
    "|max_rank_seconds|work_seconds|mpi_seconds|startup_seconds|wait_seconds|load_balance"

typedef struct {
    OvTable table;
    const OvStudy *study;
    const OvProfile *profile;
    bool csv;
    bool counters;
    GPtrArray *options; /* the distinct compile options, numbered from 1 */
    double hidden_percent;
} Listing;

static void add_figure(Listing *listing, double value, int decimals)
{
    ov_table_take(&listing->table,
                  listing->csv ? ov_figure_exact(value) : ov_figure_fixed(value, decimals));
}

static void add_figures(Listing *listing, const OvRow *row)
{
    double percent = listing->csv ? 1 : 100;
    ov_table_row(&listing->table);
    add_figure(listing, row->coverage, 2);
    add_figure(listing, row->seconds, 3);
    add_figure(listing, row->max_thread_seconds, 3);
    ov_table_take(&listing->table, ov_figure_count(row->threads));
    add_figure(listing, row->coverage_deviation, 2);
    add_figure(listing, row->seconds_deviation, 3);
    add_figure(listing, row->gflops, 2);
    add_figure(listing, percent * row->vector_ratio, 0);
    add_figure(listing, percent * row->vector_use, 0);
    if (listing->counters) {
        add_figure(listing, row->ipc, 2);
        add_figure(listing, row->cache_misses, 0);
    }
}

static void add_csv_line(Listing *listing, const OvRow *row, const char *kind, const OvRank *rank)
{
    OvTable *table = &listing->table;
    add_figures(listing, row);
    add_figure(listing, row->flops, 0);
    ov_table_cell(table, "%s", kind);
    ov_table_take(table, ov_figure_count(row->id));
    ov_table_take(table, ov_figure_count(row->parent));
    ov_table_take(table, g_strdup(row->name));
    ov_table_take(table, g_strdup(row->function));
    ov_table_take(table, g_strdup(row->module));
    ov_table_cell(table, "%s", rank->host ? "" : ov_category_names[row->category]);
    ov_table_take(table, g_strdup(row->file));
    ov_table_take(table, ov_figure_count(row->line));
    ov_table_take(table, ov_figure_count(row->end_line));
    ov_table_take(table, g_strdup(row->compile_options));
    if (listing->profile->ranks->len > 0) {
        const double figures[] = {row->max_rank_seconds, rank->work_seconds, rank->mpi_seconds,
                                  rank->startup_seconds, rank->wait_seconds, rank->load_balance};
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
            add_figure(listing, figures[i], 0);
        }
    }
}

static void add_csv_row(Listing *listing, const OvRow *row)
{
    g_autoptr(OvRank) none = ov_rank_new();
    add_csv_line(listing, row, row->function ? "loop" : "function", none);
}

static void add_csv_ranks(Listing *listing)
{
    const OvProfile *profile = listing->profile;
    for (guint i = 0; i < profile->ranks->len; i++) {
        const OvRank *rank = profile->ranks->pdata[i];
        g_autoptr(OvRow) row = ov_row_new();
        row->id = rank->rank;
        row->name = g_strdup(rank->host);
        row->seconds = rank->seconds;
        row->threads = rank->threads;
        add_csv_line(listing, row, "rank", rank);
    }
}

static void add_loops(Listing *listing, const OvRow *function, long parent, int depth)
{
    for (guint i = 0; i < listing->profile->loops->len; i++) {
        const OvRow *loop = listing->profile->loops->pdata[i];
        if (loop->function_id != function->id || loop->parent != parent ||
            (!listing->csv && loop->inclusive_coverage < LEAST_SHOWN_PERCENT)) {
            continue;
        }
        if (listing->csv) {
            add_csv_row(listing, loop);
        } else {
            g_autofree char *place =
                ov_figure_place(listing->study->program, loop->file, loop->line, loop->end_line);
            add_figures(listing, loop);
            ov_table_cell(&listing->table, "%s", "");
            ov_table_cell(&listing->table, "%s", "");
            ov_table_cell(&listing->table, "%*s%s%s", 2 * depth, "", place ? "loop " : "",
                          place ? place : loop->name);
        }
        add_loops(listing, function, loop->id, depth + 1);
    }
}

static char *options_mark(Listing *listing, const char *options)
{
    if (!options) {
        return g_strdup("");
    }
    guint index = listing->options->len;
    if (!g_ptr_array_find_with_equal_func(listing->options, options, g_str_equal, &index)) {
        g_ptr_array_add(listing->options, (char *)options);
    }
    return g_strdup_printf(" [%u]", index + 1);
}

static void add_function(Listing *listing, const OvRow *row)
{
    if (listing->csv) {
        add_csv_row(listing, row);
    } else if (row->coverage < LEAST_SHOWN_PERCENT && row->name[0] != '[') {
        listing->hidden_percent += row->coverage;
        return;
    } else {
        g_autofree char *name = ov_shortened(row->name, NAME_WIDTH);
        g_autofree char *mark = options_mark(listing, row->compile_options);
        add_figures(listing, row);
        ov_table_cell(&listing->table, "%s", ov_category_names[row->category]);
        ov_table_take(&listing->table,
                      row->module ? ov_shortened(row->module, NAME_WIDTH / 4) : NULL);
        ov_table_cell(&listing->table, "%s%s", name, mark);
    }
    add_loops(listing, row, OV_UNKNOWN, 1);
}

static void explain_counters(OvPage *page, const OvProfile *profile)
{
    if (profile->flops_source) {
        ov_page_item(page, "GFLOP/s: executed operations, from %s.",
                     g_str_equal(profile->flops_source, "counters") ? "hardware counters"
                                                                    : "a separate counting run");
    } else {
        ov_page_item(page, "GFLOP/s unavailable: %s.",
                     profile->flops_unavailable ? profile->flops_unavailable : "not counted");
    }
    if (profile->counters_unavailable) {
        ov_page_item(page, "IPC and cache misses unavailable: %s.", profile->counters_unavailable);
    }
}

static void add_notes(OvPage *page, const Listing *listing)
{
    ov_page_item(
        page, "max s: the busiest thread's time. dev: deviation over threads. vec, use: percent of "
              "instructions that are vector, and of the vector length used.");
    if (listing->hidden_percent > 0) {
        ov_page_item(page, "Smaller functions have %.1f%% together; CSV and JSON list them.",
                     listing->hidden_percent);
    }
    explain_counters(page, listing->profile);
    for (guint i = 0; i < listing->options->len; i++) {
        ov_page_item(page, "[%u] %s", i + 1, (char *)listing->options->pdata[i]);
    }
}

void ov_section_functions(OvPage *page, const OvStudy *study, const OvProfile *profile)
{
    if (ov_page_view(page, "tree")) {
        explain_counters(page, profile);
        return;
    }
    bool csv = page->style.format == OV_FORMAT_CSV;
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    Listing listing = {.study = study,
                       .options = options,
                       .profile = profile,
                       .csv = csv,
                       .counters = csv || !profile->counters_unavailable};
    if (csv) {
        listing.table = ov_table_start(
            profile->ranks->len > 0 ? CSV_COLUMNS CSV_RANK_COLUMNS : CSV_COLUMNS, NULL);
    } else if (listing.counters) {
        listing.table = ov_table_start(
            "cover %|s|max s|threads|dev %|dev s|GFLOP/s|vec|use|IPC|misses|category|module|name",
            "rrrrrrrrrrrlln");
    } else {
        listing.table = ov_table_start(
            "cover %|s|max s|threads|dev %|dev s|GFLOP/s|vec|use|category|module|name",
            "rrrrrrrrrlln");
    }
    for (guint i = 0; i < profile->functions->len; i++) {
        add_function(&listing, profile->functions->pdata[i]);
    }
    if (csv) {
        add_csv_ranks(&listing);
    }
    ov_page_heading(page, "Functions and loops");
    ov_page_table(page, &listing.table);
    add_notes(page, &listing);
}
