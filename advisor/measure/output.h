/* What one run left behind. */
#pragma once

#include <glib.h>

typedef struct {
    char *name; /* as the user would call it: relative to the working directory, or absolute */
    char *path; /* where its bytes are, until the next run */
} OvWrittenFile;

typedef struct {
    const char *stdout_path;
    const GPtrArray *files; /* OvWrittenFile, created or changed by the run, in order of name */
    char *const *arguments; /* echoes of these are no results */
    long threads;
    double wall_s;
    long ranks; /* below 1 without a launcher */
} OvOutput;
