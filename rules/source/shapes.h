/* Small questions about the tree that several rules ask. */
#pragma once

#include "source/facts/calls.h"
#include "source/facts/dependence.h"

/* The variable that is given the value of `node`, as its initial value, by = or as an argument. */
const OvSymbol *ov_receiver_of(const OvSourceFacts *facts, const OvNode *node);

/* Whether a test between it and `root`, or the top of its function, may pass it by. */
bool ov_node_is_in_branch(const OvNode *node, const OvNode *root);

/* The `a` of a, a[i], *a, &a[i], a[i].x and s.a[i]; else NULL. */
const OvSymbol *ov_storage_named(const OvNode *node);

bool ov_node_is_real(const OvNode *node);

/* Whether each iteration of `loop` takes it a fixed distance further. */
bool ov_moves_in_order(const OvAccess *access, const OvLoopFacts *loop);

/* Whether an iteration may read a scalar that an earlier one left. */
bool ov_carries_a_scalar(const OvLoopFacts *loop);
