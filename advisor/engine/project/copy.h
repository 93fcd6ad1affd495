/* The private copy of a project: what goes into it, and what makes its build start afresh there. */
#pragma once

#include "measure/workdir.h"
#include "model/workload.h"

/* The user's directories that the build needs, the working directory first, and all that is in
 * them. Fails if those that it cannot do without are too large. */
bool ov_project_survey(OvHost *host, const OvWorkload *program, OvTrees *trees, GError **error);

/* Once `trees` are copied: leads the absolute paths in text files to the copy, and makes what an
 * earlier build left there older than any source. */
bool ov_project_prepare_copy(OvWorkdir *workdir, const OvWorkload *program, const OvTrees *trees,
                             GError **error);

/* Whether this file of the copy was built earlier, and not again since. */
bool ov_is_left_over(const char *copy);

/* Writes `text` for the user's file `path`, under each name that it has in the copy. */
bool ov_project_write(OvWorkdir *workdir, const char *path, const char *text, GError **error);

/* A value of CMakeCache.txt, given its text; NULL if it is not set. */
char *ov_cmake_cache_value(const char *cache, const char *name);
