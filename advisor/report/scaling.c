/* The report of a run over thread counts and bindings. */
#include "report/figures.h"
#include "report/sections.h"

/* NULL if the trial is on no curve. Else sets `curve` to the first that has it. */
static const OvScalingPoint *point_of(const OvStudy *study, const OvTrial *trial,
                                      const OvScaling **curve)
{
    for (guint i = 0; i < study->scaling->len; i++) {
        const OvScaling *scaling = study->scaling->pdata[i];
        for (guint k = 0; k < scaling->points->len; k++) {
            if (((OvScalingPoint *)scaling->points->pdata[k])->trial == trial->id) {
                *curve = scaling;
                return scaling->points->pdata[k];
            }
        }
    }
    return NULL;
}

static char *workers_of(const OvStudy *study, const OvTrial *trial)
{
    long threads = trial->variant->threads;
    return study->program->launcher
               ? ov_split_words(trial->variant->ranks, threads)
               : g_strdup_printf("%ld thread%s", threads, threads == 1 ? "" : "s");
}

/* A median without an interval says so itself. */
static bool may_be_stated(const OvSpeedup *speedup)
{
    return ov_speedup_is_clear(speedup) || (speedup && isnan(speedup->low) && speedup->median > 1);
}

/* Only a trial on a curve is known to do the baseline's work. */
char *ov_scaling_headline(const OvStudy *study)
{
    const OvTrial *best = NULL;
    const OvScaling *curve = NULL;
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        if (trial->id != study->baseline->id && may_be_stated(trial->speedup) &&
            (!best || trial->speedup->median > best->speedup->median) &&
            point_of(study, trial, &curve)) {
            best = trial;
        }
    }
    g_autofree char *first = workers_of(study, study->baseline);
    if (!best) {
        return g_strdup_printf("%s: no gain is shown over %s", study->program->name, first);
    }
    g_autofree char *speedup = ov_figure_speedup(best->speedup, "");
    g_autofree char *fastest = workers_of(study, best);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s on %s", study->program->name, speedup, fastest);
    if (!g_str_equal(curve->binding, "default")) {
        g_string_append_printf(text, " bound %s", curve->binding);
    }
    g_string_append_printf(text, " against %s%s", first, ov_trial_caveat(best));
    if (!study->program->launcher && curve->knee_threads > 0) {
        g_string_append_printf(text, "; the knee is at %ld", curve->knee_threads);
    }
    return g_string_free(text, FALSE);
}

static void add_ratio(OvTable *table, double ratio, bool csv)
{
    ov_table_take(table, csv ? ov_figure_exact(ratio) : ov_figure_fixed(100 * ratio, 1));
}

static void add_trial(OvTable *table, const OvStudy *study, const OvTrial *trial, bool csv)
{
    const OvScaling *curve = NULL;
    const OvScalingPoint *point = point_of(study, trial, &curve);
    const OvOpenmpSummary *openmp = trial->profile ? trial->profile->openmp : NULL;
    const char *binding =
        trial->variant->env ? g_environ_getenv(trial->variant->env, "OMP_PROC_BIND") : NULL;
    ov_table_row(table);
    if (study->program->launcher) {
        ov_table_take(table, ov_figure_count(trial->variant->ranks));
    }
    ov_table_take(table, ov_figure_count(trial->variant->threads));
    ov_table_cell(table, "%s", binding ? binding : "default");
    ov_table_take(table, csv ? ov_figure_exact(trial->seconds) : ov_figure(trial->seconds));
    if (csv) {
        ov_table_speedup(table, trial->speedup);
    } else {
        ov_table_take(table, trial->id == study->baseline->id
                                 ? g_strdup("1")
                                 : ov_figure_speedup(trial->speedup, ""));
    }
    add_ratio(table, point ? point->efficiency : NAN, csv);
    add_ratio(table, openmp ? openmp->barrier_share : NAN, csv);
    add_ratio(table, openmp ? openmp->serial_share : NAN, csv);
    if (study->program->launcher) {
        add_ratio(table, trial->profile && trial->profile->mpi ? trial->profile->mpi->share : NAN,
                  csv);
    }
    if (csv) {
        ov_table_cell(table, "%s", ov_status_names[trial->status]);
    }
    ov_table_cell(table, "%s", csv ? ov_match_names[trial->output] : ov_trial_outcome(trial));
}

static void describe_curve(OvPage *page, const OvScaling *curve)
{
    if (curve->points->len < 2) {
        return;
    }
    g_autofree char *name = curve->ranks > 0
                                ? g_strdup_printf("Threads of %ld rank%s, binding %s", curve->ranks,
                                                  curve->ranks == 1 ? "" : "s", curve->binding)
                                : g_strconcat("Binding ", curve->binding, NULL);
    if (isnan(curve->serial_fraction)) {
        ov_page_item(page, "%s: the knee is at %ld. Too few counts have their own CPUs for a fit.",
                     name, curve->knee_threads);
        return;
    }
    g_autofree char *quality =
        isnan(curve->fit_error)
            ? g_strdup("from two points, so untested")
            : g_strdup_printf("which misses by up to %.0f%%", 100 * curve->fit_error);
    g_autofree char *outlook =
        isnan(curve->extrapolated_speedup)
            ? g_strdup("That law cannot describe the slowdown, so nothing is extrapolated")
            : g_strdup_printf("Extrapolated, not measured: %.2fx on %ld threads",
                              curve->extrapolated_speedup, curve->extrapolated_threads);
    ov_page_item(page,
                 "%s: the knee is at %ld. Amdahl's law fits a serial fraction of %.1f%%, %s. %s.",
                 name, curve->knee_threads, 100 * curve->serial_fraction, quality, outlook);
}

#define CSV_COLUMNS                                                                                \
    "threads|binding|seconds|speedup|speedup_low|speedup_high|efficiency|barrier_share|"           \
    "serial_share"
#define COLUMNS "threads|binding|seconds|speedup|effic. %|barrier %|serial %"

static OvTable start_table(bool csv, bool has_ranks)
{
    if (csv) {
        return ov_table_start(has_ranks ? "ranks|" CSV_COLUMNS "|mpi_share|status|output"
                                        : CSV_COLUMNS "|status|output",
                              NULL);
    }
    return has_ranks ? ov_table_start("ranks|" COLUMNS "|MPI %|results", "rrlrlrrrrn")
                     : ov_table_start(COLUMNS "|results", "rlrlrrrn");
}

void ov_section_curves(OvPage *page, const OvStudy *study)
{
    bool csv = page->style.format == OV_FORMAT_CSV;
    OvTable table = start_table(csv, study->program->launcher != NULL);
    for (guint i = 0; i < study->trials->len; i++) {
        add_trial(&table, study, study->trials->pdata[i], csv);
    }
    ov_page_table(page, &table);
    ov_show_trial_faults(page, study);
    for (guint i = 0; i < study->scaling->len; i++) {
        describe_curve(page, study->scaling->pdata[i]);
    }
}

void ov_section_scaling(OvPage *page, const OvStudy *study)
{
    ov_section_curves(page, study);
    if (page->style.format == OV_FORMAT_CSV) {
        return;
    }
    ov_section_findings(page, study);
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        g_autofree char *heading = g_strconcat("Topology of ", trial->label, NULL);
        if (trial->profile) {
            ov_section_topology(page, heading, trial->profile);
        }
    }
}
