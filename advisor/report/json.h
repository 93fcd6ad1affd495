/* The JSON documents. Each begins with the version of their format. */
#pragma once

#include "model/record_json.h"
#include "model/study.h"

char *ov_json_study(const OvStudy *study);
char *ov_json_record(const OvRecordType *type, const void *record);

/* The records as an array under `name`. */
char *ov_json_list(const char *name, const OvRecordType *type, const GPtrArray *records);

/* For a document of one's own making. It takes `members`. */
char *ov_json_document(json_t *members);
json_t *ov_json_study_members(const OvStudy *study);

/* For a document of another format. It takes `value`. */
char *ov_json_text(json_t *value);
