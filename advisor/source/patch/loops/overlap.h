/* Whether two pointers or arrays reach the same memory, followed through assignments and callers.
 */
#pragma once

#include "source/facts/dependence.h"
#include "source/patch/loops/kinds.h"

typedef enum {
    OV_MEMORY_APART,
    OV_MEMORY_UNKNOWN,
    OV_MEMORY_SHARED, /* both visibly come from one array */
} OvMemoryKind;

typedef struct {
    OvMemoryKind kind;
    const OvNode *cause; /* the call or assignment that makes them share; NULL for one symbol */
} OvMemoryRelation;

/* Of the memory that two variables or fields hold or point to. Either may be NULL, for unknown. */
OvMemoryRelation ov_storage_relation(const OvSourceFacts *facts, const OvSymbol *a,
                                     const OvSymbol *b);

/* Refuses if the two visibly share memory, and adds an assumption unless they are shown not to. */
bool ov_assume_apart(const OvRequest *request, OvPatch *patch, const OvSymbol *a,
                     const OvSymbol *b);

/* The same for all that the independence of a loop's iterations rests on. */
bool ov_assume_no_overlaps(const OvRequest *request, OvPatch *patch, const OvLoopFacts *loop);

/* The call of malloc, calloc or their kin, or the new, that `value` is under its casts; or NULL. */
const OvNode *ov_allocation_of(const OvNode *value);
