/* Where the loop statements of a source file begin and end. Debug information does not say, and
 * compilers often leave no instruction on the line of a `for`. Goes by brackets and keywords alone,
 * so it needs neither flags nor headers, and serves Fortran too. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct OvLoopStatement {
    int first_line; /* of the OpenMP directive before it, else `line` */
    int line;       /* of the `for`, `while` or `do` */
    int head_end_line;
    int end_line;
    bool shares_work;  /* its directive hands chunks to threads, as `omp simd` does not */
    bool tests_at_end; /* its last line is loop control too: `} while (...)`, `end do` */
    int collapses;     /* the number in its directive's `collapse`, or 0 */
    const struct OvLoopStatement *parent; /* both are set by ov_loop_statements_nest */
    bool holds_loop;
} OvLoopStatement;

/* OvLoopStatement in order of `line`. */
GArray *ov_loop_statements_of_c(const char *text);
GArray *ov_loop_statements_of_fortran(const char *text, bool fixed_form);

/* Whether a file's ending is that of Fortran in fixed form. */
bool ov_is_fixed_form(const char *path);

/* Those of a file, by its ending, already nested. Empty if it cannot be read. */
GArray *ov_loop_statements_read(const char *path);

/* Sorts them and links each to the one around it. The array must not grow afterwards. */
void ov_loop_statements_nest(GArray *statements);

/* How many begin, with their directives, at or before a line. */
guint ov_loop_statements_up_to(const GArray *statements, int line);

/* The innermost of nested statements that holds a line, with its directive; NULL if none does. */
const OvLoopStatement *ov_loop_statement_at(const GArray *statements, int line);

/* The number in the `collapse` clause of a directive of `length` bytes, or 0. */
int ov_directive_collapses(const char *directive, size_t length);
