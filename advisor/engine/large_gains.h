/* The first stages of a search, where most of a gain comes from: compilers, maths, memory settings
 * and patches. With little time they go by the odds. */
#pragma once

#include "engine/line.h"
#include "engine/search_space.h"

/* Leaves a leader that may have more flags, settings and patches than it needs. */
bool ov_find_large_gains(OvLine *line, const OvSearchSpace *space, GError **error);

/* One of those stages alone: each compiler and level, with the run-time settings of `from`. */
bool ov_try_levels(OvLine *line, const OvSearchSpace *space, OvChoice from, double share,
                   GError **error);
