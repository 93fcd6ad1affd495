/* The studies of an array's jobs as one. No figure is computed from two jobs: each speedup stays
 * that over the baseline of its own job. */
#pragma once

#include "model/parcel.h"

/* Adds `part`, which it takes, to the OvParcel in `wholes` that was made on the same kind of node
 * with the same compilers and sources; or else as a new item. `job` is what made it. */
void ov_merge_part(GPtrArray *wholes, OvParcel *part, const OvSlurmJob *job);

/* Adds a warning unless another job gave it already, and then returns it; else NULL. */
const OvWarning *ov_merge_warning(GPtrArray *warnings, const char *code, const char *message);

/* What keeps two studies apart, such as "another processor"; NULL if nothing does. */
const char *ov_merge_obstacle(const OvStudy *a, const OvStudy *b);
