/* Turns paired timings into a speedup with its interval. Does no I/O.
 *
 * A gain is the logarithm of reference time over candidate time in one round: above 0 is faster. */
#pragma once

#include "model/trial.h"

/* With fewer rounds, no interval that is free of assumptions reaches 95 %. */
#define OV_MIN_ROUNDS 6

/* Both are NAN for no values. */
double ov_median(const double *values, size_t count);
double ov_typical_gain(const double *gains, size_t count);

/* The intervals of `comparisons` such estimates all hold together 95 % of the time, so the best of
 * them is no fluke. NULL with too few rounds for that: OV_MIN_ROUNDS for one. */
OvSpeedup *ov_speedup_estimate(const double *gains, size_t count, size_t comparisons);

/* The same; with too few rounds, but at least one, the median without an interval. */
OvSpeedup *ov_speedup_or_median(const double *gains, size_t count, size_t comparisons);

size_t ov_least_rounds(size_t comparisons);

/* From the times of runs that were made in one random order, not in rounds. That order alone makes
 * the interval hold 95 % of the time, whatever the drift. NULL with too few runs for that. */
OvSpeedup *ov_speedup_unpaired(const double *reference_s, size_t reference_count,
                               const double *own_s, size_t own_count);

/* How many runs of the other variant that takes, beside `count` of one; `count` is at least 1. */
size_t ov_least_unpaired_runs(size_t count);

/* Whether the lower end of that interval stands if one of the own runs takes for ever. */
bool ov_unpaired_survives_outlier(size_t reference_count, size_t own_count);

/* The relative spread of one run, from the steps between consecutive runs of a variant. */
double ov_noise_estimate(const double *log_steps, size_t count);
