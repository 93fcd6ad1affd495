#include "report/jobs.h"

static const char *const STATE_WORDS[] = {
    [OV_JOB_UNKNOWN] = NULL,          [OV_JOB_COMPLETED] = "completed", [OV_JOB_FAILED] = "failed",
    [OV_JOB_CANCELLED] = "cancelled", [OV_JOB_TIMED_OUT] = "timed out",
};

void ov_section_jobs(OvPage *page, const OvStudy *study)
{
    const char *cpu = study->machine && study->machine->cpu ? study->machine->cpu : "unknown";
    if (study->jobs->len == 1) {
        const OvSlurmJob *job = study->jobs->pdata[0];
        ov_page_say(page, "Made by Slurm job %s on %s (%s).", job->id,
                    job->host ? job->host : "an unknown node", cpu);
    }
    if (study->jobs->len < 2 || page->style.format == OV_FORMAT_CSV) {
        return;
    }
    ov_page_heading(page, "Slurm jobs");
    OvTable table = ov_table_start("job|node|state|trials", "llll");
    for (guint i = 0; i < study->jobs->len; i++) {
        const OvSlurmJob *job = study->jobs->pdata[i];
        ov_table_row(&table);
        ov_table_cell(&table, "%s", job->id);
        ov_table_take(&table, g_strdup(job->host));
        ov_table_take(&table, g_strdup(STATE_WORDS[job->state]));
        ov_table_take(&table, job->trial_count > 0
                                  ? g_strdup_printf("%ld to %ld", job->first_trial,
                                                    job->first_trial + job->trial_count - 1)
                                  : g_strdup("none"));
    }
    ov_page_table(page, &table);
    ov_page_say(page,
                "The processor is %s. Each speedup is over a baseline that ran in the same job; "
                "seconds from different jobs cannot be compared.",
                cpu);
}

bool ov_comparison_is_spread(const OvStudy *study)
{
    return study->jobs->len > 1 && ov_study_is_of(study, "compare");
}

bool ov_trial_is_baseline(const OvStudy *study, const OvTrial *trial)
{
    for (guint i = 0; ov_comparison_is_spread(study) && i < study->jobs->len; i++) {
        const OvSlurmJob *job = study->jobs->pdata[i];
        if (job->trial_count > 0 && job->first_trial == trial->id) {
            return true;
        }
    }
    return study->baseline && trial->id == study->baseline->id;
}

double ov_trial_pace(const OvStudy *study, const OvTrial *trial)
{
    if (!ov_comparison_is_spread(study) || isnan(trial->seconds)) {
        return trial->seconds;
    }
    return ov_trial_is_baseline(study, trial) ? 1
           : trial->speedup                   ? 1 / trial->speedup->median
                                              : NAN;
}
