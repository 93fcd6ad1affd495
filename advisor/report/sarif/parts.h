/* The parts of a SARIF log. For sarif/ alone. */
#pragma once

#include "model/record_json.h"
#include "model/study.h"

/* The run's `originalUriBaseIds`; NULL if the study has no directory. */
json_t *ov_sarif_bases(const OvStudy *study);

/* An `artifactLocation`. A relative `file` starts from the program's directory. */
json_t *ov_sarif_artifact(const OvStudy *study, const char *file);
json_t *ov_sarif_location(const OvStudy *study, const OvFinding *finding);

/* The same in another study of the program, wherever the finding's line has moved. */
char *ov_sarif_fingerprint(const OvStudy *study, const OvFinding *finding);

/* A fix's `artifactChanges`, from a diff of ov_patches_diff; NULL if it changes nothing. */
json_t *ov_sarif_changes(const OvStudy *study, const char *diff);
