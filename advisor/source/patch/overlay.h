/* A view of the user's tree in which the patches are applied, for the builder. It is made of
 * symbolic links: only patched files are copied, and the tree itself is never written. */
#pragma once

#include "base/host.h"
#include "source/patch/patch.h"
#include "toolchain/overlay_check.h"

/* `files` are all OvFile that the parse saw. The view lasts as long as `host`. */
OvOverlay *ov_overlay_make(OvHost *host, const OvWorkload *program, const GPtrArray *files,
                           const GPtrArray *patches, GError **error);
void ov_overlay_free(OvOverlay *overlay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvOverlay, ov_overlay_free)

/* The flags to build with in place of a variant's `flags`. Fails with OV_ERROR_PROGRAM if they hide
 * what is read. The OvBuild must name the overlay, so that the builder checks the rest. */
GStrv ov_overlay_flags(const OvOverlay *overlay, char *const *flags, GError **error);
