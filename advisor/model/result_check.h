/* What the comparison of results looked at, and what it found. */
#pragma once

#include "model/record.h"

/* From no evidence to the worst evidence: of several runs' matches, the largest stands. */
typedef enum {
    OV_MATCH_UNCHECKED,
    OV_MATCH_IDENTICAL,
    OV_MATCH_WITHIN_TOLERANCE,
    OV_MATCH_DIFFERENT,
} OvMatch;
extern const char *const ov_match_names[];

/* Fields of the output that say nothing about results, and are not compared. */
typedef struct {
    char *place;  /* "stdout" or a file's name */
    long line;    /* the first of them */
    long lines;   /* how many lines of this shape */
    char *reason; /* "timing", "date", "build banner", "thread count", "--ignore", ... */
    char *text;   /* the first line, as the baseline printed it */
} OvSetAside;
OV_DECLARE_RECORD(OvSetAside, ov_set_aside)

typedef struct {
    double tolerance;       /* relative */
    long compared_numbers;  /* in each run */
    GStrv compared_places;  /* "stdout" and the files */
    char *unchecked_reason; /* NULL if results can be checked; else the cause and the remedy */
    GPtrArray *set_aside;   /* OvSetAside */
} OvResultCheck;
OV_DECLARE_RECORD(OvResultCheck, ov_result_check)
