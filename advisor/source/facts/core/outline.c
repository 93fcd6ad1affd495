#include "source/facts/core/outline.h"

#include "source/tokens.h"

#include <string.h>

void *ov_facts_alloc(const OvSourceFacts *facts, gsize size)
{
    return ov_arena_take(facts->memo->arena, size);
}

GPtrArray *ov_facts_list(const OvSourceFacts *facts)
{
    return ov_arena_list(facts->memo->arena);
}

GHashTable *ov_facts_table(const OvSourceFacts *facts)
{
    return ov_arena_table(facts->memo->arena);
}

typedef struct {
    OvSourceFacts *facts;
    OvRoutine *routine;
    OvLoopFacts *loop;
    const OvSpot *guard; /* NULL makes the node its own guard */
} Position;

static void number(Position at, const OvNode *node);

static Position guarded(Position at)
{
    at.guard = NULL;
    return at;
}

static OvRoutine *add_routine(OvSourceFacts *facts, const OvNode *node,
                              const OvSourceFunction *function, OvRoutine *whole)
{
    OvRoutine *routine = OV_FACTS_NEW(facts, OvRoutine);
    *routine = (OvRoutine){node, function, whole ? whole : routine};
    routine->callers = ov_facts_list(facts);
    g_hash_table_insert(facts->memo->routine_of, (void *)node, routine);
    g_ptr_array_add(facts->memo->routines, routine);
    return routine;
}

static bool runs_once(const OvNode *loop)
{
    const OvNode *test = loop->children[OV_LOOP_TEST];
    long value;
    return loop->kind == OV_NODE_DO && test && ov_node_constant(test, &value) && value == 0;
}

static void number_loop(Position at, const OvSpot *spot)
{
    const OvNode *node = spot->node;
    OvLoopFacts *loop = OV_FACTS_NEW(at.facts, OvLoopFacts);
    *loop = (OvLoopFacts){.node = node,
                          .function = at.routine->function,
                          .parent = at.loop,
                          .depth = at.loop ? at.loop->depth + 1 : 0,
                          .inner = ov_facts_list(at.facts),
                          .facts = at.facts,
                          .memo = OV_FACTS_NEW(at.facts, struct OvLoopMemo)};
    loop->memo->first_skip = loop->memo->first_exit = G_MAXUINT;
    loop->memo->calls = ov_facts_list(at.facts);
    g_ptr_array_add(at.facts->loops, loop);
    g_hash_table_insert(at.facts->memo->loops, (void *)node, loop);
    if (at.loop) {
        g_ptr_array_add(at.loop->inner, loop);
    }

    bool is_range = node->kind == OV_NODE_RANGE_FOR;
    number(at, node->children[is_range ? OV_LOOP_TEST : OV_LOOP_START]);
    loop->memo->begin = ++at.facts->memo->clock;
    at.loop = loop;
    at.guard = spot;
    if (node->kind != OV_NODE_DO) {
        number(at, node->children[is_range ? OV_LOOP_START : OV_LOOP_TEST]);
    }
    number(guarded(at), node->children[OV_LOOP_BODY]);
    number(guarded(at), node->children[node->kind == OV_NODE_DO ? OV_LOOP_TEST : OV_LOOP_STEP]);
    loop->memo->end = ++at.facts->memo->clock;
}

/* The first child that may be passed by. */
static guint first_guarded_child(const OvNode *node)
{
    switch (node->kind) {
    case OV_NODE_IF:
    case OV_NODE_SWITCH:
    case OV_NODE_CONDITIONAL:
        return 1;
    case OV_NODE_BINARY:
        return node->op == OV_OP_AND || node->op == OV_OP_OR ? 1 : G_MAXUINT;
    case OV_NODE_OTHER:
    case OV_NODE_DO:
    case OV_NODE_LAMBDA:
        return 0;
    default:
        return G_MAXUINT;
    }
}

static OvSpan first_token(const OvNode *node)
{
    return ov_token_at(node->span.file, node->span.begin);
}

static void list_at_begin(OvRoutine *whole, OvSpot *spot)
{
    const OvNode *node = spot->node;
    if (node->kind == OV_NODE_NAME && ov_symbol_is_variable(node->symbol)) {
        g_ptr_array_add(whole->names, spot);
    } else if (node->kind == OV_NODE_LABEL) {
        bool is_case = ov_token_is(first_token(node), "case default");
        g_ptr_array_add(is_case ? whole->cases : whole->labels, spot);
    } else if (node->kind >= OV_NODE_BREAK && node->kind <= OV_NODE_RETURN) {
        g_ptr_array_add(whole->jumps, spot);
    }
}

static void number(Position at, const OvNode *node)
{
    if (!node || node->kind == OV_NODE_STRUCT || node->kind == OV_NODE_TYPEDEF ||
        (node->kind == OV_NODE_FUNCTION && node != at.routine->node)) {
        return;
    }
    struct OvFactsMemo *memo = at.facts->memo;
    OvSpot *spot = OV_FACTS_NEW(at.facts, OvSpot);
    at.guard = at.guard ? at.guard : spot;
    *spot = (OvSpot){node, ++memo->clock, 0, at.guard, at.loop, at.routine};
    g_hash_table_insert(memo->spots, (void *)node, spot);
    list_at_begin(at.routine->whole, spot);

    if (ov_node_is_loop(node) && !runs_once(node)) {
        number_loop(at, spot);
    } else if (!node->is_sizeof) {
        guint first_guarded = first_guarded_child(node);
        if (node->kind == OV_NODE_LAMBDA) {
            at.routine = add_routine(at.facts, node, at.routine->function, at.routine->whole);
            at.loop = NULL;
            at.guard = spot;
            first_guarded = G_MAXUINT;
        }
        for (guint i = 0; i < node->count; i++) {
            number(i >= first_guarded ? guarded(at) : at, node->children[i]);
        }
    }
    spot->end = ++memo->clock;
    if (node->kind == OV_NODE_ASSIGN || node->kind == OV_NODE_VARIABLE ||
        node->kind == OV_NODE_INITIALIZER || ov_node_is_unread(node) ||
        ov_node_is_increment(node) || ov_node_is_call(node)) {
        g_ptr_array_add(at.routine->whole->events, spot);
    }
}

