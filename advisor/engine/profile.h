/* One build, profiled once. */
#pragma once

#include "engine/request.h"

extern const OvStudyKind ov_profile_kind;
