/* Trials ranked by their time, and their functions side by side. */
#include "report/alignment.h"
#include "report/figures.h"
#include "report/jobs.h"
#include "report/sections.h"

typedef struct {
    const char *title;
    const char *column; /* for CSV */
    size_t offset;      /* of a double in OvRow, or of `threads` */
    int decimals;
} Metric;

static const Metric METRICS[] = {
    {"s", "seconds", offsetof(OvRow, seconds), 3},
    {"%", "coverage", offsetof(OvRow, coverage), 1},
    {"max s", "max_thread_seconds", offsetof(OvRow, max_thread_seconds), 3},
    {"threads", "threads", offsetof(OvRow, threads), 0},
    {"dev %", "coverage_deviation", offsetof(OvRow, coverage_deviation), 2},
    {"dev s", "seconds_deviation", offsetof(OvRow, seconds_deviation), 3},
    {"GFLOP/s", "gflops", offsetof(OvRow, gflops), 2},
};

/* Some metrics of some functions, with a column for each metric and trial. */
typedef struct {
    const char *heading;
    size_t first_metric, metric_count;
    guint most_rows;
} View;

static const View VIEWS[] = {
    {"Time and coverage, from one profiled run of each", 0, 2, 15},
    {"The busiest thread's time, and threads", 2, 2, 8},
    {"Deviation over threads, of coverage and of time", 4, 2, 8},
    {"GFLOP/s", 6, 1, 8},
};

static const double LEAST_SHOWN_PERCENT = 1;

static double value_of(const OvRow *row, const Metric *metric)
{
    if (metric->offset == offsetof(OvRow, threads)) {
        return row && row->threads >= 0 ? (double)row->threads : NAN;
    }
    return row ? G_STRUCT_MEMBER(double, row, metric->offset) : NAN;
}

static bool is_worth_showing(const View *view, const OvAlignedRow *function, guint columns)
{
    for (guint i = 0; i < columns; i++) {
        const OvRow *row = function->rows[i];
        for (size_t m = 0; row && row->coverage >= LEAST_SHOWN_PERCENT && m < view->metric_count;
             m++) {
            if (!isnan(value_of(row, &METRICS[view->first_metric + m]))) {
                return true;
            }
        }
    }
    return false;
}

static OvTable start_table(const View *view, const GPtrArray *trials, bool csv, GString *alignment)
{
    OvTable table = ov_table_start(csv ? "name|module" : "", NULL);
    for (size_t m = view->first_metric; m < view->first_metric + view->metric_count; m++) {
        for (guint i = 0; i < trials->len; i++) {
            const OvTrial *trial = trials->pdata[i];
            if (csv) {
                ov_table_add_column(&table, "%s %s", METRICS[m].column, trial->label);
            } else {
                ov_table_add_column(&table, "%s #%ld", METRICS[m].title, trial->id);
            }
            g_string_append_c(alignment, 'r');
        }
    }
    if (!csv) {
        ov_table_add_column(&table, "module");
        ov_table_add_column(&table, "name");
    }
    table.alignment = g_string_append(alignment, "ln")->str;
    return table;
}

static void show_view(OvPage *page, const View *view, const GPtrArray *trials)
{
    bool csv = page->style.format == OV_FORMAT_CSV;
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    for (guint i = 0; i < trials->len; i++) {
        g_ptr_array_add(profiles, ((OvTrial *)trials->pdata[i])->profile);
    }
    g_autoptr(GPtrArray) aligned = ov_align_functions(profiles);
    g_autoptr(GString) alignment = g_string_new(NULL);
    OvTable table = start_table(view, trials, csv, alignment);
    for (guint row = 0; row < aligned->len && table.rows->len < view->most_rows; row++) {
        const OvAlignedRow *function = aligned->pdata[row];
        if (!csv && !is_worth_showing(view, function, trials->len)) {
            continue;
        }
        ov_table_row(&table);
        if (csv) {
            ov_table_cell(&table, "%s", function->name);
            ov_table_take(&table, g_strdup(function->module));
        }
        for (size_t m = view->first_metric; m < view->first_metric + view->metric_count; m++) {
            for (guint i = 0; i < trials->len; i++) {
                double value = value_of(function->rows[i], &METRICS[m]);
                ov_table_take(&table, csv ? ov_figure_exact(value)
                                          : ov_figure_fixed(value, METRICS[m].decimals));
            }
        }
        if (!csv) {
            ov_table_take(&table, function->module ? ov_shortened(function->module, 17) : NULL);
            ov_table_take(&table, ov_shortened(function->name, 60));
        }
    }
    if (table.rows->len == 0 && !csv) { /* no run has these figures */
        g_strfreev(table.header);
        g_ptr_array_unref(table.rows);
        return;
    }
    ov_page_heading(page, view->heading);
    ov_page_table(page, &table);
}

