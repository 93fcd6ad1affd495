/* The part of a profile that a launcher brings. `ranks` holds OvRankRecord items. */
#pragma once

#include "measure/job.h"
#include "profile/sampling/sampler.h"

/* Adds the preload that times MPI calls to these changes of the environment. Returns the
 * directory where it leaves them. */
char *ov_ranks_preload(OvHost *host, GStrv *env, GError **error);

/* Takes the launcher's samples, CPU time and start-up out of a sampling. */
void ov_ranks_narrow(OvSampling *sampling, const GArray *ranks);

/* Fills in the profile's `ranks` and `mpi`. It must have its regions. */
void ov_ranks_describe(OvProfile *profile, const char *calls_directory, const GArray *ranks,
                       GPtrArray *warnings);
