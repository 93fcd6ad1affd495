/* The counts of a counting run, moved to the instructions of the binary that was profiled.
 *
 * Both programs come from the same compiler output, so the n-th floating-point instruction of a
 * function is the same in both. A function where they differ after all stays unknown. */
#pragma once

#include "binary/module.h"

typedef struct {
    uint64_t address;
    double flops;
} OvInstructionFlops;

typedef struct {
    const OvFunction *function;
    GArray *instructions; /* OvInstructionFlops, over all threads and processes; NULL if unknown */
} OvFunctionFlops;

/* OvFunctionFlops for the functions of the instrumented sources that `module` has. */
GArray *ov_flop_counts_read(const char *directory, OvModule *module, GError **error);
