/* Checks the user's source files and fills in what follows from them. */
#pragma once

#include "base/error.h"
#include "model/workload.h"

/* Sets the name, the executable and the hash, and puts the sources in build order. A file that
 * is missing, unreadable or no source is OV_ERROR_USAGE. */
bool ov_sources_prepare(OvWorkload *workload, GError **error);

/* The same for a workload with `run`: splits the command into the executable and its arguments, or
 * leaves it to a shell. A program that is not there is OV_ERROR_USAGE, unless `build` may yet make
 * it. */
bool ov_existing_prepare(OvWorkload *workload, GError **error);

/* Of their contents. */
char *ov_sources_hash(const OvWorkload *workload, GError **error);

/* Whether the sources still have the contents that ov_sources_prepare saw. */
bool ov_sources_unchanged(const OvWorkload *workload);
