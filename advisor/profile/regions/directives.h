/* The OpenMP directives of a C, C++ or Fortran file that open a region or may end in a barrier. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OV_PRAGMA_PARALLEL = 1 << 0,
    OV_PRAGMA_BARRIER = 1 << 1,
    OV_PRAGMA_LOOP = 1 << 2, /* and Fortran's "workshare" */
    OV_PRAGMA_SINGLE = 1 << 3,
    OV_PRAGMA_SECTIONS = 1 << 4,
} OvPragmaKind;

typedef struct {
    OvPragmaKind kind;
    int line, last_line;
    int function_end; /* where the function seems to end, going by the layout of the text */
    bool nowait;
} OvPragma;

/* OvPragma in source order. The text may be in any encoding that extends ASCII. */
GArray *ov_pragmas_parse(const char *text);

/* The one written on `line`, or NULL. */
const OvPragma *ov_pragma_at(const GArray *directives, int line);

/* The nearest that ends in a barrier, or NULL. Neither looks past a "parallel". The first looks
 * from `line` back to `first_line`, the second below `line` for one of `kinds`. */
const OvPragma *ov_pragma_before(const GArray *directives, int line, int first_line);
const OvPragma *ov_pragma_after(const GArray *directives, int line, unsigned kinds);
