/* Runs a program under perf_event or, where that is denied, under the timer library. */
#pragma once

#include "base/process.h"
#include "profile/sampling/counters.h"
#include "profile/sampling/tally.h"

/* One run, added up but not yet interpreted. */
typedef struct {
    OvTally *tally;
    OvCounterPlan *plan;
    OvExit ending;
    bool by_timer;
} OvSampling;

/* Takes over `plan`. */
OvSampling *ov_sampling_new(OvCounterPlan *plan);
void ov_sampling_free(OvSampling *sampling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvSampling, ov_sampling_free)

/* Fails as ov_process_run does. Set `by_timer` first to leave perf_event untried. */
bool ov_sampling_run(OvSampling *sampling, OvHost *host, const OvCommand *command,
                     GPtrArray *warnings, GError **error);
