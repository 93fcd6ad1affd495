/* OpenMP parallel regions and their barriers, timed exactly. docs/metrics.md defines each metric.
 * A phase is the stretch of one execution of a region that ends at a barrier. */
#pragma once

#include "model/ranks.h"

/* One thread number's time, summed over executions and processes. */
typedef struct {
    long thread; /* as omp_get_thread_num has it */
    double work_seconds;
    double wait_seconds;
} OvThreadTime;
OV_DECLARE_RECORD(OvThreadTime, ov_thread_time)

typedef enum {
    OV_BARRIER_CLOSING,     /* the end of the region */
    OV_BARRIER_EXPLICIT,    /* "omp barrier" */
    OV_BARRIER_WORKSHARE,   /* the end of a "for", "sections" or "single" */
    OV_BARRIER_RUNTIME,     /* inside the runtime, for a reduction or copyprivate */
    OV_BARRIER_UNSPECIFIED, /* explicit or workshare: under gcc only the source tells which */
} OvBarrierKind;

/* A barrier, with the phases that end at it. */
typedef struct {
    char *file;
    long line;
    OvBarrierKind kind;
    long calls;          /* passes of a whole team */
    double work_seconds; /* these two are summed over threads */
    double wait_seconds;
    double load_balance;
    double imbalance_seconds;
    GPtrArray *per_thread; /* OvThreadTime */
} OvBarrier;
OV_DECLARE_RECORD(OvBarrier, ov_barrier)

typedef struct {
    char *file; /* of the pragma; unknown without debug information */
    long line;
    char *function; /* the function that holds the pragma */
    char *module;
    long calls;
    long threads;   /* the largest team */
    long processes; /* that ran it: divide sums by this for one process's wall time */
    double seconds; /* from fork to join, summed over calls */
    double seconds_per_call;
    double work_seconds; /* these two are summed over threads */
    double wait_seconds;
    double load_balance;      /* mean work over maximum work, each summed over phases */
    double imbalance_seconds; /* of `seconds`, what even work would save */
    double
        overhead_seconds; /* of `seconds`, what fork, join and barriers add to the longest work */
    double overhead_seconds_per_call;
    bool has_tasks;        /* a task run at a barrier counts as work */
    bool has_nested;       /* it opened further regions, whose time counts as its work */
    bool is_nested;        /* it ran inside another, so its time is part of that one's too */
    GPtrArray *per_thread; /* OvThreadTime */
    GPtrArray *barriers;   /* OvBarrier, in source order with the closing one last */
    GPtrArray *ranks;      /* OvRegionRank, in order; empty without a launcher */
} OvRegion;
OV_DECLARE_RECORD(OvRegion, ov_region)

/* A whole run. With several processes, times are the mean over those that opened a region. */
typedef struct {
    char *runtime; /* the library's name: "libgomp", "libomp" */
    long processes;
    long threads;          /* the largest team */
    double seconds;        /* from the start of the process to its end */
    double serial_seconds; /* outside every region */
    double serial_share;
    double barrier_share;                /* waits over the time of all threads */
    double speedup_perfect_openmp;       /* if all time in the runtime vanished */
    double speedup_perfect_balance;      /* the same, with the regions' work spread evenly */
    double speedup_perfect_distribution; /* the same, with the serial time spread too */
} OvOpenmpSummary;
OV_DECLARE_RECORD(OvOpenmpSummary, ov_openmp_summary)
