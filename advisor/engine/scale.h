/* One build over thread counts and bindings. */
#pragma once

#include "engine/request.h"

extern const OvStudyKind ov_scale_kind;
