/* Profiled runs, and what the rules make of them. */
#pragma once

#include "engine/workspace.h"

/* Runs the request under the profiler, and gives the trial its profile even if the run fails. */
OvRun *ov_run_profiled(OvWorkspace *workspace, OvRunRequest request, OvTrial *trial,
                       GError **error);

/* Has the baseline built with debug information, where that leaves its code as it is. Returns
 * whether its binary will have some. */
bool ov_make_baseline_profilable(OvWorkspace *workspace);

/* Gives a contender that has been timed a profile, from one more run that counts for no timing. If
 * its build lacks debug information, a second build with it is profiled. Does nothing if there is
 * no time left for it. Fails if interrupted, or if a tool or the disk fails. */
bool ov_take_profile(OvWorkspace *workspace, OvContender *contender, GError **error);

/* The same with its floating-point operations, which takes about twice as long. */
bool ov_take_counted_profile(OvWorkspace *workspace, OvContender *contender, GError **error);

/* What ov_take_profile is expected to take. */
double ov_profile_cost_s(const OvWorkspace *workspace, const OvContender *contender);

/* Adds what the rules find in its profile, if it has one, to the study. `enough_threads` is as in
 * OvFacts. */
void ov_find_causes(OvWorkspace *workspace, const OvContender *contender, long enough_threads);
