/* Runs a build command on the built copy to see what it asks of the compilers. That is quick, since
 * each call is answered with what the first build made. */
#pragma once

#include "engine/project/project.h"

/* The OvInvocation items; NULL if it could not run. `succeeded` is optional. */
GPtrArray *ov_rehearse(OvProject *project, const char *command, bool *succeeded);

/* Whether the command, with no shim, would compile every source again and link as `override` makes
 * the project's own build do. */
bool ov_command_achieves(OvProject *project, const char *command, const OvOverride *override);

/* What one rehearsal is expected to take. */
double ov_rehearsal_cost_s(const OvProject *project);
