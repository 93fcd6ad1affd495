/* What all commands that make a study share: options in, report and exit code out. */
#pragma once

#include "base/host.h"
#include "cli/options.h"
#include "engine/request.h"
#include "model/plan.h"

typedef struct {
    const char *name;
    OvStudy *(*study)(OvHost *host, const OvRequest *request, GError **error);
    OvPlan *(*plan)(OvHost *host, const OvRequest *request, GError **error);
} OvStudyKind;

int ov_run_study(const OvStudyKind *kind, const OvOptions *options, GError **error);
