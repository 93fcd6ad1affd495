/* Where the loop statements of a source file begin and end. Debug information does not say, and
 * compilers often leave no instruction on the line of a `for`. Goes by brackets and keywords alone,
 * so it needs neither flags nor headers, and serves Fortran too. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int first_line; /* of the OpenMP directive before it, else `line` */
    int line;       /* of the `for`, `while` or `do` */
    int head_end_line;
    int end_line;
    bool shares_work;  /* its directive hands chunks to threads, as `omp simd` does not */
    bool tests_at_end; /* its last line is loop control too: `} while (...)`, `end do` */
} OvLoopStatement;

/* OvLoopStatement in order of `line`. */
GArray *ov_loop_statements_of_c(const char *text);
GArray *ov_loop_statements_of_fortran(const char *text, bool fixed_form);
