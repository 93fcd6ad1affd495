/* The arithmetic and the memory traffic of a loop, as it is written. */
#pragma once

#include "source/facts/facts.h"

/* Of one iteration, with both arms of each branch and without inner loops. */
typedef struct {
    /* On reals, with those of the user's functions that it calls. A maths function counts as one.
     */
    long single_operations, double_operations; /* by the precision they compute in */
    long divisions;                            /* among them */
    double flops;        /* their sum; NaN if a type is unknown, or a callee is or has a loop */
    double bytes_used;   /* by accesses that move, each address once; NaN if a size is unknown */
    double bytes_loaded; /* with the rest of each struct or cache line that comes along */
} OvWork;

const OvWork *ov_loop_work(const OvLoopFacts *loop);
