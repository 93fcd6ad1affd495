/* Compares lines of a run with the reference's, field by field. */
#pragma once

#include "measure/results/reference.h"
#include "measure/results/tolerance.h"

/* A line of the reference and a line of the run, and a field of each. Any may be NULL. */
typedef struct {
    const OvLine *expected_line, *got_line;
    OvToken *expected;
    const OvToken *got;
} OvSpot;

typedef void OvChangeFunction(const OvSpot *spot, OvCloseness closeness, void *data);

typedef struct {
    const OvReference *reference;
    const OvText *run;
    OvChangeFunction *on_change; /* for each compared field that is not equal; may be NULL */
    void *data;

    guint differences;      /* fields and lines */
    guint sure_differences; /* leaving out fields that may yet turn out to be timings or the like */
    OvSpot first_difference;
    bool misaligned; /* a line is missing, extra, or has other fields: nothing later is compared */
    guint aligned_lines;
    OvSpot misalignment;
    bool inexact;
    double largest_difference;
    OvSpot largest;
} OvComparison;

/* Compares the first `most` pairs of two lists of OvLine, and adds to the lower fields. */
void ov_compare_lines(OvComparison *comparison, const GPtrArray *expected, const GPtrArray *got,
                      guint most);

/* The same for one pair of fields; `line` describes the expected one's line. */
void ov_compare_field(OvComparison *comparison, const OvSpot *spot, const OvSurroundings *line);

/* One line, such as: stdout line 3: "sum 41" where the baseline has "sum 42". */
char *ov_spot_describe(const OvComparison *comparison, const OvSpot *spot);
