/* The JSON documents. Each begins with the version of their format. */
#pragma once

#include "model/study.h"

char *ov_json_study(const OvStudy *study);
char *ov_json_record(const OvRecordType *type, const void *record);

/* The records as an array under `name`. */
char *ov_json_list(const char *name, const OvRecordType *type, const GPtrArray *records);
