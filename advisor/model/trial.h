/* One way to build and run the program, and what came of trying it. */
#pragma once

#include "model/bench.h"
#include "model/profile.h"
#include "model/result_check.h"

typedef struct {
    char *compiler; /* the driver to call */
    GStrv flags;    /* all that it needs but sources, -o and libraries */
    GStrv env;      /* beside OMP_NUM_THREADS, which `threads` sets */
    long threads;   /* of each rank */
    long ranks;     /* unknown without a launcher */
    char *patch;
} OvVariant;
OV_DECLARE_RECORD(OvVariant, ov_variant)

/* Baseline time over variant time: above 1 means faster. */
typedef struct {
    double median;
    double low, high; /* covers the true median at least 95 % of the time; NAN with few rounds */
} OvSpeedup;
OV_DECLARE_RECORD(OvSpeedup, ov_speedup)

/* Two copies of one binary can differ for good, by nearly this. */
#define OV_LEAST_CLEAR_SPEEDUP 1.02

/* Whether the interval lies well above 1. `speedup` may be NULL. */
bool ov_speedup_is_clear(const OvSpeedup *speedup);

typedef enum {
    OV_STATUS_OK,
    OV_STATUS_DUPLICATE,
    OV_STATUS_BUILD_FAILED,
    OV_STATUS_CRASHED,
    OV_STATUS_TIMED_OUT,
} OvStatus;
extern const char *const ov_status_names[];

typedef struct {
    long id; /* within its study; runs refer to it */
    char *label;
    OvVariant *variant;
    OvStatus status;
    long duplicate_of; /* the id of the trial that was measured in its place */
    OvMatch output;
    double largest_difference;
    char *detail;   /* why it failed or differed, or where the largest difference is */
    double seconds; /* median */
    long runs;
    OvSpeedup *speedup;
    bool confirmed; /* `seconds` and `speedup` come from fresh runs, after the search */
    OvProfile *profile;
    OvKernelCell *kernel; /* of a bench */
} OvTrial;
OV_DECLARE_RECORD(OvTrial, ov_trial)

typedef enum {
    OV_PURPOSE_WARM_UP,
    OV_PURPOSE_SEARCH,
    OV_PURPOSE_CONFIRM,
    OV_PURPOSE_PROFILE,
} OvPurpose;

/* One execution. Runs of the same round were made back to back, in random order. */
typedef struct {
    long trial;
    long round;
    OvPurpose purpose;
    OvStatus status;
    OvMatch output;
    long exit_code;
    long signal;
    double seconds;
    double user_seconds;
    double system_seconds;
    double foreign_seconds; /* CPU time that others used meanwhile, on the CPUs we may use */
    long page_faults;
    long peak_kib;
    double largest_difference;
    char *detail;
} OvRun;
OV_DECLARE_RECORD(OvRun, ov_run)
