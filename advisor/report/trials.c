#include "report/sections.h"

#include "report/figures.h"

#include <string.h>

static const char *const FAILURE_WORDS[] = {
    [OV_STATUS_DUPLICATE] = "duplicate",
    [OV_STATUS_BUILD_FAILED] = "no build",
    [OV_STATUS_CRASHED] = "crashed",
    [OV_STATUS_TIMED_OUT] = "timed out",
};
static const char *const MATCH_WORDS[] = {
    [OV_MATCH_UNCHECKED] = "unchecked",
    [OV_MATCH_IDENTICAL] = "identical",
    [OV_MATCH_WITHIN_TOLERANCE] = "equal",
    [OV_MATCH_DIFFERENT] = "DIFFERENT",
};

/* The baseline, then the others. */
static GPtrArray *all_trials(const OvStudy *study)
{
    GPtrArray *trials = g_ptr_array_new();
    if (study->baseline) {
        g_ptr_array_add(trials, study->baseline);
    }
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        if (!study->baseline || trial->id != study->baseline->id) {
            g_ptr_array_add(trials, (OvTrial *)trial);
        }
    }
    return trials;
}

static char *speedup_cell(const OvStudy *study, const OvTrial *trial)
{
    if (trial == study->baseline) {
        return g_strdup("baseline");
    }
    if (trial->status == OV_STATUS_DUPLICATE) {
        return g_strdup_printf("see %ld", trial->duplicate_of);
    }
    return trial->speedup
               ? g_strdup_printf("%.2fx%s", trial->speedup->median, trial->confirmed ? "*" : " ")
               : NULL;
}

static bool went_wrong(const OvTrial *trial)
{
    return trial->status > OV_STATUS_DUPLICATE ||
           (trial->status == OV_STATUS_OK && trial->output == OV_MATCH_DIFFERENT);
}

void ov_section_trials(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) trials = all_trials(study);
    if (study->trials->len == 0 && (study->error || !study->baseline)) {
        return;
    }
    ov_page_heading(page, "Tried");
    OvTable table = ov_table_start("#|seconds|runs|speedup|results|variant", "rrrrll");
    bool any_speedup = false;
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_count(trial->id));
        ov_table_take(&table, ov_figure(trial->seconds));
        ov_table_take(&table, ov_figure_count(trial->runs));
        ov_table_take(&table, speedup_cell(study, trial));
        ov_table_cell(&table, "%s",
                      trial->status == OV_STATUS_OK ? MATCH_WORDS[trial->output]
                                                    : FAILURE_WORDS[trial->status]);
        ov_table_cell(&table, "%s", trial->label);
        any_speedup |= trial->speedup != NULL;
    }
    ov_page_table(page, &table);
    if (any_speedup) {
        ov_page_item(page, "* measured on fresh runs. The other figures only steered the search.");
    }
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        if (went_wrong(trial) && trial->detail && trial != study->baseline) {
            ov_page_item(page, "#%ld: %.*s", trial->id, (int)strcspn(trial->detail, "\n"),
                         trial->detail);
        }
    }
}

void ov_section_trials_csv(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) trials = all_trials(study);
    OvTable table =
        ov_table_start("id|label|threads|status|output|seconds|runs|speedup|speedup_low|"
                       "speedup_high|confirmed|recommended",
                       NULL);
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        OvSpeedup speedup = trial->speedup ? *trial->speedup : (OvSpeedup){NAN, NAN, NAN};
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_count(trial->id));
        ov_table_cell(&table, "%s", trial->label);
        ov_table_take(&table, ov_figure_count(trial->variant->threads));
        ov_table_cell(&table, "%s", ov_status_names[trial->status]);
        ov_table_cell(&table, "%s", ov_match_names[trial->output]);
        ov_table_take(&table, ov_figure_exact(trial->seconds));
        ov_table_take(&table, ov_figure_count(trial->runs));
        ov_table_take(&table, ov_figure_exact(speedup.median));
        ov_table_take(&table, ov_figure_exact(speedup.low));
        ov_table_take(&table, ov_figure_exact(speedup.high));
        ov_table_cell(&table, "%d", trial->confirmed);
        ov_table_cell(&table, "%d",
                      study->recommendation && study->recommendation->trial == trial->id);
    }
    ov_page_table(page, &table);
}
