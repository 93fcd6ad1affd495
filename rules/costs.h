/* What flags and settings give up, from costs.ini. */
#pragma once

#include "model/trial.h"

/* Whether any of the flags relaxes floating-point rules and is not among `granted`. */
bool ov_flags_relax_maths(char *const *flags, char *const *granted);

/* "FLAG: what it costs", for what `variant` has and `baseline` has not. */
GStrv ov_variant_costs(const OvVariant *variant, const OvVariant *baseline);
