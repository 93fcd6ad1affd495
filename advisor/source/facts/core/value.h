/* The values and addresses of expressions, through local variables and accessor functions. */
#pragma once

#include "source/facts/core/sum.h"

/* Where an expression is evaluated: in its own function, or in an accessor that `call` enters. */
typedef struct OvFrame {
    const OvSourceFacts *facts;
    const OvNode *call;
    const struct OvFrame *outer;
    const OvSpot *site; /* of the outermost call, which is when all of it happens */
    guint depth;
} OvFrame;

/* Neither is ever NULL: what cannot be worked out is an atom of its own. */
const OvSum *ov_value(const OvFrame *frame, const OvNode *expression);
const OvSum *ov_address(const OvFrame *frame, const OvNode *lvalue);

/* The address of the first element of an array or a container, or a pointer's value. */
const OvSum *ov_elements(const OvFrame *frame, const OvNode *expression);

/* The number of elements of an array or a container; NULL for anything else. */
const OvSum *ov_element_count(const OvFrame *frame, const OvNode *expression);

/* An atom for a size that is not fixed. */
const OvSum *ov_size_of(const OvSourceFacts *facts, const OvType *type);

/* What `call` returns and the frame for it, if it is an accessor and frames are not too deep. */
const OvNode *ov_enter_accessor(const OvFrame *frame, const OvNode *call, OvFrame *inner);

/* The argument that a name of the frame's accessor stands for, or NULL. */
const OvNode *ov_argument_for(const OvFrame *frame, const OvNode *name);

/* The spot at whose time `node` is evaluated. */
const OvSpot *ov_frame_spot(const OvFrame *frame, const OvNode *node);

/* An atom for whatever `node` gave. */
const OvSum *ov_unknown_value(const OvFrame *frame, const OvNode *node, bool is_pointer);

/* An atom that is the result of an operation; NULL if `left` is. */
const OvSum *ov_operation(const OvSourceFacts *facts, OvOperator op, const void *identity,
                          const OvSum *left, const OvSum *right);

/* The address of the element that a range-for's variable stands for or copies. */
const OvSum *ov_range_element(const OvLoopFacts *loop);

/* What `lvalue`, which lies at `address`, holds at the time of `reader`. */
const OvSum *ov_load(const OvSourceFacts *facts, const OvSum *address, const OvNode *lvalue,
                     const OvSpot *reader);

/* A variable's value at the time of `reader`; for a reference, the address that it stands for. */
const OvSum *ov_variable_value(const OvSourceFacts *facts, const OvSymbol *variable,
                               const OvSpot *reader);

/* What an assignment, increment or declaration leaves in its target. */
const OvSum *ov_stored_value(const OvSourceFacts *facts, const OvNode *store);

typedef struct {
    const OvSum *start, *step; /* a pointer's step counts bytes */
} OvInduction;

/* If every iteration moves the variable by one amount; else NULL. */
const OvInduction *ov_induction(const OvLoopFacts *loop, const OvSymbol *variable);
