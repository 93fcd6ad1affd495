/* What all commands that make a study share: options in, report and exit code out. */
#pragma once

#include "cli/options.h"
#include "engine/request.h"

int ov_run_study(const OvStudyKind *kind, const OvOptions *options, GError **error);
