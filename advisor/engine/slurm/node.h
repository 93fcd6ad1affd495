/* What ovadvise does inside one of its own jobs: the study, told to the mailbox. */
#pragma once

#include "engine/request.h"

/* Whether the batch script started this process. It then ignores --slurm. */
bool ov_node_is_job(void);

/* Makes this job's share of the study, with a knowledge base of its own. False if it fell short;
 * `error` is set only for what could not be told to the mailbox. */
bool ov_node_serve(const OvStudyKind *kind, OvRequest request, GError **error);
