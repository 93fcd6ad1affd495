/* Reads and writes of memory in loops, and how they move. A variable that is one number or pointer
 * is no access; dependence.h tells of those. */
#pragma once

#include "source/facts/facts.h"

/* Followed through local pointers, references and indices, and through accessor functions. */
typedef struct {
    const OvNode *node; /* all of a[i].x, *p or domain.x(i) */
    const OvLoopFacts *loop;
    /* The variable or field that holds or points to the array: `a` also for p.x after P &p = a[i],
     * `m_x` for domain.x(i). For a member of a lone object, that member. NULL if unknown. */
    const OvSymbol *storage;
    const OvType *element; /* of that array, with all dimensions taken off */
    const OvSymbol *field; /* of `element`, if that is a struct and not all of it is meant */
    const OvType *type;    /* of what is read or written */
    bool is_element;       /* false for a member of a lone object, as this->n or grid->cells */
    bool is_read, is_written;
    bool is_conditional; /* some iterations of `loop` may pass it by */
    bool is_guarded;     /* by an atomic or critical construct */
    const struct OvPlace *place;
} OvAccess;

typedef enum {
    OV_STRIDE_CONSTANT, /* the same address in each iteration */
    OV_STRIDE_UNIT,     /* the next or the previous element */
    OV_STRIDE_N,        /* a fixed distance other than that, or the next row of an a[i][j] */
    OV_STRIDE_INDIRECT, /* the index or pointer is itself read from a place that moves */
    OV_STRIDE_UNKNOWN,
} OvStrideKind;

typedef struct {
    OvStrideKind kind;
    long bytes; /* the distance, without its sign; OV_UNKNOWN unless it is constant */
} OvStride;

/* The OvAccess in the loop's test, step and body, in source order; not those of inner loops. */
const GPtrArray *ov_loop_accesses(const OvLoopFacts *loop);

/* The same with those of inner loops. */
const GPtrArray *ov_nest_accesses(const OvLoopFacts *loop);

/* The access whose `node` this is, or NULL. */
const OvAccess *ov_access_at(const OvSourceFacts *facts, const OvNode *node);

/* From one iteration of `loop` to the next, at the same iteration of each inner loop. `loop`
 * is the access's own or one around it. */
OvStride ov_access_stride(const OvAccess *access, const OvLoopFacts *loop);

/* Whether both reach the same array by the same pointers. */
bool ov_accesses_share_array(const OvAccess *a, const OvAccess *b);

/* What one loop, without its inner loops, uses of one array of structs that it moves through. */
typedef struct {
    const OvAccess *first;
    OvStruct *record;
    GPtrArray *fields;   /* OvSymbol, in the struct's order; all, if whole elements are used */
    OvStrideKind stride; /* the latest kind among its accesses */
    long bytes_used;     /* of one element */
    long bytes_loaded; /* the element, or the 64-byte lines of a larger one that hold the fields */
    bool is_written;
} OvStructUse;

/* OvStructUse. */
const GPtrArray *ov_loop_struct_uses(const OvLoopFacts *loop);
