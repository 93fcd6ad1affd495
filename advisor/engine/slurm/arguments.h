/* What sbatch is asked for: the user's ARGS, and our defaults where those are silent. */
#pragma once

#include "engine/request.h"

#include <signal.h>

/* Warns a job of its time limit. Slurm itself cancels with SIGTERM, so the two can be told apart.
 */
#define OV_TIME_LIMIT_SIGNAL SIGQUIT

/* The command, without the script. `*parts` comes in as the usual number of jobs; --array may
 * change it, up to `most_parts`. Arguments that cannot work are OV_ERROR_USAGE. */
GStrv ov_sbatch_command(const OvRequest *request, guint most_parts, guint *parts, GError **error);
