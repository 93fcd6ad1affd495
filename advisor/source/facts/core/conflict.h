/* Whether two accesses touch one address in different iterations. */
#pragma once

#include "source/facts/core/motion.h"

typedef struct {
    OvDependenceKind kind;
    bool assumes_rows;
    bool may_overlap; /* `kind` takes distinct pointers to lead to distinct memory */
} OvConflict;

/* Between any two iterations of `loop`. With `inner`, a loop inside it around both accesses, only
 * between iterations that the two loops put in opposite orders. */
OvConflict ov_conflict(const OvAccess *a, const OvAccess *b, const OvLoopFacts *loop,
                       const OvLoopFacts *inner);

/* Whether a pointer to the one type may reach an object of the other. */
bool ov_types_may_overlap(const OvType *a, const OvType *b);

/* Whether the access lies in a variable that each iteration of `loop` makes anew. */
bool ov_access_is_private(const OvAccess *access, const OvLoopFacts *loop);

/* The first base on the way out that is no row or member array. */
const OvAtom *ov_outermost_base(const OvSum *address);
