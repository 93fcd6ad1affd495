/* Where each node stands in the order of evaluation, and the answers that are kept between
 * questions. Like all of core/, it is for source/facts/ alone. */
#pragma once

#include "source/arena.h"
#include "source/facts/calls.h"
#include "source/facts/dependence.h"
#include "source/facts/openmp.h"
#include "source/facts/work.h"

typedef struct OvSum OvSum;
typedef struct OvRoutine OvRoutine;
typedef struct OvSpot OvSpot;

/* A set of keys (keys.h) that may hold some that were never added. */
typedef struct {
    guint64 words[4];
} OvMask;

struct OvSpot {
    const OvNode *node;
    guint begin, end; /* when its evaluation starts and is over; a loop's step follows its body */
    /* The nearest node around it, or itself, that may be passed by: an arm, a loop's body. Unless
     * a jump intervenes, whatever follows the node within its guard runs after it. */
    const OvSpot *guard;
    const OvLoopFacts *loop; /* that repeats it */
    OvRoutine *routine;
    const OvSum *value;
    struct OvCallSite *site;
    const OvAccess *access;
};

typedef struct OvCallSite {
    OvCall call;
    OvSpot *spot;
    OvRoutine *target; /* if the kind is USER */
    OvMask reads, writes;
} OvCallSite;

/* A function or a lambda. The lists of OvSpot are a function's alone, and cover its lambdas. */
struct OvRoutine {
    const OvNode *node;
    const OvSourceFunction *function;
    OvRoutine *whole;     /* the function's own routine */
    GPtrArray *events;    /* what may write: stores, declarations, calls, unread code; by `end` */
    GPtrArray *labels;    /* that a goto can reach; by `begin`, as the next three */
    GPtrArray *cases;     /* that a switch can */
    GPtrArray *jumps;     /* break, continue and goto */
    GPtrArray *names;     /* of variables */
    GPtrArray *calls;     /* OvCall */
    GPtrArray *callers;   /* OvCall; a lambda has these too */
    GHashTable *mentions; /* variable to its `names` */
    struct OvTimeline *timeline;
    OvEffects effects;
    OvMask reads, writes;
    double frequency; /* 0 until it is known */
    bool is_visited;
};

struct OvLoopMemo {
    guint begin, end; /* of the part that is repeated */
    guint first_skip; /* the first continue or goto in it; G_MAXUINT if there is none */
    guint first_exit; /* of `early_exit`, likewise */
    OvSpot head;      /* stands for the moment when an iteration begins */
    GPtrArray *calls;
    GHashTable *inductions;
    const OvBounds *bounds;
    const OvSum *slack; /* is not negative whenever the body runs; NULL if nothing is known */
    GPtrArray *accesses, *nest_accesses, *struct_uses, *scalars;
    GHashTable *written_arrays;
    const OvDependences *dependences;
    const OvWork *work;
    const OvWorksharing *worksharing;
};

struct OvFactsMemo {
    OvArena *arena;
    GHashTable *spots;      /* by node */
    GHashTable *loops;      /* by node */
    GHashTable *routine_of; /* by node */
    GPtrArray *routines;
    GHashTable *interned;
    GHashTable *exposures;
    GHashTable *reaching; /* a word of a directive, to the construct that reaches each routine */
    GHashTable *routine_work;
    guint clock;
    guint depth; /* of the evaluation that is under way */
    bool has_effects, has_frequencies;
};

/* These live as long as the facts. The memory is zeroed; the table compares pointers. */
void *ov_facts_alloc(const OvSourceFacts *facts, gsize size);
GPtrArray *ov_facts_list(const OvSourceFacts *facts);
GHashTable *ov_facts_table(const OvSourceFacts *facts);
#define OV_FACTS_NEW(facts, Type) ((Type *)ov_facts_alloc(facts, sizeof(Type)))

/* Numbers the function's nodes, and adds its loops and routines to the facts. */
void ov_outline_add(OvSourceFacts *facts, const OvSourceFunction *function);

/* NULL outside functions. */
OvSpot *ov_spot(const OvSourceFacts *facts, const OvNode *node);
OvRoutine *ov_routine(const OvSourceFacts *facts, const OvNode *node);

bool ov_spot_holds(const OvSpot *outer, const OvSpot *inner);
bool ov_loop_repeats(const OvLoopFacts *loop, const OvSpot *spot);

/* Whether the variable is made anew in each iteration. */
bool ov_loop_declares(const OvLoopFacts *loop, const OvSymbol *variable);

/* Whether some iterations of its innermost loop may pass it by. */
bool ov_spot_is_conditional(const OvSpot *spot);

/* Whether only a jump can keep an iteration of its innermost loop from it. */
bool ov_spot_is_unguarded(const OvSpot *spot);

/* How many of `spots`, which may be NULL, begin or end before `time`. They are sorted that way. */
guint ov_spots_begun(const GPtrArray *spots, guint time);
guint ov_spots_ended(const GPtrArray *spots, guint time);

/* The last label after `from` by which a jump can come to `time`, or NULL. */
const OvSpot *ov_label_between(const OvSpot *from, guint time);

/* Child `index`, or NULL if there are fewer. */
static inline const OvNode *ov_child(const OvNode *node, guint index)
{
    return index < node->count ? node->children[index] : NULL;
}

static inline OvTypeKind ov_kind_of(const OvType *type)
{
    return type ? type->kind : OV_TYPE_UNKNOWN;
}

static inline bool ov_type_is_scalar(const OvType *type)
{
    OvTypeKind kind = ov_kind_of(type);
    return kind == OV_TYPE_INTEGER || kind == OV_TYPE_REAL || kind == OV_TYPE_COMPLEX ||
           kind == OV_TYPE_POINTER;
}

static inline bool ov_symbol_is_variable(const OvSymbol *symbol)
{
    return symbol && (symbol->kind == OV_SYMBOL_LOCAL || symbol->kind == OV_SYMBOL_PARAMETER ||
                      symbol->kind == OV_SYMBOL_GLOBAL);
}

static inline bool ov_node_is_call(const OvNode *node)
{
    return node->kind == OV_NODE_CALL || node->kind == OV_NODE_CONSTRUCT ||
           node->kind == OV_NODE_NEW || node->kind == OV_NODE_DELETE;
}

/* Whether it may do more than its children show. A statement expression does not, nor __func__. */
static inline bool ov_node_is_unread(const OvNode *node)
{
    while (node->kind == OV_NODE_OTHER && node->count == 1 && node->children[0] &&
           node->children[0]->kind == OV_NODE_OTHER) {
        node = node->children[0];
    }
    const OvNode *only = node->count == 1 ? node->children[0] : NULL;
    bool is_name = only && only->kind == OV_NODE_STRING && ov_kind_of(node->type) != OV_TYPE_VOID;
    return node->kind == OV_NODE_OTHER && !is_name && !(only && only->kind == OV_NODE_BLOCK);
}

static inline bool ov_node_names(const OvNode *node, const OvSymbol *variable)
{
    return node && node->kind == OV_NODE_NAME && node->symbol == variable;
}
