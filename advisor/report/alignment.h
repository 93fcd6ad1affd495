/* Matches the functions of several profiles, so that each is one row. */
#pragma once

#include "model/profile.h"

typedef struct {
    char *name;
    const char *module;
    double most_seconds;
    const OvRow **rows; /* one for each profile; NULL where it has none */
} OvAlignedRow;

/* OvAlignedRow items, by their longest time. They borrow from `profiles` (OvProfile). */
GPtrArray *ov_align_functions(const GPtrArray *profiles);
