/* Small projects for the tests of --build. Their gain is planted: kernel.c sleeps unless it is
 * built with -ffast-math, and says on standard error how it was built. */
#pragma once

#include "support/cli.h"

extern const char MAIN_C[];   /* calls kernel() */
extern const char KERNEL_C[]; /* needs -DSIZE and OpenMP */

#define COMPILE "gcc -O2 -fopenmp -DSIZE=1000 "

/* Writes those two as main.c and kernel.c. */
void write_sources(void);

/* A study of one flag set under one compiler, as JSON. */
#define TRY_FAST_MATH(fixture, compiler, ...)                                                      \
    ovadvise(fixture, "--compiler", compiler, "--flag-set", "-O3 -ffast-math", "--threads", "1",   \
             "--format", "json", __VA_ARGS__)

/* Names, times and contents of all below `directory`. */
char *tree_digest(Fixture *fixture, const char *directory);

/* Requires a proved gain, runs the advice as the user would, and returns what that printed. */
char *follow_advice(Fixture *fixture, const Result *result);
