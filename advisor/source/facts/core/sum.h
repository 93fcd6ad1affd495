/* Values as polynomials over atoms. Equal ones are one object, so compare pointers. A result that
 * would be too large is NULL, and so is any result from a NULL. */
#pragma once

#include "source/facts/core/outline.h"

typedef enum {
    OV_ATOM_ITERATION, /* of `loop`: 0, 1, 2, ... */
    OV_ATOM_OBJECT,    /* the address of the variable `symbol` */
    OV_ATOM_INNER,     /* the address `left` of a row or member array, which indices stay within */
    OV_ATOM_LOAD,      /* what the address `left` holds since `anchor`; a container's elements */
    OV_ATOM_OPERATION, /* `op` or the function `identity` of `left` and `right` */
    OV_ATOM_SIZE,      /* a size or a count of the type `identity` that is not fixed; 1 or more */
    OV_ATOM_VALUE,     /* what `anchor` gave, or left in `symbol`, when it last ran */
} OvAtomKind;

typedef struct OvAtom {
    OvAtomKind kind;
    OvOperator op;
    const OvSum *left, *right;
    const OvSpot *anchor; /* NULL for the entry to the function */
    const OvLoopFacts *loop;
    const OvSymbol *symbol; /* the variable or field */
    const void *identity;   /* tells apart what is otherwise equal; of a load, its first key */
    const OvSum *bytes;     /* of the array or the loaded value at `left` */
    bool is_fresh;          /* a pointer from an allocator */
    bool is_owned;          /* a container's elements, which no other container has */
    bool is_pointer;
    bool is_chased; /* a pointer that each iteration loads anew, as p = p->next */

    /* No part of its identity: */
    guint serial, weight;
} OvAtom;

enum {
    OV_MOST_FACTORS = 4,
    OV_MOST_TERMS = 16
};

typedef struct {
    long factor;
    const OvAtom *atoms[OV_MOST_FACTORS]; /* by serial; unused ones are NULL */
} OvTerm;

/* A number, or with a base an address; then the rest counts bytes. */
struct OvSum {
    const OvAtom *base;
    long constant;
    guint count, weight;
    OvTerm terms[];
};

GHashTable *ov_interned_new(void);

const OvAtom *ov_atom(const OvSourceFacts *facts, OvAtom atom);
const OvAtom *ov_iteration(const OvLoopFacts *loop);

const OvSum *ov_sum_constant(const OvSourceFacts *facts, long value);
const OvSum *ov_sum_of_atom(const OvSourceFacts *facts, const OvAtom *atom);

/* `offset` with `base`, which may be NULL, in the place of its own. */
const OvSum *ov_sum_rebase(const OvSourceFacts *facts, const OvSum *offset, const OvAtom *base);
const OvSum *ov_sum_pointer(const OvSourceFacts *facts, const OvAtom *base);

/* a + factor * b. Two addresses can only be subtracted, and only with one base. */
const OvSum *ov_sum_add(const OvSourceFacts *facts, const OvSum *a, long factor, const OvSum *b);
const OvSum *ov_sum_shift(const OvSourceFacts *facts, const OvSum *sum, long amount);
const OvSum *ov_sum_multiply(const OvSourceFacts *facts, const OvSum *a, const OvSum *b);

/* An address as an offset from what holds its rows and member arrays. */
const OvSum *ov_sum_flatten(const OvSourceFacts *facts, const OvSum *address);

/* The terms that `divisor` divides exactly, divided by it. */
const OvSum *ov_sum_quotient(const OvSourceFacts *facts, const OvSum *sum, OvTerm divisor);

/* The factor of `atom` in the terms that have it. */
const OvSum *ov_sum_slope(const OvSourceFacts *facts, const OvSum *sum, const OvAtom *atom);

bool ov_sum_is_constant(const OvSum *sum);
guint ov_term_degree(const OvTerm *term);
long ov_greatest_divisor(long a, long b);

/* Whether it may differ between two evaluations within one run of `loop`. */
bool ov_atom_varies(const OvAtom *atom, const OvLoopFacts *loop);
bool ov_term_varies(const OvTerm *term, const OvLoopFacts *loop);
bool ov_sum_varies(const OvSum *sum, const OvLoopFacts *loop);
