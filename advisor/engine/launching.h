/* Tries the user's launcher before anything is built, to see what it really gives the ranks. */
#pragma once

#include "engine/workspace.h"

/* Sets the workspace's seats and rank counts. May add a binding option to the study's launcher. */
bool ov_launching_prepare(OvWorkspace *workspace, GError **error);

/* The thread counts (long) worth trying in each of the baseline's ranks, from most to fewest. */
GArray *ov_thread_counts_of_rank(const OvWorkspace *workspace);
