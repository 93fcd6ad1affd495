/* The main job: baseline, profile, search, proof, advice. */
#pragma once

#include "engine/request.h"

extern const OvStudyKind ov_advise_kind;
