/* Something that limits how far a study can be trusted, with its remedy. */
#pragma once

#include "model/record.h"

typedef struct {
    char *code; /* stable, for scripts: "foreign_load" */
    char *message;
} OvWarning;
OV_DECLARE_RECORD(OvWarning, ov_warning)

/* Appends to a list of OvWarning, unless the same warning is there already. */
void ov_warn(GPtrArray *warnings, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);

bool ov_warned(const GPtrArray *warnings, const char *code);
