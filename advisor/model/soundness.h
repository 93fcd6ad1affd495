/* How the parts of a study fit together. The engine makes no other, and the reports rely on it. */
#pragma once

#include "base/error.h"
#include "model/study.h"

/* The most loops around another. */
#define OV_DEEPEST_LOOP 200

/* For a study that has its required fields (see parcel_json.c). Fails with OV_ERROR_DATA. */
bool ov_study_is_sound(const OvStudy *study, GError **error);
