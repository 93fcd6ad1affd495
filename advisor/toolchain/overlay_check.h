/* A build of patched sources must have read them, and not the originals. */
#pragma once

#include "model/workload.h"

/* As source/patch/overlay.h makes it. */
typedef struct {
    OvWorkload *workload; /* to build with; run the binary as the original program */
    char *root;           /* what debug information has in front of each original path */
    GStrv patched;        /* the original paths of the patched files */
    char *digest;         /* of those paths and their patched texts */
} OvOverlay;

/* `read` are the files that the compiler listed, or NULL if it listed none. Returns why the build
 * must not be used, or NULL if they hold every patched file and the original of none. */
char *ov_overlay_objection(const OvOverlay *overlay, char *const *read);
