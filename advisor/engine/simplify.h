/* Makes a leader as plain as it can be without losing speed. */
#pragma once

#include "engine/line.h"
#include "engine/search_space.h"

/* Whether its profile shows another team than it was given, or its last run used more CPUs. */
bool ov_warn_if_threads_ignored(OvContest *contest, const OvContender *contender);

/* Finds the fastest thread count and, of those as fast, the smallest. `counts` holds long items,
 * from most to fewest; unless `try_all`, the first that is slower ends the descent. */
bool ov_choose_threads(OvLine *line, const GArray *counts, bool try_all, GError **error);

/* The same for one other count. */
bool ov_try_threads(OvLine *line, long threads, GError **error);

/* Drops each of the `suspects` that does not help, replacing fast-math by patches or its mildest
 * sufficient parts, and returns to `usual_compiler` (which may be NULL) if that costs nothing. */
bool ov_strip(OvLine *line, const OvSearchSpace *space, OvTweakSet suspects,
              OvCompiler *usual_compiler, GError **error);
