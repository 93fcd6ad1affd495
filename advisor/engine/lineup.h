/* Times and profiles a fixed set of variants side by side. Nothing is searched or recommended. */
#pragma once

#include "engine/workspace.h"

/* Every contender of the contest runs every round, against the first. One whose results differ is
 * still timed, and warned of. Fails as ov_baseline_start does. */
bool ov_lineup_run(OvWorkspace *workspace, GError **error);

/* The contest's contenders as the one stage of a plan. */
OvPlan *ov_lineup_plan(OvWorkspace *workspace, const char *title);
