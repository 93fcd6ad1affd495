/* What ovadvise and ov-rank say to each other. The user's launcher starts ov-rank once for each
 * rank, and ov-rank starts the program.
 *
 * Its arguments are the OvRankArgument values in order, then changes to the environment, "--" and
 * the program's argv, as for ov-launch. In the directory it leaves the program's standard output,
 * and beside it its standard error and an OvRankRecord, which it writes before the start and
 * again after the end. */
#pragma once

#include "probe/launch.h"

#define OV_RANK_OUTPUT_FORMAT "%s.%d.%d" /* host, rank, pid */
#define OV_RANK_STDERR_SUFFIX ".err"
#define OV_RANK_RECORD_SUFFIX ".rank"

/* For the program's preloads, ov-rank sets these to its number, or -1, and to its output's name. */
#define OV_RANK_VARIABLE "OVADVISE_RANK"
#define OV_RANK_NAME_VARIABLE "OVADVISE_RANK_NAME"

/* A directory. As a process exits, libov-mpi.so appends to the file of that name in it a line for
 * each MPI function: its name, calls and nanoseconds. */
#define OV_MPI_CALLS_VARIABLE "OVADVISE_MPI_CALLS"

typedef enum {
    OV_RANK_DIRECTORY = 1,
    OV_RANK_STUDY_PID, /* of ovadvise */
    OV_RANK_EXECUTABLE,
    OV_RANK_ENVIRONMENT,
} OvRankArgument;

typedef struct {
    char host[72];
    int32_t rank; /* -1 if the launcher does not say */
    int32_t pid;  /* of ov-rank */
    int32_t program_pid;
    int32_t cpus; /* that it may run on */
    uint8_t is_open_mpi;
    uint8_t descends_from_study;
    uint8_t has_ended;
    uint8_t unused[5];
    double start_s; /* on its host's monotonic clock */
    OvExit ending;
} OvRankRecord;

_Static_assert(sizeof(OvRankRecord) == 104 + sizeof(OvExit), "it crosses a process boundary");
