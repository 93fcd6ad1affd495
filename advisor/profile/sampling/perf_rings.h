/* perf events on a process and all that it starts, with one ring for each CPU. */
#pragma once

#include "base/error.h"
#include "profile/sampling/counters.h"
#include "profile/sampling/queue.h"

#include <sys/types.h>

typedef struct OvPerfRings OvPerfRings;

/* Sampling begins when `pid` or a child of it next calls exec. A counter that cannot be opened is
 * no failure: its metric is dropped from `plan`. */
OvPerfRings *ov_perf_rings_open(pid_t pid, OvCounterPlan *plan, OvTally *tally, GError **error);
void ov_perf_rings_free(OvPerfRings *rings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvPerfRings, ov_perf_rings_free)

/* Appends a struct pollfd for each ring, which is ready when a quarter of the ring is full. */
void ov_perf_rings_watch(const OvPerfRings *rings, GArray *watched);
void ov_perf_rings_drain(OvPerfRings *rings, OvEventQueue *queue);

/* After the run: sets each counter's total. */
void ov_perf_rings_read_totals(const OvPerfRings *rings, OvCounterPlan *plan);
