/* Counts floating-point operations without hardware counters, by running a second build:
 *
 *   1. Compile each source as for the profiled binary, but with -S, and instrument the result.
 *   2. Assemble these files with the same flags and -w; link in the same order, with the runtime.
 *   3. Run that program as the profiled one was run, with ov_flops_environment added.
 *   4. If it ended as expected, call ov_flops_fill.
 *
 * The message of each failure is fit for OvProfile's `flops_unavailable`. */
#pragma once

#include "base/error.h"
#include "model/profile.h"

/* Copies x86-64 or aarch64 assembly from gcc, gfortran or clang, with a counter in each basic block
 * that computes. The paths may be the same. Fails for output that is not machine code yet, as under
 * link-time optimization. */
bool ov_flops_instrument(const char *path, const char *output_path, GError **error);

/* Writes the runtime's source into a directory and returns the path of its C file. Compile it with
 * `DRIVER -x c -O2 -fPIE -c`, without the program's flags. */
char *ov_flops_write_runtime(const char *directory, GError **error);

/* NAME=VALUE that makes the program leave its counts in `directory`: absolute, and empty so far. */
char *ov_flops_environment(const char *directory);

/* Sets `flops` and `gflops` of the functions and loops of `binary`, the file that was profiled, and
 * the profile's `flops_source`. Rows of code that was not counted, such as a library's, stay
 * unknown. A failure leaves the profile as it was. */
bool ov_flops_fill(OvProfile *profile, const char *binary, const char *directory, GError **error);
