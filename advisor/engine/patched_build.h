/* Builds and profiles of patched sources, which exist only in an overlay of the user's tree. */
#pragma once

#include "engine/workspace.h"

/* Points a contender's build at its patched sources; one without patches is left as it is. If they
 * cannot be laid out, its trial fails. */
void ov_prepare_patched_build(OvWorkspace *workspace, OvContender *contender);

/* Gives the places in a patched contender's profile the user's own paths; the lines stay those of
 * the patched text. */
void ov_profile_leave_overlay(const OvWorkspace *workspace, const OvContender *contender,
                              OvProfile *profile);

/* Changes those lines to the ones that they have before the patch. */
void ov_profile_unpatch_lines(const OvWorkspace *workspace, const OvContender *contender,
                              OvProfile *profile);
