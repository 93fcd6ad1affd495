/* One source file into something whose instructions can be read, with the compiler's remarks. */
#pragma once

#include "model/unit.h"
#include "toolchain/compiler.h"

typedef struct {
    OvHost *host;
    const OvUnit *unit;
    const OvCompiler *compiler;
    char *const *flags;
    const char *directory; /* empty; all is written here */
    const char *modules;   /* the directory that Fortran modules are written to and read from */
    gint64 deadline_us;    /* monotonic */
    const char *cache;     /* the builder's; NULL for none */

    char *binary;       /* linked, but not to be run; NULL after a failure or out of time */
    char *failure;      /* the compiler's words */
    GPtrArray *remarks; /* OvRemark with absolute paths; NULL if it gives none that we read */
} OvCompilation;

/* A source that does not compile is a result, not an error. */
bool ov_compile_for_remarks(OvCompilation *compilation, GError **error);

void ov_compilation_clear(OvCompilation *compilation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvCompilation, ov_compilation_clear)
