/* Names the sampled code, and makes a profile's functions, loops and categories of it. */
#pragma once

#include "model/profile.h"
#include "profile/sampling/sampler.h"

/* `profile` already has its times. `vector_bits` is the machine's widest, or 0. `warnings`
 * (OvWarning) learns of files that hide something. */
void ov_function_table_fill(OvProfile *profile, const OvSampling *sampling, int vector_bits,
                            GPtrArray *warnings);
