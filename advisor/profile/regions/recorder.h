/* Times the OpenMP regions and barriers of one run, through a preloaded library. */
#pragma once

#include "base/host.h"
#include "model/region.h"

typedef struct OvRegionRecorder OvRegionRecorder;

OvRegionRecorder *ov_region_recorder_new(OvHost *host, GError **error);

/* Removes what was recorded. */
void ov_region_recorder_free(OvRegionRecorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvRegionRecorder, ov_region_recorder_free)

/* A new list for OvCommand.env: the changes in `env` (which may be NULL), and the recorder's. The
 * LD_PRELOAD that `env` sets, or else the one we inherited, stays in force. */
GStrv ov_region_recorder_environment(const OvRegionRecorder *recorder, char *const *env);

/* Call it as soon as the run has ended, however it ended. Fills `regions` (OvRegion, longest
 * first) and adds to `warnings` (OvWarning). Returns NULL, and a warning that says why, if no
 * region was seen. `executable` is the path of the program that was started, or NULL: a static one
 * cannot load the library, and only its file tells so. */
OvOpenmpSummary *ov_region_recorder_collect(OvRegionRecorder *recorder, const char *executable,
                                            GPtrArray *regions, GPtrArray *warnings);
