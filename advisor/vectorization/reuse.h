/* A compilation's files in the build cache, so that a later study need not compile again. */
#pragma once

#include "vectorization/compile.h"

/* The make rule that the compiler must write into the compilation's directory. */
#define OV_COMPILATION_RULE "rule"

/* NULL if it cannot be reused. Fortran cannot: later units need the modules that it writes. */
char *ov_compilation_key(const OvCompilation *compilation, char *driver);

/* Whether all of the files `names` are now in its directory; otherwise none is. */
bool ov_compilation_recall(const OvCompilation *compilation, const char *key, char *const *names);

/* `started_us` is the real time before the compiler began. */
void ov_compilation_keep(const OvCompilation *compilation, const char *key, char *driver,
                         char *const *names, gint64 started_us);
