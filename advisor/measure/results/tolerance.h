/* Decides whether two printed numbers are the same result. */
#pragma once

#include "measure/results/text.h"

#define OV_DEFAULT_TOLERANCE 1e-6

/* The sizes of the real results around a number; 0 where there are none. */
typedef struct {
    double largest_in_text;
    double largest_in_line;
    double largest_in_column;
    double typical_in_series; /* in its line or column, if that has enough values to be a series */
} OvSurroundings;

typedef enum {
    OV_NUMBERS_EQUAL,
    OV_NUMBERS_CLOSE,
    OV_NUMBERS_ROUND_OFF, /* far apart as a ratio, but both are noise around zero */
    OV_NUMBERS_DIFFER,
} OvCloseness;

/* For finite numbers of which at least one is a real. A tolerance of 0 allows nothing. */
OvCloseness ov_reals_compare(const OvToken *expected, const OvToken *got, double tolerance,
                             const OvSurroundings *around);

double ov_relative_difference(double expected, double got);

/* Fills in the two sizes that come from the line. */
void ov_surroundings_of_line(OvSurroundings *around, const OvText *text, const OvLine *line);

/* `line` with the sizes of the token's column added. */
OvSurroundings ov_surroundings_of_token(const OvSurroundings *line, const OvText *text,
                                        const OvToken *token);

/* The largest real that is compared and is no residual. */
double ov_largest_result(const OvText *text);
