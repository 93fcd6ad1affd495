/* Profile-guided builds: instrument, train, build again. */
#pragma once

#include "engine/workspace.h"

/* The flags of the final build as the user would type them; NULL if the compiler cannot. */
GStrv ov_pgo_flags(OvWorkspace *workspace, OvCompiler *compiler);

/* Fills `build` as ov_builder_build does. `deadline_s` is on the workspace's clock. */
bool ov_pgo_build(OvWorkspace *workspace, const OvContender *contender, double deadline_s,
                  OvBuild *build, GError **error);

/* The same steps as one shell command. */
char *ov_pgo_command(OvWorkspace *workspace, const OvContender *contender);
