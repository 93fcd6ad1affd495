/* Builds and build commands, whether the program is a list of sources or a project. */
#pragma once

#include "engine/workspace.h"

/* As ov_builder_build. Each build is for the contender at the same index. */
bool ov_build_all(OvWorkspace *workspace, const OvContender *const *contenders, OvBuild *builds,
                  size_t count, double timeout_s, GError **error);

/* The shell command with which the user builds the contender under `flags`, once its patch is
 * applied. Adds to `caveats`, if given, what they must do first. */
char *ov_offered_build(OvWorkspace *workspace, const OvContender *contender, char *const *flags,
                       GStrv *caveats);
