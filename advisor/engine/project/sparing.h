/* A search that rebuilds only the hot files, where a project's builds are slow. */
#pragma once

#include "engine/search.h"
#include "engine/workspace.h"

/* As ov_search, for any program. The finalists are built in full, so a claim never rests on a
 * partial build. */
bool ov_search_sparingly(OvWorkspace *workspace, OvFinalists *finalists, GError **error);
