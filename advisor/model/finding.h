/* A cause of lost time, with its evidence and what came of trying its remedy. */
#pragma once

#include "model/trial.h"

typedef enum {
    OV_FINDING_NOT_TRIED,
    OV_FINDING_PROVED,
    OV_FINDING_NO_GAIN,
    OV_FINDING_SLOWER,
    OV_FINDING_OUTPUT_CHANGED,
    OV_FINDING_BUILD_FAILED,
    OV_FINDING_PREDICTED, /* nothing was run */
} OvFindingStatus;
extern const char *const ov_finding_status_names[];

/* The lines around a finding, as they were when it was made. */
typedef struct {
    long first_line;
    char *text; /* UTF-8; each line ends with "\n" */
} OvExcerpt;
OV_DECLARE_RECORD(OvExcerpt, ov_excerpt)

typedef struct {
    char *rule;
    char *file; /* unknown for a finding about the whole run */
    long line;
    char *message;    /* what is wrong, and what to do */
    char *evidence;   /* the measured figures */
    long trial;       /* whose profile shows it */
    double most_gain; /* the speedup if it cost nothing: a bound, not a measurement */
    double coverage;  /* percent of the measured time that it touches */
    OvFindingStatus status;
    char *remedy;       /* the label of the variant that was tried against it */
    char *against;      /* and of the one that it was timed against */
    OvSpeedup *speedup; /* on fresh runs */
    char *patch;
    GStrv assumptions; /* of the patch, which only the user can vouch for */
    char *refusal;     /* why no patch was written, with the place */
    OvExcerpt *excerpt;
} OvFinding;
OV_DECLARE_RECORD(OvFinding, ov_finding)
