/* Turns what was sampled into a profile. */
#pragma once

#include "machine/topology.h"
#include "model/profile.h"
#include "profile/sampling/sampler.h"

/* Fills all but the OpenMP regions. `warnings` (OvWarning) learns what is missing. */
OvProfile *ov_profile_from_sampling(const OvSampling *sampling, const OvTopology *topology,
                                    GPtrArray *warnings);
