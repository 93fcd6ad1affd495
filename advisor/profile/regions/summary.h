/* What the regions of a run mean for the whole of it. */
#pragma once

#include "model/region.h"
#include "profile/regions/journal.h"

/* `journals` holds at least one OvJournal, each with at least one site. */
OvOpenmpSummary *ov_regions_summarize(const GPtrArray *journals);
