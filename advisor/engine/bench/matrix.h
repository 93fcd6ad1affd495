/* One kernel's matrix: compilers x flag sets x variants x threads, through the usual contest. */
#pragma once

#include "engine/workspace.h"
#include "model/kernel.h"

typedef struct {
    OvWorkspace *bench; /* whose study gets the trials */
    const OvKernel *kernel;
    const char *directory; /* of the sources */
    const char *matrix_file;
    const GArray *threads; /* long, from most to fewest */
    double seconds;        /* what it should take */
    double slack_s;        /* what it may take beyond that, for enough rounds to have intervals */
    double deadline_s;     /* on the bench's clock: no round begins that would end later */
} OvMatrixRequest;

/* Adds the trials and their runs only if every cell was timed. Fails if the kernel does not build
 * or run, or if the deadline comes before the end of its first round. */
bool ov_matrix_run(const OvMatrixRequest *request, GError **error);

/* Adds its variants to the plan as one stage, unless no compiler can build it. */
void ov_matrix_plan(const OvMatrixRequest *request, OvPlan *plan);
