/* A Slurm job that made a study, or a part of one. */
#pragma once

#include "model/record.h"

typedef enum {
    OV_JOB_UNKNOWN, /* Slurm did not say how it ended */
    OV_JOB_COMPLETED,
    OV_JOB_FAILED,
    OV_JOB_CANCELLED,
    OV_JOB_TIMED_OUT,
} OvSlurmJobState;

typedef struct {
    char *id; /* as squeue has it: "17", or "17_2" in an array */
    OvSlurmJobState state;
    char *host;
    long first_trial; /* its place in the study's trials; in a comparison, this job's baseline */
    long trial_count;
} OvSlurmJob;
OV_DECLARE_RECORD(OvSlurmJob, ov_slurm_job)
