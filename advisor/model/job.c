#include "model/job.h"

static const char *const STATE_NAMES[] = {"unknown",   "completed", "failed",
                                          "cancelled", "timed_out", NULL};

static const OvField JOB_FIELDS[] = {
    OV_FIELD(OvJob, id, TEXT),           OV_CHOICE(OvJob, state, STATE_NAMES),
    OV_FIELD(OvJob, host, TEXT),         OV_FIELD(OvJob, first_trial, COUNT),
    OV_FIELD(OvJob, trial_count, COUNT),
};
OV_DEFINE_RECORD(OvJob, ov_job, JOB_FIELDS)
