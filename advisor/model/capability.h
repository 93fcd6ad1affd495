/* Something that this machine offers or lacks. */
#pragma once

#include "model/record.h"

typedef struct {
    char *name;
    bool available;
    char *detail; /* what there is; or why it is missing and how to get it */
} OvCapability;
OV_DECLARE_RECORD(OvCapability, ov_capability)

/* Appends to a list of OvCapability. */
void ov_capability_add(GPtrArray *list, const char *name, bool available, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
