/* What the syntax tree says of a program's loops and functions. docs/analysis.md has the limits.
 *
 * This header has the nests and their bounds; accesses.h, calls.h, dependence.h, openmp.h and
 * work.h have the rest. Answers are computed when first asked for, so one thread at a time may ask.
 * All that is returned as const lives as long as the OvSourceFacts. */
#pragma once

#include "model/source_loop.h"
#include "source/forms.h"

typedef struct OvSourceFacts OvSourceFacts;
typedef struct OvLoopFacts OvLoopFacts;

/* How a loop's start and bound vary. Of the two, the later kind counts. */
typedef enum {
    OV_BOUNDS_INVARIANT, /* the same throughout the nest */
    OV_BOUNDS_SHIFTED,   /* they move with an outer counter and the trip count stays, as a tile's */
    OV_BOUNDS_TRIANGULAR, /* the trip count is arithmetic on an outer counter */
    OV_BOUNDS_FROM_ARRAY, /* read from memory at a place that an outer loop moves: row pointers */
    OV_BOUNDS_UNKNOWN,    /* no counter, or they change in some other way */
} OvBoundsKind;

typedef struct {
    /* An integer, pointer or iterator that the test compares and that moves by the same amount in
     * each iteration; or a range-for's variable. NULL if there is none, and then so is the rest. */
    const OvSymbol *counter;
    const OvNode *start;   /* NULL if the loop's head does not set it, and for a range-for */
    const OvNode *bound;   /* a range-for's range */
    OvOperator comparison; /* as if the counter stood on the left; NONE for a range-for */
    long step;             /* in elements for a pointer; 0 unless it is constant */
    long trips;            /* OV_UNKNOWN unless it is constant; an early exit may cut it short */
    OvBoundsKind kind;
    const OvLoopFacts *varies_with; /* the innermost outer loop that the bounds move with */
    bool is_canonical; /* `omp for` and `omp simd` accept it: the head's form, and no early exit */
} OvBounds;

struct OvLoopFacts {
    const OvNode *node;
    const OvSourceFunction *function;
    const OvLoopFacts *parent; /* NULL for the outermost in its function, or in its lambda */
    long depth;                /* 0 without a parent */
    GPtrArray *inner;          /* OvLoopFacts whose parent this is; never NULL */
    const OvNode *early_exit;  /* the first break, return or goto that leaves it, or NULL */
    bool is_repeat;            /* an earlier loop has the same text: another template instance */
    OvSourceFacts *facts;
    struct OvLoopMemo *memo;
};

struct OvSourceFacts {
    const OvSyntax *syntax;
    /* OvLoopFacts, by function and then in source order. A macro's do ... while (0) is none. */
    GPtrArray *loops;
    struct OvFactsMemo *memo;
};

/* `syntax` must outlive the result. */
OvSourceFacts *ov_source_facts_new(const OvSyntax *syntax);
void ov_source_facts_free(OvSourceFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvSourceFacts, ov_source_facts_free)

/* The innermost loop that repeats `node`, or NULL. A loop's own node gives that loop; its start
 * belongs to the loop around it. */
const OvLoopFacts *ov_loop_at(const OvSourceFacts *facts, const OvNode *node);

/* The function that holds `node`, or NULL. */
const OvSourceFunction *ov_function_at(const OvSourceFacts *facts, const OvNode *node);

/* Whether `loop` is `outer` or inside it. */
bool ov_loop_within(const OvLoopFacts *loop, const OvLoopFacts *outer);

/* The inner loop that is all of this one's body, or NULL. */
const OvLoopFacts *ov_loop_only_child(const OvLoopFacts *loop);

const OvBounds *ov_loop_bounds(const OvLoopFacts *loop);

/* Whether `expression`, which is inside `loop`, has the same value in all iterations, provided that
 * distinct pointers do not overlap. */
bool ov_loop_invariant(const OvLoopFacts *loop, const OvNode *expression);

/* Whether the loop declares or may change the variable itself, also in its calls. */
bool ov_loop_changes(const OvLoopFacts *loop, const OvSymbol *variable);

/* Whether a pointer or reference to the variable may exist: its address is taken, a reference that
 * is not const is bound to it, or a lambda uses it. */
bool ov_variable_escapes(const OvSourceFacts *facts, const OvSymbol *variable);

/* Whether this mention may change the variable or field: by an assignment or a step, or as scanf
 * and std::swap do. A pointer that is kept may do so later; see ov_variable_escapes. */
bool ov_use_may_write(const OvNode *use);

/* Whether nothing can change it after its declaration. */
bool ov_keeps_first_value(const OvSourceFacts *facts, const OvSymbol *variable);

/* Whether the value that `variable` has when `statement` ends may be read later. */
bool ov_variable_live_after(const OvSourceFacts *facts, const OvSymbol *variable,
                            const OvNode *statement);

/* All but the coverage, the reason and the verdicts. */
OvSourceLoop *ov_loop_describe(const OvLoopFacts *loop);
