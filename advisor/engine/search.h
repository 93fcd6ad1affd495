/* Looks for the fastest variant, stage by stage. What it finds is a candidate, not yet a claim. */
#pragma once

#include "engine/search_space.h"

/* Either may be the baseline. */
typedef struct {
    OvContender *fastest;
    OvContender *strict; /* the fastest without relaxed maths or a patch */
    bool is_open;        /* for lack of time, the baseline's lead shows nothing */
    bool strict_is_open; /* the same for `strict` alone */
} OvFinalists;

/* The baseline must have run. Leaves the time that ov_confirm needs. */
bool ov_search(OvContest *contest, const OvSearchSpace *space, OvFinalists *finalists,
               GError **error);
