/* The ranks of one profiled run. docs/mpi.md defines each figure. */
#pragma once

#include "model/record.h"

/* One process that the launcher started, with all that it started in turn. */
typedef struct {
    long rank; /* unknown if the launcher does not number them */
    char *host;
    long cpus;              /* that it was allowed on */
    bool sampled;           /* its time is in the profile's rows */
    double seconds;         /* wall time, and the sum of the next three */
    double work_seconds;    /* outside MPI */
    double mpi_seconds;     /* in MPI calls, waiting included */
    double startup_seconds; /* in MPI_Init and MPI_Finalize */
    double cpu_seconds;
    long peak_kib;
    long threads;        /* its largest OpenMP team */
    double wait_seconds; /* at OpenMP barriers, summed over its threads */
    double load_balance; /* between its threads */
} OvRank;
OV_DECLARE_RECORD(OvRank, ov_rank)

typedef struct {
    char *name;
    long calls; /* these two are summed over ranks */
    double seconds;
    double max_rank_seconds;
} OvMpiCall;
OV_DECLARE_RECORD(OvMpiCall, ov_mpi_call)

typedef struct {
    double share;             /* of the ranks' time after start-up */
    double load_balance;      /* between ranks: mean work over maximum work */
    double imbalance_seconds; /* what even work would save */
    GPtrArray *calls;         /* OvMpiCall, longest first */
} OvMpiSummary;
OV_DECLARE_RECORD(OvMpiSummary, ov_mpi_summary)

/* One OpenMP region in one rank. */
typedef struct {
    long rank;
    long threads;
    double seconds;
    double wait_seconds;
    double longest_work_seconds; /* the busiest thread's, summed over phases */
    double imbalance_seconds;
    double load_balance;
} OvRegionRank;
OV_DECLARE_RECORD(OvRegionRank, ov_region_rank)

/* "2 ranks of 1 thread" */
char *ov_split_words(long ranks, long threads);
