/* Calls, what they may do, and who calls whom. */
#pragma once

#include "source/facts/facts.h"

typedef enum {
    OV_CALL_MATHS,     /* of <math.h>, <cmath> or <complex.h>; std::min, std::max and abs too */
    OV_CALL_PURE,      /* another of the library's that changes nothing, as size() */
    OV_CALL_ALLOCATOR, /* malloc, free, new, delete, a container's constructor, resize, push_back */
    OV_CALL_OPENMP,    /* omp_get_thread_num, ... */
    OV_CALL_IO,
    OV_CALL_USER, /* a function or lambda whose body is in the user's files */
    OV_CALL_UNKNOWN,
} OvCallKind;

/* What may happen, here or in any function that is called from here. */
typedef enum {
    OV_EFFECT_READS = 1 << 0,     /* memory or globals, beyond its own variables */
    OV_EFFECT_WRITES = 1 << 1,    /* likewise */
    OV_EFFECT_ERRNO = 1 << 2,     /* set by a maths function */
    OV_EFFECT_ALLOCATES = 1 << 3, /* or frees */
    OV_EFFECT_IO = 1 << 4,        /* or ends the program */
    OV_EFFECT_OPENMP = 1 << 5,    /* a directive, or a call of the runtime */
    OV_EFFECT_THREAD_NUMBER =
        1 << 6,                 /* depends on which thread runs it, or on how many there are */
    OV_EFFECT_UNKNOWN = 1 << 7, /* anything at all */
} OvEffects;

/* Whether it matters how often and in which order code with these effects runs. */
static inline bool ov_effects_are_lasting(OvEffects effects)
{
    return effects & ~(OV_EFFECT_READS | OV_EFFECT_ERRNO);
}

typedef struct {
    const OvNode *node; /* CALL, CONSTRUCT, NEW or DELETE */
    const char *name;   /* "new" and "delete" too; "" through a pointer */
    OvCallKind kind;
    OvEffects effects;
    const OvSourceFunction *caller;
    const OvSourceFunction *callee; /* NULL for a lambda, and unless the kind is USER */
    const OvLoopFacts *loop;        /* the innermost around it, or NULL */
    bool is_accessor;    /* it only returns an expression, which the facts read in its place */
    bool is_conditional; /* some iterations of `loop` may pass it by */
} OvCall;

/* The call that this node is, or NULL. */
const OvCall *ov_call_at(const OvSourceFacts *facts, const OvNode *node);

/* The OvCall in the loop's test, step and body, in source order; not those of inner loops. */
const GPtrArray *ov_loop_calls(const OvLoopFacts *loop);

/* Of all calls, directives and unreadable statements in `root`; its own accesses do not count. */
OvEffects ov_effects_of_calls(const OvSourceFacts *facts, const OvNode *root);

OvEffects ov_function_effects(const OvSourceFacts *facts, const OvSourceFunction *function);

/* The OvCall that it makes, and those that name it. Never NULL. */
const GPtrArray *ov_function_calls(const OvSourceFacts *facts, const OvSourceFunction *function);
const GPtrArray *ov_function_callers(const OvSourceFacts *facts, const OvSourceFunction *function);

/* Whether it may have other callers: its address is taken, or it is virtual. */
bool ov_function_address_taken(const OvSourceFacts *facts, const OvSourceFunction *function);

/* Guesses for ranking, never for showing: how often in one run a function is entered, and a loop's
 * body runs. They multiply trip counts through callers, with a fixed guess for each unknown one. */
double ov_function_frequency(const OvSourceFacts *facts, const OvSourceFunction *function);
double ov_loop_frequency(const OvLoopFacts *loop);
