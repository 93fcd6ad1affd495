/* The report of a run over thread counts and bindings. */
#include "report/figures.h"
#include "report/sections.h"

char *ov_scaling_headline(const OvStudy *study)
{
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
    ov_table_cell(table, "%s", ov_trial_outcome(trial));
}

static void describe_curve(OvPage *page, const OvScaling *curve)
{
    if (isnan(curve->serial_fraction)) {
        ov_page_item(
            page, "Binding %s: the knee is at %ld. Too few counts have their own CPUs for a fit.",
            curve->binding, curve->knee_threads);
        return;
    }
    g_autofree char *quality =
        isnan(curve->fit_error)
            ? g_strdup("from two points, so untested")
            : g_strdup_printf("which misses by up to %.0f%%", 100 * curve->fit_error);
    ov_page_item(
        page,
        "Binding %s: the knee is at %ld. Amdahl's law fits a serial fraction of %.1f%%, %s. "
        "Extrapolated, not measured: %.2fx on %ld threads.",
        curve->binding, curve->knee_threads, 100 * curve->serial_fraction, quality,
        curve->extrapolated_speedup, curve->extrapolated_threads);
}

void ov_section_scaling(OvPage *page, const OvStudy *study)
{
    bool csv = page->style.format == OV_FORMAT_CSV;
    OvTable table =
        csv ? ov_table_start("threads|binding|seconds|speedup|speedup_low|speedup_high|efficiency|"
                             "barrier_share|serial_share|results",
                             NULL)
            : ov_table_start("threads|binding|seconds|speedup|effic. %|barrier %|serial %|results",
                             "rlrlrrrn");
    for (guint i = 0; i < study->trials->len; i++) {
        add_trial(&table, study, study->trials->pdata[i], csv);
    }
    ov_page_table(page, &table);
    ov_show_trial_faults(page, study);
    if (csv) {
        return;
    }
    for (guint i = 0; i < study->scaling->len; i++) {
        describe_curve(page, study->scaling->pdata[i]);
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
