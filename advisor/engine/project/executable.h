/* Makes sure that --run starts what --build makes. Otherwise every variant would be one program. */
#pragma once

#include "engine/project/project.h"

/* Sets the project's `executable` and the program's name, without running anything. For a script
 * that is a guess. */
bool ov_project_guess_executable(OvProject *project, GError **error);

/* Starts --run and stops it as the program is about to enter main. Fails if that never happens, or
 * if it or a library of the project comes from elsewhere than the private copy. */
bool ov_project_confirm_executable(OvProject *project, double timeout_s, GError **error);
