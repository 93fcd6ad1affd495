/* What the compiler calls of a project's first build say about its sources and flags. */
#pragma once

#include "engine/project/project.h"

/* Fills `compiled` and `units`, while the copy still holds the build. */
void ov_project_list_units(OvProject *project);

/* Sets the project's driver and flags, and the program's sources, root and cflags. */
bool ov_project_describe_program(OvProject *project, const OvCatalog *catalog, GPtrArray *warnings,
                                 GError **error);
