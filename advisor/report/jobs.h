/* What a report must know of the Slurm jobs behind a study. */
#pragma once

#include "report/page.h"

/* Where it ran; nothing for a local study. */
void ov_section_jobs(OvPage *page, const OvStudy *study);

/* Whether it is a comparison whose trials come from several jobs, each with its own baseline. */
bool ov_comparison_is_spread(const OvStudy *study);

/* Whether the trial is the study's baseline, or that of its own job. */
bool ov_trial_is_baseline(const OvStudy *study, const OvTrial *trial);

/* What trials are ranked by, from the least; NAN if unknown. It is the seconds, unless those come
 * from several jobs: then it is the time as a share of the own baseline's. */
double ov_trial_pace(const OvStudy *study, const OvTrial *trial);
