/* The first step of every study: the baseline builds, runs, and shows what its results are. */
#pragma once

#include "engine/contest.h"

/* Builds the baseline and runs it once. One that fails is OV_ERROR_PROGRAM, with the option that
 * helps. One that overflows its stack gets a larger stack, for the whole study. */
bool ov_baseline_start(OvContest *contest, OvPurpose purpose, GError **error);

/* The same for a search, where one run gives its results, its time and its profile. It must be
 * built with debug information. If only profiled runs fail, the study goes on without them. */
bool ov_baseline_start_profiled(OvContest *contest, GError **error);

/* Runs it once more, if there is time, to learn what varies in its results by itself. */
bool ov_baseline_repeat(OvContest *contest, GError **error);

void ov_baseline_warn_if_short(OvContest *contest);

/* Prepares a search: both of the above where runs are cheap, and a warning if they are too dear. */
bool ov_baseline_learn(OvContest *contest, GError **error);

/* Fails as ov_baseline_start does if any of its runs so far went wrong. */
bool ov_baseline_holds(const OvContest *contest, GError **error);

/* Whether it compiled, and did not link for want of a main. */
bool ov_baseline_lacks_main(const OvContest *contest);
