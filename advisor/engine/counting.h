/* Floating-point operations where no hardware counts them: a second build counts its own. */
#pragma once

#include "engine/workspace.h"

/* Fills in the operations of the contender's profile, or the reason why not. Fails only if
 * interrupted, or if a tool or the disk fails. */
bool ov_count_operations(OvWorkspace *workspace, const OvContender *contender, GError **error);
