/* The challengers that the findings suggest. Each list holds OvContender items of the contest, the
 * likeliest first. */
#pragma once

#include "engine/search_space.h"

/* The leader with the flags that the hottest findings ask for, under each compiler. */
GPtrArray *ov_suggested_flags(OvContest *contest, const OvSearchSpace *space,
                              const OvContender *leader);

/* The leader with all patches that go together; with those of each loop nest; and with each alone.
 * One patch often gains nothing without another. */
GPtrArray *ov_suggested_patches(OvContest *contest, const OvSearchSpace *space,
                                const OvContender *leader);

/* The first of those; `from` itself if there are none, or no results to check them by. */
OvChoice ov_with_all_patches(const OvContest *contest, const OvSearchSpace *space, OvChoice from);
