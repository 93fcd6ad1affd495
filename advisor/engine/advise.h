/* The main job: baseline, search, proof, advice. */
#pragma once

#include "base/host.h"
#include "engine/request.h"
#include "model/plan.h"

/* Fails only if the study cannot begin. Later failures and interruptions are in its state. */
OvStudy *ov_advise(OvHost *host, const OvRequest *request, GError **error);

/* What ov_advise would try. Probes the compilers, but builds and runs nothing of the user's. */
OvPlan *ov_advise_plan(OvHost *host, const OvRequest *request, GError **error);
