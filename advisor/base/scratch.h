/* A directory in TMPDIR that does not outlive this process, however it ends.
 *
 * A janitor process removes it once we and our launchers are gone. If the janitor is killed with
 * us, the next ovadvise of this user on this computer finds the directory unlocked and removes it.
 */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    char *path;
    char *plain_path; /* leads to the same place, and has no space, colon, $ or % */
    int directory_fd;
    int lifeline_fd; /* the janitor waits until every copy of it is closed */
    int lock_fd;
    pid_t janitor;
} OvScratch;

/* Forks, so call it before any thread. */
OvScratch *ov_scratch_new(GError **error);

/* Removes the directory. */
void ov_scratch_free(OvScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvScratch, ov_scratch_free)
