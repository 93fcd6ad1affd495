/* Runs a program once and says where its time went. */
#pragma once

#include "base/process.h"
#include "machine/topology.h"
#include "measure/job.h"
#include "model/profile.h"

typedef struct {
    const OvTopology *topology;
    bool force_timer; /* as where perf_event is denied */
    const OvJob *job; /* of a command that goes through a launcher */
} OvProfileOptions;

/* Fails as ov_process_run does. A program that crashes or times out still has a profile, and
 * `warnings` (OvWarning) says what is missing from it. */
OvProfile *ov_profile_run(OvHost *host, const OvCommand *command, const OvProfileOptions *options,
                          OvExit *ending, GPtrArray *warnings, GError **error);

/* Each is NULL if this machine offers it, or else the cause and the remedy. */
typedef struct {
    char *perf_event;
    char *counters; /* IPC and cache misses */
    char *libpfm;   /* this processor's floating-point events */
} OvProfilerLacks;

OvProfilerLacks *ov_profiler_lacks(void);
void ov_profiler_lacks_free(OvProfilerLacks *lacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvProfilerLacks, ov_profiler_lacks_free)
