/* How a program's time falls with its thread count, under one binding. */
#pragma once

#include "model/trial.h"

typedef struct {
    long trial;
    long threads;
    double speedup;    /* over the fewest threads, unbound */
    double efficiency; /* speedup over the growth in threads */
} OvScalingPoint;
OV_DECLARE_RECORD(OvScalingPoint, ov_scaling_point)

typedef struct {
    char *binding;     /* "default", "close" or "spread" */
    long ranks;        /* at every point; unknown without a launcher */
    GPtrArray *points; /* OvScalingPoint, measured, from the fewest threads */
    long knee_threads; /* the fewest that reach nine tenths of the best speedup */

    /* Amdahl's law, fitted to the points. Unknown with fewer than two. */
    double serial_fraction;
    double fit_error; /* the largest relative miss; unknown with two points, which always fit */
    long extrapolated_threads;
    double extrapolated_speedup; /* not measured */
} OvScaling;
OV_DECLARE_RECORD(OvScaling, ov_scaling)
