#include "model/trial.h"

const char *const ov_status_names[] = {"ok",      "duplicate", "build_failed",
                                       "crashed", "timed_out", NULL};
static const char *const PURPOSE_NAMES[] = {"warm_up", "search", "confirm", "profile", NULL};

static const OvField VARIANT_FIELDS[] = {
    OV_FIELD(OvVariant, compiler, TEXT), OV_FIELD(OvVariant, flags, WORDS),
    OV_FIELD(OvVariant, env, SETTINGS),  OV_FIELD(OvVariant, threads, COUNT),
    OV_FIELD(OvVariant, ranks, COUNT),   OV_FIELD(OvVariant, patch, TEXT),
};
OV_DEFINE_RECORD(OvVariant, ov_variant, VARIANT_FIELDS)

static const OvField SPEEDUP_FIELDS[] = {
    OV_FIELD(OvSpeedup, median, REAL),
    OV_FIELD(OvSpeedup, low, REAL),
    OV_FIELD(OvSpeedup, high, REAL),
};
OV_DEFINE_RECORD(OvSpeedup, ov_speedup, SPEEDUP_FIELDS)

bool ov_speedup_is_clear(const OvSpeedup *speedup)
{
    return speedup && speedup->low >= OV_LEAST_CLEAR_SPEEDUP;
}

static const OvField TRIAL_FIELDS[] = {
    OV_FIELD(OvTrial, id, COUNT),
    OV_FIELD(OvTrial, label, TEXT),
    OV_NESTED(OvTrial, variant, RECORD, ov_variant),
    OV_CHOICE(OvTrial, status, ov_status_names),
    OV_FIELD(OvTrial, duplicate_of, COUNT),
    OV_CHOICE(OvTrial, output, ov_match_names),
    OV_FIELD(OvTrial, largest_difference, REAL),
    OV_FIELD(OvTrial, detail, TEXT),
    OV_FIELD(OvTrial, seconds, REAL),
    OV_FIELD(OvTrial, runs, COUNT),
    OV_NESTED(OvTrial, speedup, RECORD, ov_speedup),
    OV_FIELD(OvTrial, confirmed, FLAG),
    OV_NESTED(OvTrial, profile, RECORD, ov_profile),
    OV_NESTED(OvTrial, kernel, RECORD, ov_kernel_cell),
};
OV_DEFINE_RECORD(OvTrial, ov_trial, TRIAL_FIELDS)

static const OvField RUN_FIELDS[] = {
    OV_FIELD(OvRun, trial, COUNT),
    OV_FIELD(OvRun, round, COUNT),
    OV_CHOICE(OvRun, purpose, PURPOSE_NAMES),
    OV_CHOICE(OvRun, status, ov_status_names),
    OV_CHOICE(OvRun, output, ov_match_names),
    OV_FIELD(OvRun, exit_code, COUNT),
    OV_FIELD(OvRun, signal, COUNT),
    OV_FIELD(OvRun, seconds, REAL),
    OV_FIELD(OvRun, user_seconds, REAL),
    OV_FIELD(OvRun, system_seconds, REAL),
    OV_FIELD(OvRun, foreign_seconds, REAL),
    OV_FIELD(OvRun, page_faults, COUNT),
    OV_FIELD(OvRun, peak_kib, COUNT),
    OV_FIELD(OvRun, largest_difference, REAL),
    OV_FIELD(OvRun, detail, TEXT),
};
OV_DEFINE_RECORD(OvRun, ov_run, RUN_FIELDS)
