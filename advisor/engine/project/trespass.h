/* Writes to the user's own tree, by paths that a script puts together itself. */
#pragma once

#include "engine/project/project.h"
#include "engine/project/shim.h"

/* For a process that is about to write to a file: the file's copy, if it is one of the user's. */
char *ov_copy_to_write(const OvRelocation *relocation, const OvShimArrival *arrival);

/* Timed runs have no shim, so what they write can only be noticed afterwards. */
void ov_warn_of_changes(const OvProject *project, const char *database, GPtrArray *warnings);
