/* The figures of a row, from the samples that fell in it. Does no I/O. */
#pragma once

#include "binary/module.h"
#include "model/profile.h"
#include "profile/sampling/sampler.h"

/* A site of the tally, placed in its module. */
typedef struct {
    const OvSampledSite *site;
    bool of_counter;
    const OvFunction *function; /* NULL outside the user's functions */
    uint64_t address;
} OvHit;

typedef struct OvColumns OvColumns;

/* `profile` gives the wall and CPU time. Both arguments must outlive the result. */
OvColumns *ov_columns_new(const OvSampling *sampling, const OvProfile *profile);
void ov_columns_free(OvColumns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvColumns, ov_columns_free)

/* For time of which no thread is known. */
void ov_columns_fill_time(const OvColumns *columns, OvRow *row, double cpu_seconds);

/* Reorders `hits`, an array of OvHit. */
void ov_columns_fill(const OvColumns *columns, OvRow *row, GArray *hits);
