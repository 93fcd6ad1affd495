/* From what the jobs left in the mailbox to the user's own, stored study. */
#pragma once

#include "engine/request.h"

/* `endings` are OvEnding items. Jobs on unlike nodes give several studies: all are stored, and the
 * first is returned, with a warning that names the others. Fails only if no job left one. Removes
 * the mailbox, unless a study in it cannot be read. */
OvStudy *ov_gather_study(const OvRequest *request, const char *mailbox, const GArray *endings,
                         bool was_interrupted, GError **error);
