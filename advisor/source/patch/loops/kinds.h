/* One function for each kind of change to a loop; docs/patches.md describes them. Each appends
 * to `patches` (OvPatch) and returns true, or refuses and returns false. */
#pragma once

#include "source/patch/change.h"

/* A change, with the facts of its loop. */
typedef struct {
    const OvSourceFacts *facts;
    const OvLoopFacts *loop;
    const OvNode *node;
    const OvSymbol *symbol;
    OvRefusal *refusal;
    bool has_new_head; /* a new data layout turns this range-for or iterator loop into a counting
                          one */
} OvRequest;

bool ov_schedule_patches(const OvRequest *request, GPtrArray *patches);
bool ov_simd_patches(const OvRequest *request, GPtrArray *patches);
bool ov_reduction_patches(const OvRequest *request, GPtrArray *patches);
bool ov_padding_patches(const OvRequest *request, GPtrArray *patches);
bool ov_interchange_patches(const OvRequest *request, GPtrArray *patches);
bool ov_hoist_patches(const OvRequest *request, GPtrArray *patches);
bool ov_restrict_patches(const OvRequest *request, GPtrArray *patches);
bool ov_float_patches(const OvRequest *request, GPtrArray *patches);
