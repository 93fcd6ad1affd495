/* What a search will need of the compilers and the source, done beside the baseline's build. */
#pragma once

#include "engine/workspace.h"

/* Starts threads that probe each compiler's flags and parse the source. */
void ov_groundwork_start(OvWorkspace *workspace);

/* Returns when none is under way. It must precede a run, which they would disturb, and any question
 * to a compiler. */
void ov_groundwork_wait(OvWorkspace *workspace);

/* Tries in one probe each tweak that has one spelling. Only a compiler's first call does anything.
 */
void ov_probe_tweaks_together(const OvWorkspace *workspace, OvCompiler *compiler);
