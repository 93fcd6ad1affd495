#include "report/figures.h"
#include "report/sections.h"

#include "base/words.h"

static const OvTrial *trial_at(const OvStudy *study, guint index)
{
    return study->trials->pdata[index];
}

/* A duplicate has the same code as the trial that was timed in its place. */
static const OvTrial *timed(const OvStudy *study, const OvTrial *trial)
{
    return trial->duplicate_of >= 0 ? trial_at(study, trial->duplicate_of) : trial;
}

static guint end_of_kernel(const OvStudy *study, guint first)
{
    guint end = first;
    while (end < study->trials->len && trial_at(study, end)->kernel->reference == first) {
        end++;
    }
    return end;
}

static bool is_roof(const OvStudy *study, const OvTrial *trial)
{
    for (guint i = 0; i < study->roofs->len; i++) {
        if (g_str_equal(((OvRoof *)study->roofs->pdata[i])->kernel, trial->kernel->name)) {
            return true;
        }
    }
    return false;
}

char *ov_bench_headline(const OvStudy *study)
{
    guint count = 0;
    for (guint first = 0; first < study->trials->len; first = end_of_kernel(study, first)) {
        count++;
    }
    return g_strdup_printf(
        "%u kernel%s on %s, %ld core%s%s", count, count == 1 ? "" : "s",
        study->machine->cpu ? study->machine->cpu : study->machine->architecture,
        study->machine->cores, study->machine->cores == 1 ? "" : "s",
        study->state == OV_STATE_COMPLETE ? "" : "; unfinished, and the same command continues it");
}

static void show_roofs(OvPage *page, const OvStudy *study)
{
    static const char *const units[] = {"GB/s", "GFLOP/s", "us"};
    if (study->roofs->len == 0) {
        return;
    }
    ov_page_heading(page, "Roofs");
    OvTable table = ov_table_start("roof|threads|value|unit|with", "lrrll");
    for (guint i = 0; i < study->roofs->len; i++) {
        const OvRoof *roof = study->roofs->pdata[i];
        ov_table_row(&table);
        ov_table_cell(&table, "%s", roof->kernel);
        ov_table_take(&table, ov_figure_count(roof->threads));
        ov_table_take(&table, ov_figure(roof->value * (roof->kind == OV_ROOF_LATENCY ? 1e6 : 1)));
        ov_table_cell(&table, "%s", units[roof->kind]);
        ov_table_cell(&table, "%s", roof->compiler);
    }
    ov_page_table(page, &table);
}

/* "2.10 ±4%", with the wider side of the interval. */
static char *speedup_cell(const OvStudy *study, const OvTrial *trial)
{
    const OvTrial *measured = timed(study, trial);
    const OvSpeedup *speedup = measured->speedup;
    if (measured->status != OV_STATUS_OK || measured->output == OV_MATCH_DIFFERENT) {
        return g_strdup(ov_trial_outcome(measured));
    }
    if (measured->id == trial->kernel->reference || !speedup) {
        return speedup ? g_strdup("1") : NULL;
    }
    g_autofree char *median = ov_figure_fixed(speedup->median, speedup->median < 10 ? 2 : 1);
    double spread = fmax(speedup->high / speedup->median - 1, 1 - speedup->low / speedup->median);
    return isnan(spread) ? g_strconcat(median, " ±?", NULL)
                         : g_strdup_printf("%s ±%.0f%%", median, ceil(100 * spread));
}

/* Infinite unless it was timed and its results held. */
static double held_seconds(const OvStudy *study, const OvTrial *trial)
{
    const OvTrial *measured = timed(study, trial);
    bool held = measured->status == OV_STATUS_OK && measured->output != OV_MATCH_DIFFERENT;
    return held ? fmin(INFINITY, measured->seconds) : INFINITY;
}

static bool same_row(const OvTrial *a, const OvTrial *b)
{
    return g_str_equal(a->kernel->variant, b->kernel->variant) &&
           a->variant->threads == b->variant->threads &&
           g_str_equal(a->variant->compiler, b->variant->compiler);
}

static void start_row(OvTable *table, const OvTrial *trial)
{
    g_autofree char *compiler = g_path_get_basename(trial->variant->compiler);
    ov_table_row(table);
    ov_table_cell(table, "%s %s %ldt", trial->kernel->variant, compiler, trial->variant->threads);
}

static void add_rates(OvTable *table, const OvStudy *study, const OvTrial *trial, char *const *sets)
{
    const OvKernelCell *cell = timed(study, trial)->kernel;
    guint column = 0;
    while (!g_str_equal(sets[column], trial->kernel->flag_set)) {
        column++;
    }
    start_row(table, trial);
    ov_table_cell(table, "%c", 'A' + column % 26);
    ov_table_take(table, ov_figure(cell->gflops));
    ov_table_take(table, ov_figure(cell->gbytes));
    ov_table_take(table, ov_figure_fixed(100 * cell->barrier_share, 0));
}

