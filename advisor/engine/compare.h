/* Versions of a program, compilers and flag sets, or stored studies, side by side. */
#pragma once

#include "engine/request.h"

/* Each source is one version of the program, crossed with the compilers and flag sets. */
extern const OvStudyKind ov_compare_kind;

/* A study, itself not stored, with the profiled trials of the stored ones. `ids` holds long items.
 */
OvStudy *ov_compare_stored(const char *database, const GArray *ids, GError **error);