static void note_jump(const OvSpot *jump, GHashTable *labels)
{
    const OvNode *node = jump->node;
    const OvSpot *label = NULL;
    if (node->kind == OV_NODE_GOTO && !node->in_macro) {
        g_autofree char *name = ov_span_text(ov_token_after(first_token(node)));
        label = g_hash_table_lookup(labels, name);
    }
    bool is_near = node->kind == OV_NODE_BREAK || node->kind == OV_NODE_CONTINUE;
    for (OvLoopFacts *loop = (OvLoopFacts *)jump->loop; loop; loop = (OvLoopFacts *)loop->parent) {
        if (is_near && (loop != jump->loop || ov_jump_owner(node) != loop->node)) {
            return;
        }
        if (node->kind == OV_NODE_CONTINUE || (label && ov_loop_repeats(loop, label))) {
            loop->memo->first_skip = MIN(loop->memo->first_skip, jump->begin);
            return;
        }
        if (!loop->early_exit) {
            loop->early_exit = node;
            loop->memo->first_exit = jump->begin;
        }
    }
}

void ov_outline_add(OvSourceFacts *facts, const OvSourceFunction *function)
{
    OvRoutine *routine = add_routine(facts, function->node, function, NULL);
    routine->events = ov_facts_list(facts);
    routine->labels = ov_facts_list(facts);
    routine->cases = ov_facts_list(facts);
    routine->jumps = ov_facts_list(facts);
    routine->names = ov_facts_list(facts);
    routine->calls = ov_facts_list(facts);
    number((Position){facts, routine}, function->node);

    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < routine->labels->len; i++) {
        OvSpot *label = routine->labels->pdata[i];
        g_hash_table_insert(labels, ov_span_text(first_token(label->node)), label);
    }
    for (guint i = 0; i < routine->jumps->len; i++) {
        note_jump(routine->jumps->pdata[i], labels);
    }
}

OvSpot *ov_spot(const OvSourceFacts *facts, const OvNode *node)
{
    return g_hash_table_lookup(facts->memo->spots, node);
}

OvRoutine *ov_routine(const OvSourceFacts *facts, const OvNode *node)
{
    return g_hash_table_lookup(facts->memo->routine_of, node);
}

bool ov_spot_holds(const OvSpot *outer, const OvSpot *inner)
{
    return outer->begin <= inner->begin && inner->end <= outer->end;
}

bool ov_loop_repeats(const OvLoopFacts *loop, const OvSpot *spot)
{
    return spot && loop->memo->begin < spot->begin && spot->end < loop->memo->end;
}

bool ov_loop_declares(const OvLoopFacts *loop, const OvSymbol *variable)
{
    return variable->kind != OV_SYMBOL_GLOBAL &&
           ov_loop_repeats(loop, ov_spot(loop->facts, variable->definition));
}

bool ov_spot_is_unguarded(const OvSpot *spot)
{
    const OvNode *guard = spot->guard->node;
    return spot->loop && (guard == spot->loop->node || guard->parent == spot->loop->node);
}

bool ov_spot_is_conditional(const OvSpot *spot)
{
    if (!spot->loop) {
        return false;
    }
    const struct OvLoopMemo *memo = spot->loop->memo;
    return !ov_spot_is_unguarded(spot) || MIN(memo->first_skip, memo->first_exit) < spot->begin;
}

static guint count_before(const GPtrArray *spots, guint time, bool by_end)
{
    guint low = 0;
    guint high = spots ? spots->len : 0;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        const OvSpot *spot = spots->pdata[middle];
        if ((by_end ? spot->end : spot->begin) < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

guint ov_spots_begun(const GPtrArray *spots, guint time)
{
    return count_before(spots, time, false);
}

guint ov_spots_ended(const GPtrArray *spots, guint time)
{
    return count_before(spots, time, true);
}

static const OvSpot *last_between(const GPtrArray *spots, guint from, guint time)
{
    guint count = ov_spots_begun(spots, time);
    const OvSpot *last = count ? spots->pdata[count - 1] : NULL;
    return last && last->begin > from ? last : NULL;
}

const OvSpot *ov_label_between(const OvSpot *from, guint time)
{
    const OvRoutine *whole = from->routine->whole;
    const OvSpot *label = last_between(whole->labels, from->begin, time);
    const OvSpot *choice = last_between(whole->cases, from->begin, time);
    /* A case matters only to what lies between it and the head of its switch. */
    if (choice && (!label || label->begin < choice->begin)) {
        for (const OvNode *node = from->node; node; node = node->parent) {
            if (node->kind == OV_NODE_SWITCH && ov_node_within(choice->node, node)) {
                return choice;
            }
        }
    }
    return label;
}
