/* Builds one variant of a project, and checks that the variant is what came out. */
#pragma once

#include "engine/project/project.h"

/* What turns the project's own build into one with this compiler and these flags. */
OvOverride ov_project_override(const OvProject *project, const OvCompiler *compiler,
                               char *const *flags);

/* Fills `build` as ov_builder_build does. `patches` are OvPatch items. */
bool ov_project_build(OvProject *project, OvBuild *build, const GPtrArray *patches,
                      double timeout_s, GError **error);
