#include "model/slurm_job.h"

static const char *const STATE_NAMES[] = {"unknown",   "completed", "failed",
                                          "cancelled", "timed_out", NULL};

static const OvField JOB_FIELDS[] = {
    OV_FIELD(OvSlurmJob, id, TEXT),           OV_CHOICE(OvSlurmJob, state, STATE_NAMES),
    OV_FIELD(OvSlurmJob, host, TEXT),         OV_FIELD(OvSlurmJob, first_trial, COUNT),
    OV_FIELD(OvSlurmJob, trial_count, COUNT),
};
OV_DEFINE_RECORD(OvSlurmJob, ov_slurm_job, JOB_FIELDS)
