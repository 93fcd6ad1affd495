/* The report of a run over thread counts and bindings. */
#include "report/figures.h"
#include "report/sections.h"

static const OvScalingPoint *point_of(const OvStudy *study, const OvTrial *trial)
{
    for (guint i = 0; i < study->scaling->len; i++) {
        const GPtrArray *points = ((OvScaling *)study->scaling->pdata[i])->points;
        for (guint k = 0; k < points->len; k++) {
            if (((OvScalingPoint *)points->pdata[k])->trial == trial->id) {
                return points->pdata[k];
            }
        }
    }
    return NULL;
}

/* Only a rank count with a curve is known to do the baseline's work. */
static char *split_headline(const OvStudy *study)
{
    const OvTrial *best = study->baseline;
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        best = point_of(study, trial) && trial->seconds < best->seconds ? trial : best;
    }
    g_autofree char *speedup = ov_figure_speedup(best->speedup, "");
    g_autofree char *first =
        ov_split_words(study->baseline->variant->ranks, study->baseline->variant->threads);
    g_autofree char *fastest = ov_split_words(best->variant->ranks, best->variant->threads);
    return best->id == study->baseline->id || !speedup
               ? g_strdup_printf("%s: no gain is shown over %s", study->program->name, first)
               : g_strdup_printf("%s: %s on %s against %s", study->program->name, speedup, fastest,
                                 first);
}

char *ov_scaling_headline(const OvStudy *study)
{
    if (study->program->launcher) {
        return split_headline(study);
    }
    const OvTrial *best = ov_fastest_trial(study);
    const OvScaling *curve = study->scaling->pdata[0];
    g_autofree char *speedup = ov_figure_speedup(best->speedup, "");
    if (best->id == study->baseline->id) {
        return g_strdup_printf("%s: no faster on more than %ld thread%s", study->program->name,
                               best->variant->threads, best->variant->threads == 1 ? "" : "s");
    }
    return g_strdup_printf("%s: %s on %ld threads against %ld; the knee is at %ld",
                           study->program->name, speedup ? speedup : "fastest",
                           best->variant->threads, study->baseline->variant->threads,
                           curve->knee_threads);
}

static void add_trial(OvTable *table, const OvStudy *study, const OvTrial *trial, bool csv)
{
    const OvScalingPoint *point = point_of(study, trial);
    const OvOpenmpSummary *openmp = trial->profile ? trial->profile->openmp : NULL;
    const char *binding =
        trial->variant->env ? g_environ_getenv(trial->variant->env, "OMP_PROC_BIND") : NULL;
    OvSpeedup speedup = trial->speedup ? *trial->speedup : (OvSpeedup){NAN, NAN, NAN};
    const double shares[] = {point ? point->efficiency : NAN, openmp ? openmp->barrier_share : NAN,
                             openmp ? openmp->serial_share : NAN};
    ov_table_row(table);
    if (study->program->launcher) {
        ov_table_take(table, ov_figure_count(trial->variant->ranks));
    }
    ov_table_take(table, ov_figure_count(trial->variant->threads));
    ov_table_cell(table, "%s", binding ? binding : "default");
    ov_table_take(table, csv ? ov_figure_exact(trial->seconds) : ov_figure(trial->seconds));
    if (csv) {
        ov_table_take(table, ov_figure_exact(speedup.median));
        ov_table_take(table, ov_figure_exact(speedup.low));
        ov_table_take(table, ov_figure_exact(speedup.high));
    } else {
        ov_table_take(table, trial->id == study->baseline->id
                                 ? g_strdup("1")
                                 : ov_figure_speedup(trial->speedup, ""));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        ov_table_take(table,
                      csv ? ov_figure_exact(shares[i]) : ov_figure_fixed(100 * shares[i], 1));
    }
    if (study->program->launcher) {
        double share = trial->profile && trial->profile->mpi ? trial->profile->mpi->share : NAN;
        ov_table_take(table, csv ? ov_figure_exact(share) : ov_figure_fixed(100 * share, 1));
    }
    ov_table_cell(table, "%s", ov_trial_outcome(trial));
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
    "threads|binding|seconds|speedup|speedup_low|speedup_high|efficiency|barrier_share|serial_"    \
    "share"
#define COLUMNS "threads|binding|seconds|speedup|effic. %|barrier %|serial %"

static OvTable start_table(bool csv, bool has_ranks)
{
    if (csv) {
        return ov_table_start(
            has_ranks ? "ranks|" CSV_COLUMNS "|mpi_share|results" : CSV_COLUMNS "|results", NULL);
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
