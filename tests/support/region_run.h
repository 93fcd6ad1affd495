/* Runs test programs under the region recorder. They mark pragmas with a comment, "@tag". */
#pragma once

#include "base/process.h"
#include "model/region.h"
#include "model/warning.h"
#include "support/support.h"

typedef struct {
    OvExit ending;
    char *output;
    char *journals; /* the directory, with the recorder's files copied into it */
    OvOpenmpSummary *summary;
    GPtrArray *regions;
    GPtrArray *warnings;
} RegionRun;

void region_run_free(RegionRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegionRun, region_run_free)

/* Builds tests/programs/SOURCE as ./program, with -O2 -g -fopenmp and `more`, which may be NULL. */
void build_with_openmp(Fixture *fixture, char *compiler, const char *source, char *const *more);

RegionRun *run_with_recorder(Fixture *fixture, OvCommand command);

/* These fail the test unless there is exactly one at the tag's line. */
const OvRegion *region_tagged(const RegionRun *run, const char *source, const char *tag);
const OvBarrier *barrier_tagged(const OvRegion *region, const char *tag, OvBarrierKind kind);
