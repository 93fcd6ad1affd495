/* Finds the pragma behind a recorded address, so that gcc and clang give the same line. */
#pragma once

#include "model/region.h"
#include "profile/regions/journal.h"

typedef struct OvLocator OvLocator;

OvLocator *ov_locator_new(void);
void ov_locator_free(OvLocator *locator);

/* A new region with its module, function, file and line, as far as they are known. */
OvRegion *ov_locate_region(OvLocator *locator, const OvCheckedSite *site);

/* A new barrier with its kind, file and line. `previous`, if any, was passed just before it. */
OvBarrier *ov_locate_barrier(OvLocator *locator, const OvCheckedSite *site, const OvRegion *region,
                             const OvBarrier *previous);
