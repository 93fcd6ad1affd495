/* The steps of a counting run, in the current directory. */
#pragma once

#include "support/shell.h"

/* Builds ./plain and ./counted. The linker's driver also compiles the runtime. */
void build_both(Fixture *fixture, const char *compiler, const char *linker, char *const *sources);

/* Runs both behind `runner`, demands the same output, and leaves the counts in ./counts. */
void run_both(Fixture *fixture, const char *runner, const char *arguments);