void ov_section_hot_functions(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) trials = ov_profiled_trials(study);
    if (trials->len > 0) {
        show_view(page, &(View){"Where the time goes, by # of the table below", 0, 2, 5}, trials);
    }
}

static const char *gap_caveat(const OvStudy *study)
{
    return study->state == OV_STATE_OUT_OF_TIME ? "; not every variant ran" : "";
}

char *ov_comparison_headline(const OvStudy *study)
{
    const OvTrial *best = ov_fastest_trial(study);
    g_autofree char *seconds = ov_figure(best->seconds);
    g_autofree char *speedup =
        ov_trial_is_baseline(study, best) ? NULL : ov_figure_speedup(best->speedup, "");
    if (speedup && ov_speedup_is_clear(best->speedup)) {
        return g_strdup_printf("Fastest is %s: %s s, %s against %s%s%s", best->label, seconds,
                               speedup, study->baseline->label, ov_trial_caveat(best),
                               gap_caveat(study));
    }
    return g_strdup_printf(
        "%s: %s s, with %s%s%s",
        ov_comparison_is_spread(study) ? "Best against its own baseline" : "Shortest time", seconds,
        best->label, speedup ? "; not shown to be faster than the first" : "", gap_caveat(study));
}

/* By time, never by shares of it: the version that waits least may still be the slowest. */
static int fastest_first(const void *left, const void *right, void *study)
{
    double a = fmin(INFINITY, ov_trial_pace(study, *(OvTrial *const *)left));
    double b = fmin(INFINITY, ov_trial_pace(study, *(OvTrial *const *)right));
    return (a > b) - (a < b);
}

static void show_ranking(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) trials = ov_all_trials(study);
    g_ptr_array_sort_with_data(trials, fastest_first, (void *)study);
    OvTable table = ov_table_start("#|seconds|runs|speedup|barrier %|results|variant", "rrrlrln");
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        const OvOpenmpSummary *openmp = trial->profile ? trial->profile->openmp : NULL;
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_count(trial->id));
        ov_table_take(&table, ov_figure(trial->seconds));
        ov_table_take(&table, ov_figure_count(trial->runs));
        ov_table_take(&table, ov_trial_standing(study, trial, true));
        ov_table_take(&table, ov_figure_fixed(openmp ? 100 * openmp->barrier_share : NAN, 1));
        ov_table_cell(&table, "%s", ov_trial_outcome(trial));
        ov_table_cell(&table, "%s", trial->label);
    }
    ov_page_table(page, &table);
    ov_show_trial_faults(page, study);
}

void ov_section_comparison(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) trials = ov_profiled_trials(study);
    if (page->style.format == OV_FORMAT_CSV) {
        show_view(page, &(View){"", 0, G_N_ELEMENTS(METRICS), G_MAXUINT}, trials);
        return;
    }
    show_ranking(page, study);
    for (size_t i = 0; trials->len > 0 && i < G_N_ELEMENTS(VIEWS); i++) {
        show_view(page, &VIEWS[i], trials);
    }
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        if (trial->profile->flops_unavailable && !ov_profile_is_imported(trial->profile)) {
            ov_page_item(page, "Unavailable for #%ld: %s.", trial->id,
                         trial->profile->flops_unavailable);
        }
    }
}
