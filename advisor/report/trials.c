#include "report/jobs.h"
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

GPtrArray *ov_all_trials(const OvStudy *study)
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

GPtrArray *ov_profiled_trials(const OvStudy *study)
{
    GPtrArray *trials = ov_all_trials(study);
    for (guint i = trials->len; i-- > 0;) {
        if (!((OvTrial *)trials->pdata[i])->profile) {
            g_ptr_array_remove_index(trials, i);
        }
    }
    return trials;
}

const OvTrial *ov_fastest_trial(const OvStudy *study)
{
    const OvTrial *fastest = NULL;
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        if (trial->status == OV_STATUS_OK && trial->output != OV_MATCH_DIFFERENT &&
            ov_trial_pace(study, trial) < (fastest ? ov_trial_pace(study, fastest) : INFINITY)) {
            fastest = trial;
        }
    }
    return fastest;
}

const char *ov_trial_caveat(const OvTrial *trial)
{
    return trial->output == OV_MATCH_UNCHECKED ? ", results unchecked" : "";
}

const char *ov_trial_outcome(const OvTrial *trial)
{
    if (trial->status != OV_STATUS_OK) {
        return FAILURE_WORDS[trial->status];
    }
    return trial->runs > 0 ? MATCH_WORDS[trial->output] : "not run";
}

char *ov_trial_standing(const OvStudy *study, const OvTrial *trial, bool with_interval)
{
    if (ov_trial_is_baseline(study, trial)) {
        return g_strdup("baseline");
    }
    if (trial->status == OV_STATUS_DUPLICATE) {
        return g_strdup_printf("see %ld", trial->duplicate_of);
    }
    if (with_interval || !trial->speedup) {
        return ov_figure_speedup(trial->speedup, "");
    }
    return g_strdup_printf("%.2fx%s", trial->speedup->median, trial->confirmed ? "*" : " ");
}

void ov_table_speedup(OvTable *table, const OvSpeedup *speedup)
{
    ov_table_take(table, ov_figure_exact(speedup ? speedup->median : NAN));
    ov_table_take(table, ov_figure_exact(speedup ? speedup->low : NAN));
    ov_table_take(table, ov_figure_exact(speedup ? speedup->high : NAN));
}

void ov_show_trial_faults(OvPage *page, const OvStudy *study)
{
    for (guint i = 0; i < study->trials->len; i++) {
        const OvTrial *trial = study->trials->pdata[i];
        bool went_wrong =
            trial->status > OV_STATUS_DUPLICATE || trial->output == OV_MATCH_DIFFERENT;
        if (went_wrong && trial->detail && trial->id != study->baseline->id) {
            const char *error = strstr(trial->detail, "error");
            const char *line =
                error ? g_strrstr_len(trial->detail, error - trial->detail, "\n") : NULL;
            line = line && trial->status == OV_STATUS_BUILD_FAILED ? line + 1 : trial->detail;
            ov_page_item(page, "#%ld: %.*s", trial->id, (int)strcspn(line, "\n"), line);
        }
    }
}

static void show_for_people(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) trials = ov_all_trials(study);
    ov_page_heading(page, "Tried");
    OvTable table = ov_table_start("#|seconds|runs|speedup|results|variant", "rrrrll");
    bool any_speedup = false;
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_count(trial->id));
        ov_table_take(&table, ov_figure(trial->seconds));
        ov_table_take(&table, ov_figure_count(trial->runs));
        ov_table_take(&table, ov_trial_standing(study, trial, false));
        ov_table_cell(&table, "%s", ov_trial_outcome(trial));
        ov_table_cell(&table, "%s", trial->label);
        any_speedup |= trial->speedup != NULL;
    }
    ov_page_table(page, &table);
    if (any_speedup) {
        ov_page_item(page, "* measured on fresh runs. The other figures only steered the search.");
    }
    ov_show_trial_faults(page, study);
}

static void show_as_csv(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) trials = ov_all_trials(study);
    OvTable table =
        ov_table_start("id|label|threads|status|output|seconds|runs|speedup|speedup_low|"
                       "speedup_high|confirmed|recommended|ranks",
                       NULL);
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_count(trial->id));
        ov_table_cell(&table, "%s", trial->label);
        ov_table_take(&table, ov_figure_count(trial->variant->threads));
        ov_table_cell(&table, "%s", ov_status_names[trial->status]);
        ov_table_cell(&table, "%s", ov_match_names[trial->output]);
        ov_table_take(&table, ov_figure_exact(trial->seconds));
        ov_table_take(&table, ov_figure_count(trial->runs));
        ov_table_speedup(&table, trial->speedup);
        ov_table_cell(&table, "%d", trial->confirmed);
        ov_table_cell(&table, "%d",
                      study->recommendation && study->recommendation->trial == trial->id);
        ov_table_take(&table, ov_figure_count(trial->variant->ranks));
    }
    ov_page_table(page, &table);
}

void ov_section_trials(OvPage *page, const OvStudy *study)
{
    if (page->style.format == OV_FORMAT_CSV) {
        show_as_csv(page, study);
    } else if (study->trials->len > 0 || !study->error) {
        show_for_people(page, study);
    }
}
