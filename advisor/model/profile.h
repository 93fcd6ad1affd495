/* Where the time of one run went. docs/metrics.md defines each figure. */
#pragma once

#include "model/ranks.h"
#include "model/region.h"
#include "model/topology_view.h"

typedef enum {
    OV_CATEGORY_OTHERS,
    OV_CATEGORY_EXE,
    OV_CATEGORY_MPI,
    OV_CATEGORY_OMP,
    OV_CATEGORY_MATH,
    OV_CATEGORY_SYSTEM,
    OV_CATEGORY_PTHREAD,
    OV_CATEGORY_IO,
    OV_CATEGORY_STRING,
    OV_CATEGORY_MEMORY,
} OvCategory;
#define OV_CATEGORY_COUNT (OV_CATEGORY_MEMORY + 1)
extern const char *const ov_category_names[];

/* Percent of all threads' time. */
typedef struct {
    double exe, mpi, omp, math, system, pthread, io, string, memory, others;
} OvCategories;
OV_DECLARE_RECORD(OvCategories, ov_categories)

double *ov_categories_member(OvCategories *categories, OvCategory category);

/* A function or a loop. A name in brackets, such as "[kernel]" or "[libgomp.so.1]", stands for time
 * that belongs to no known function. A loop's figures leave out the loops inside it. */
typedef struct {
    char *name;
    char *module; /* the file's base name */
    char *file;
    long line;
    OvCategory category;
    double coverage;    /* percent of all threads' time */
    double seconds;     /* coverage x wall time, and at most cpu_seconds */
    double cpu_seconds; /* summed over threads */
    double max_thread_seconds;
    double max_rank_seconds;   /* CPU time; unknown without a launcher */
    long threads;              /* those with a sample here */
    double coverage_deviation; /* standard deviations over those threads */
    double seconds_deviation;
    double flops;
    double gflops; /* flops / seconds; for one thread, / its own time */
    double ipc;
    double cache_misses;
    char *compile_options; /* functions only */
    long id;               /* unique among the functions, or among the loops */
    long address; /* in its module, as objdump shows it; unknown in the system's libraries */

    /* Loops only. */
    long parent;      /* the enclosing loop's id; unknown for an outermost loop */
    char *function;   /* the name of the function's row */
    long function_id; /* and its id */
    long end_line;
    double inclusive_coverage; /* with the loops inside it */
    double vector_ratio;       /* 0 to 1 */
    double vector_use;         /* 0 to 1 */
} OvRow;
OV_DECLARE_RECORD(OvRow, ov_row)

/* Sets `flops` and the `gflops` that follows from it. */
void ov_row_set_flops(OvRow *row, double flops);

typedef struct {
    double seconds; /* wall time */
    char *method;   /* "perf_event", "timer" or OV_METHOD_ONEVIEW */
    double rate_hz; /* samples per second of a thread's CPU time */
    long samples;
    double cpu_seconds;         /* all threads' time: what coverage is a share of */
    double kernel_seconds;      /* part of cpu_seconds */
    double lost_seconds;        /* part of cpu_seconds that no sample stands for */
    double blocked_seconds;     /* working threads asleep, summed; not part of cpu_seconds */
    double preempted_seconds;   /* working threads waiting for a CPU, likewise */
    char *flops_source;         /* "counters" or "instrumented"; NULL if there are no flops */
    char *flops_unavailable;    /* then the cause and the remedy */
    char *counters_unavailable; /* why ipc and cache_misses are unknown; else NULL */
    OvCategories *categories;
    GPtrArray *functions;    /* OvRow, hottest first; coverage adds up to 100 */
    GPtrArray *loops;        /* OvRow, by function, each before the loops inside it */
    GPtrArray *regions;      /* OvRegion, longest first */
    OvOpenmpSummary *openmp; /* NULL if no region was seen */
    OvTopologyView *topology;
    GPtrArray *ranks;  /* OvRank; empty without a launcher */
    OvMpiSummary *mpi; /* NULL unless the MPI calls of every rank were timed */
} OvProfile;
OV_DECLARE_RECORD(OvProfile, ov_profile)

#define OV_METHOD_ONEVIEW "oneview"

/* Another tool's has no regions, and may lack a topology and any figure but `seconds`. */
bool ov_profile_is_imported(const OvProfile *profile);

/* How many of the processes with OpenMP regions ran at a time: all the ranks of a job, but only one
 * of a script's steps. */
long ov_profile_concurrency(const OvProfile *profile);

/* The ranks that the rows cover, which are those on the study's own host; 1 without a launcher. */
long ov_profile_sampled_ranks(const OvProfile *profile);

/* The mean wall time of a rank in MPI, with its start-up; 0 if that was not timed. */
double ov_profile_mpi_wall_s(const OvProfile *profile);