static void show_matrix(OvPage *page, const OvStudy *study, guint first, guint end,
                        char *const *sets)
{
    ov_page_heading(page, trial_at(study, first)->kernel->name);
    g_autofree char *alignment = g_strnfill(ov_words_count(sets) + 1, 'r');
    alignment[0] = 'l';
    OvTable speedups = ov_table_start("speedup", alignment);
    OvTable rates = ov_table_start("rates|set|GFLOP/s|GB/s|% at barriers", "llrrr");
    for (guint column = 0; sets[column]; column++) {
        ov_table_add_column(&speedups, "%c", 'A' + column % 26);
    }
    for (guint i = first; i < end;) {
        const OvTrial *leading = trial_at(study, i);
        const OvTrial *best = leading;
        start_row(&speedups, leading);
        for (char *const *set = sets; *set; set++) {
            const OvTrial *trial = i < end ? trial_at(study, i) : NULL;
            if (!trial || !same_row(trial, leading) ||
                !g_str_equal(trial->kernel->flag_set, *set)) {
                ov_table_take(&speedups, NULL);
                continue;
            }
            ov_table_take(&speedups, speedup_cell(study, trial));
            best = held_seconds(study, trial) < held_seconds(study, best) ? trial : best;
            i++;
        }
        i += i < end && trial_at(study, i) == leading; /* a set that the user gave twice */
        add_rates(&rates, study, best, sets);
    }
    ov_page_table(page, &speedups);
    g_string_append(page->out, page->style.format == OV_FORMAT_TEXT ? "\n" : "");
    ov_page_table(page, &rates);
}

static GStrv flag_sets_of(const OvStudy *study)
{
    GStrv sets = NULL;
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = trial_at(study, i);
        if (!is_roof(study, trial) && !ov_words_contain(sets, trial->kernel->flag_set)) {
            ov_words_add(&sets, trial->kernel->flag_set);
        }
    }
    return sets;
}

static void show_legend(OvPage *page, char *const *sets)
{
    ov_page_heading(page, "Flag sets");
    for (guint column = 0; sets[column]; column++) {
        ov_page_item(page, "%c: %s", 'A' + column % 26, sets[column]);
    }
    ov_page_say(page, "A row is a variant, a compiler and a thread count. Speedups are over each "
                      "kernel's first cell, with the wider side of their 95%% interval; rates are "
                      "those of the row's fastest set.");
}

static void show_as_csv(OvPage *page, const OvStudy *study)
{
    OvTable table = ov_table_start(
        "kernel|variant|compiler|flag_set|threads|status|output|seconds|speedup|speedup_low|"
        "speedup_high|gflops|gbytes|barrier_share|flags",
        NULL);
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = trial_at(study, i);
        const OvTrial *measured = timed(study, trial);
        ov_table_row(&table);
        ov_table_cell(&table, "%s", trial->kernel->name);
        ov_table_cell(&table, "%s", trial->kernel->variant);
        ov_table_cell(&table, "%s", trial->variant->compiler);
        ov_table_cell(&table, "%s", trial->kernel->flag_set);
        ov_table_take(&table, ov_figure_count(trial->variant->threads));
        ov_table_cell(&table, "%s", ov_status_names[trial->status]);
        ov_table_cell(&table, "%s", ov_match_names[measured->output]);
        ov_table_take(&table, ov_figure_exact(measured->seconds));
        ov_table_speedup(&table, measured->speedup);
        ov_table_take(&table, ov_figure_exact(measured->kernel->gflops));
        ov_table_take(&table, ov_figure_exact(measured->kernel->gbytes));
        ov_table_take(&table, ov_figure_exact(measured->kernel->barrier_share));
        ov_table_take(&table, ov_words_quote(trial->variant->flags));
    }
    ov_page_table(page, &table);
}

void ov_section_bench(OvPage *page, const OvStudy *study)
{
    if (page->style.format == OV_FORMAT_CSV) {
        show_as_csv(page, study);
        return;
    }
    show_roofs(page, study);
    g_auto(GStrv) sets = flag_sets_of(study);
    if (sets) {
        show_legend(page, sets);
    }
    for (guint first = 0; sets && first < study->trials->len; first = end_of_kernel(study, first)) {
        if (!is_roof(study, trial_at(study, first))) {
            show_matrix(page, study, first, end_of_kernel(study, first), sets);
        }
    }
    ov_show_trial_faults(page, study);
}
