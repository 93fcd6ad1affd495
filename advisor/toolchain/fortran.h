/* What Fortran sources need from each other, read without a compiler. */
#pragma once

#include "model/workload.h"

/* Reorders the sources so that each module is built before its users, and otherwise keeps the
 * user's order. A cycle is left for the compiler to report. */
void ov_fortran_order(OvWorkload *workload);

/* The files that a source pulls in by INCLUDE or #include, and modules built elsewhere. Those that
 * are not beside it or in a -I directory of `flags` are taken for the compiler's own. */
GStrv ov_fortran_inputs(const OvWorkload *workload, char *const *flags, const char *source);
