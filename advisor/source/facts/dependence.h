/* What one iteration of a loop needs from another. Patches rest on these answers, so "none" is only
 * said where it is shown. OpenMP clauses are not taken as promises. All cover inner loops too. */
#pragma once

#include "source/facts/accesses.h"

typedef enum {
    OV_REDUCE_ADD, /* subtraction from it too */
    OV_REDUCE_MULTIPLY,
    OV_REDUCE_MIN,
    OV_REDUCE_MAX,
    OV_REDUCE_BIT_AND,
    OV_REDUCE_BIT_OR,
    OV_REDUCE_BIT_XOR,
    OV_REDUCE_AND,
    OV_REDUCE_OR,
} OvReduceOperator;

/* As a reduction clause has it: "+", "max". */
const char *ov_reduce_operator_name(OvReduceOperator op);

/* A statement that folds a value into a place: x += e, x = e * x, x++, x = fmax(x, e),
 * x = e < x ? e : x, if (e > x) x = e. `e` does not mention x. */
typedef struct {
    const OvNode *statement;
    const OvNode *target; /* the x that is written */
    const OvNode *value;  /* e; NULL for ++ and --, and for a chain such as x = x + a + b */
    OvReduceOperator op;
} OvUpdate;

bool ov_update_of(const OvNode *statement, OvUpdate *update);

typedef enum {
    OV_SCALAR_INDUCTION, /* moves by a fixed amount in each iteration, beside the counter */
    OV_SCALAR_REDUCTION, /* is used only in updates with one operator */
    OV_SCALAR_PRIVATE,   /* each iteration writes it before it reads it */
    OV_SCALAR_CARRIED,   /* an iteration may read what an earlier one left */
} OvScalarRole;

/* A number or pointer that is declared outside the loop and written in it, but for the counter. */
typedef struct {
    const OvSymbol *variable;
    OvScalarRole role;
    const OvNode *write; /* the first statement or expression that changes it */
    OvReduceOperator op; /* of a reduction */
    bool is_real;
    bool is_conditional; /* some iterations may leave it as it was */
} OvScalar;

/* OvScalar, in the order of their first writes. */
const GPtrArray *ov_loop_scalars(const OvLoopFacts *loop);

/* The entry for this variable, or NULL. */
const OvScalar *ov_loop_scalar(const OvLoopFacts *loop, const OvSymbol *variable);

typedef enum {
    OV_DEPENDENCE_NONE,
    OV_DEPENDENCE_POSSIBLE,
    OV_DEPENDENCE_PROVEN, /* two iterations touch one address, if the loop runs long enough */
} OvDependenceKind;

typedef struct {
    OvDependenceKind kind;
    const OvAccess *write, *other; /* may be the same one */
    /* Both belong to updates with one operator, and the loop touches that array in no other way: a
     * sum into y[i] over j, or a histogram. */
    bool is_reduction;
    OvReduceOperator op;
} OvDependence;

/* Two arrays, at least one written, that are independent unless their pointers overlap. */
typedef struct {
    const OvAccess *write;
    /* NULL if the other is `variable`, a number or pointer that `write` might reach. Either way
     * round: `write` is a mere read if the loop writes that variable. */
    const OvAccess *other;
    const OvSymbol *variable;
} OvOverlap;

typedef struct {
    OvDependenceKind kind; /* the latest kind among `carried`; at least POSSIBLE with an obstacle */
    GPtrArray *carried;    /* OvDependence, proven ones first; a few for each array, not all */
    GPtrArray *overlaps;   /* OvOverlap, one for each pair of arrays; `kind` leaves them out */
    /* What hides accesses or order: a call with side effects, asm, a goto, a volatile, an unknown
     * type, a bound that the loop changes; the loop itself if it has no counter. Else NULL. */
    const OvNode *obstacle;
    const char
        *obstacle_reason; /* completes "the loop ...": "calls a function with side effects" */
    /* Independence rests on each index staying in its row: 0 <= j < n in a[i * n + j] where the
     * bounds do not show it. The user can vouch for that. */
    bool assumes_rows;
} OvDependences;

/* Through memory, between iterations of this loop. Scalars are in ov_loop_scalars. */
const OvDependences *ov_loop_dependences(const OvLoopFacts *loop);

typedef struct {
    bool is_legal;
    const OvNode *obstacle; /* if not: where, */
    const char *reason;     /* and why, completing "the nest ..." */
    /* If it is legal, what that takes for granted: */
    bool reorders_reals;  /* a real sum or product may be taken in another order */
    bool assumes_rows;    /* as above */
    bool assumes_overlap; /* that the overlaps of the outer loop's dependences do not occur */
} OvInterchange;

/* Whether the heads of `outer` and of its only child may be swapped: both canonical, rectangular,
 * no dependence reversed, no counter read afterwards. Directives on them are not looked at. */
OvInterchange ov_loop_interchange(const OvLoopFacts *outer);
