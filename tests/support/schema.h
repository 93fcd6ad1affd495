/* Holds JSON to the published schema, with python3-jsonschema. */
#pragma once

#include "model/record_json.h"

#define SCHEMA_PATH OV_SOURCE_DIR "/advisor/report/ovadvise.schema.json"
#define SCHEMA_CHECKER "/usr/bin/python3", OV_SOURCE_DIR "/tests/support/check_json.py"

/* The validator is slow to start, so it sees all documents at once as the test program exits, and
 * fails that. What has no "schema" number, such as SARIF or NULL, is passed over. */
void check_json_at_exit(char *const *arguments, json_t *document);
