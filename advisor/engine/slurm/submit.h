/* Any study, made by Slurm jobs that run the request's command line. Probes and builds nothing. */
#pragma once

#include "engine/request.h"

extern const OvStudyKind ov_slurm_kind;
