/* A study of a program that has been searched before: its winner is proved again, not looked for.
 */
#pragma once

#include "engine/confirm.h"
#include "engine/reading.h"

/* The latest full search of this program on this machine, if it found a gain and the program has
 * hardly changed; else NULL. The source must be diagnosed. */
OvStudy *ov_earlier_search(OvWorkspace *workspace);

/* Confirms that study's advice on fresh runs, and leaves the contest only a third of that study's
 * time. If the options ask for more than that study did, or its advice no longer holds, `winners`
 * has no recommendation and the time is given back. */
bool ov_confirm_again(OvWorkspace *workspace, const OvStudy *earlier, OvWinners *winners,
                      GError **error);

/* The build that it advised, patches included, for a new search to start from. Has no compiler if
 * it cannot be made again. */
OvChoice ov_earlier_winner(OvWorkspace *workspace, const OvStudy *earlier);

/* Leaves a finished search's advice for later studies. */
void ov_remember(OvWorkspace *workspace, const OvWinners *winners);
