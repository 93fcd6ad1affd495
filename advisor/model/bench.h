/* What the built-in kernels measure: rates, the machine's roofs, and a loop's place under them. */
#pragma once

#include "model/record.h"

/* A trial's cell in the matrix of its kernel. */
typedef struct {
    char *name;
    char *variant;
    char *flag_set;
    long reference; /* the id of the trial that its speedup is measured against */
    long bytes;     /* the size that was asked for; unknown if it takes none */
    long repetitions;
    double gflops;        /* these two are unknown for a kernel that counts none */
    double gbytes;        /* a second */
    double barrier_share; /* waits over the time of all threads; unknown on one thread */
} OvKernelCell;
OV_DECLARE_RECORD(OvKernelCell, ov_kernel_cell)

typedef enum {
    OV_ROOF_BANDWIDTH, /* in GB/s */
    OV_ROOF_FLOPS,     /* in GFLOP/s */
    OV_ROOF_LATENCY,   /* in seconds */
} OvRoofKind;
extern const char *const ov_roof_kind_names[];

typedef struct {
    char *kernel;
    OvRoofKind kind;
    long threads;
    char *compiler; /* that reached it; a latency belongs to its OpenMP runtime */
    long bytes;     /* what the cache holds, for all these threads; unknown for memory */
    double value;
    long bench; /* the study that measured it */
} OvRoof;
OV_DECLARE_RECORD(OvRoof, ov_roof)

typedef enum {
    OV_BOUND_MEMORY,
    OV_BOUND_COMPUTE,
} OvBound;

typedef struct {
    long bench; /* the study that measured the roofs */
    char *roof; /* the kernel of the lower one, at this loop's operations per byte */
    OvBound bound;
    long threads;
    double intensity; /* operations per byte loaded, from the source; unknown if it loads none */
    double gflops;    /* measured, in the baseline */
    double limit_gflops;
    double limit_ratio; /* gflops over that; above 1 if the loop beat its roof */
} OvRooflinePoint;
OV_DECLARE_RECORD(OvRooflinePoint, ov_roofline_point)
