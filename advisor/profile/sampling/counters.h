/* Which hardware events to sample on this processor, from rules/counters.ini. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OV_METRIC_CYCLES,
    OV_METRIC_INSTRUCTIONS,
    OV_METRIC_CACHE_MISSES,
    OV_METRIC_FLOPS,
    OV_METRIC_COUNT,
} OvMetric;

/* A metric is the sum of its counters' events times their weights. */
typedef struct {
    OvMetric metric;
    double weight;
    uint32_t type; /* these three as in perf_event_attr */
    uint64_t config;
    uint64_t period;
    double total; /* after the run: its events, scaled to the whole run; NAN if not counted */
} OvCounter;

typedef struct {
    GArray *counters;                   /* OvCounter */
    char *unavailable[OV_METRIC_COUNT]; /* NULL, or the cause and the remedy */
} OvCounterPlan;

/* A plan with no counters. */
OvCounterPlan *ov_counter_plan_new(void);
void ov_counter_plan_free(OvCounterPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvCounterPlan, ov_counter_plan_free)

/* Whether the kernel can count these shows only when they are opened. */
OvCounterPlan *ov_counter_plan_for_this_cpu(void);

/* Gives up a metric. The first reason stands. */
void ov_counter_plan_drop(OvCounterPlan *plan, OvMetric metric, const char *reason);

/* Why cycles, instructions or cache misses were given up; NULL if none was. */
const char *ov_counter_plan_why_no_generic(const OvCounterPlan *plan);
