/* Adds up the journals of a run, one row for each pragma. */
#pragma once

#include "model/region.h"
#include "profile/regions/journal.h"

/* Appends OvRegion to `regions`, longest first. `journals` holds OvJournal. */
void ov_regions_tabulate(const GPtrArray *journals, GPtrArray *regions);
