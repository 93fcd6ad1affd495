/* What one compiler made of one loop. docs/analysis.md says how it is decided. */
#pragma once

#include "model/record.h"

typedef enum {
    OV_CODE_UNKNOWN, /* the file did not compile, or no instruction can be traced to the loop */
    OV_CODE_SCALAR,
    OV_CODE_VECTOR,
    OV_CODE_GONE, /* unrolled whole, replaced by a call such as memset, or never emitted */
} OvLoopCode;

typedef enum {
    OV_BLOCKER_NONE, /* also where the compiler does not say */
    OV_BLOCKER_OUTER_LOOP,
    OV_BLOCKER_ERRNO,
    OV_BLOCKER_REDUCTION, /* of floating-point numbers, whose order must be kept */
    OV_BLOCKER_ALIASING,
    OV_BLOCKER_DEPENDENCE,
    OV_BLOCKER_CALL,
    OV_BLOCKER_CONTROL_FLOW,
    OV_BLOCKER_TRIP_COUNT, /* an early exit too */
    OV_BLOCKER_ACCESS,     /* strides, gathers and scatters */
    OV_BLOCKER_COST,
    OV_BLOCKER_OTHER,
} OvBlocker;

typedef struct {
    char *compiler; /* the driver */
    GStrv flags;    /* the tuning flags that it was compiled with */
    OvLoopCode code;
    char *instruction_set; /* of vector code: "SSE", "AVX", "AVX-512", "NEON" or "SVE" */
    long width_bits;       /* unknown for SVE of any length */
    OvBlocker blocker;
    char *reason;            /* in plain words; for vector code, what still slows it, or NULL */
    long reason_line;        /* in the loop's own file */
    char *remark;            /* the compiler's words */
    bool checks_overlap;     /* the vector loop runs only after a test that arrays do not overlap */
    OvLoopCode relaxed_code; /* with relaxed maths, if that was compiled too */
    double model_cycles;     /* for one iteration of the source loop, by llvm-mca: a model */
} OvLoopVerdict;
OV_DECLARE_RECORD(OvLoopVerdict, ov_loop_verdict)

/* By its name in JSON, such as "trip_count"; none for another word. */
OvBlocker ov_blocker_named(const char *name);
