/* Which loop of the source each loop of the machine code came from. */
#pragma once

#include "binary/loop_forest.h"
#include "binary/loops.h"

/* Sets `source` and `end_line` of every loop. `edges` is the function's control flow. `statements`
 * keeps the OvLoopStatement of each source file between calls. */
void ov_loop_lines_assign(OvModule *module, const OvFunction *function, const GArray *edges,
                          GHashTable *statements, OvFunctionLoops *loops);
