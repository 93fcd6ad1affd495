/* The call graph, and what each function reads and writes beyond its own variables. */
#pragma once

#include "source/facts/core/keys.h"

/* Fills in each call's OvCallSite, and each routine's calls, callers and effects, once. */
void ov_effects_find(const OvSourceFacts *facts);

/* What an accessor returns: a function or lambda that is one return statement, and writes nothing.
 * NULL for any other call. */
const OvNode *ov_accessor_result(const OvSourceFacts *facts, const OvNode *call);

/* Of the node itself: a call, a directive on it, or code that the tree does not show. */
OvEffects ov_spot_effects(const OvSpot *spot);

/* The variable or `this` that an lvalue is a part of, without passing a pointer; else NULL. */
const OvNode *ov_lvalue_owner(const OvNode *lvalue);

/* The first construct in `span` that governs no statement, as a barrier; else NULL. */
const OvConstruct *ov_lone_directive(const OvSourceFunction *function, OvSpan span);
