/* Whether a program relies on which thread runs which iteration of a shared loop. */
#pragma once

#include "source/facts/openmp.h"
#include "source/patch/loops/kinds.h"

/* Refuses unless the iterations may be dealt to the threads in any way. */
bool ov_check_any_mapping(const OvRequest *request, const OvWorksharing *sharing);

/* Refuses only where, after a nowait, the loop must be dealt out as another one is. */
bool ov_check_own_mapping(const OvRequest *request, const OvWorksharing *sharing);
