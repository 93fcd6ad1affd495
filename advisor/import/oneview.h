/* Reports of MAQAO ONE View as studies. docs/oneview.md says what is read. */
#pragma once

#include "base/error.h"
#include "model/study.h"

/* `path` is an experiment folder or a table saved as text. The study has one trial for
 * each run, and the findings of the profile rules. `program->source_hash` is a digest of the
 * figures that were read, so it is the same however the report was saved. What is no such report is
 * OV_ERROR_DATA. */
OvStudy *ov_oneview_import(const char *path, GError **error);
