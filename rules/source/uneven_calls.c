#include "rules/source/uneven_calls.h"

#include "rules/source/shapes.h"

enum {
    DEEPEST_CALL = 3,
    MOST_STEPS = 12, /* through variables and operators, from a bound back to the counter */
};

/* How a value goes from one iteration of the shared loop to the next. The later kind prevails. */
typedef enum {
    STEADY,
    GROWS,
    LOOKED_UP,
    UNCLEAR
} Course;

/* A function as one call enters it; without `call`, the shared loop's own. */
typedef struct Frame {
    const OvLoopFacts *shared;
    const OvCall *call;
    const struct Frame *caller;
    int depth;
} Frame;

static Course course_of(const Frame *frame, const OvNode *node, int steps);

static Course course_of_name(const Frame *frame, const OvSymbol *symbol, int steps)
{
    if (!frame->call && symbol == ov_loop_bounds(frame->shared)->counter) {
        return GROWS;
    }
    if (symbol->kind == OV_SYMBOL_GLOBAL) {
        return STEADY;
    }
    if (!symbol->definition || !ov_keeps_first_value(frame->shared->facts, symbol)) {
        return UNCLEAR;
    }
    if (symbol->kind == OV_SYMBOL_LOCAL) {
        return course_of(frame, symbol->definition->children[0], steps);
    }
    const OvNode *call = frame->call ? frame->call->node : NULL;
    guint position = call ? symbol->definition->index + call->has_target : 0;
    return call && position < call->count
               ? course_of(frame->caller, call->children[position], steps)
               : UNCLEAR;
}

static Course course_of(const Frame *frame, const OvNode *node, int steps)
{
    if (!node || steps++ > MOST_STEPS) {
        return UNCLEAR;
    }
    if (!frame->call && ov_loop_invariant(frame->shared, node)) {
        return STEADY;
    }
    if (node->kind == OV_NODE_NAME) {
        return node->symbol ? course_of_name(frame, node->symbol, steps) : UNCLEAR;
    }
    if (node->kind == OV_NODE_THIS && frame->call && frame->call->node->has_target) {
        return course_of(frame->caller, frame->call->node->children[0], steps);
    }
    Course course = STEADY;
    guint moving = 0;
    for (guint i = 0; i < node->count; i++) {
        Course part = course_of(frame, node->children[i], steps);
        moving += part != STEADY;
        course = MAX(course, part);
    }
    if (course == STEADY || moving > 1) {
        return moving > 1 ? UNCLEAR : STEADY;
    }
    if (node->kind == OV_NODE_SUBSCRIPT) {
        return course == GROWS && node->type->kind == OV_TYPE_INTEGER ? LOOKED_UP : UNCLEAR;
    }
    bool is_linear =
        node->kind == OV_NODE_CAST || (node->kind == OV_NODE_BINARY && node->op <= OV_OP_MULTIPLY);
    return is_linear ? course : UNCLEAR;
}

typedef struct {
    OvUneven first;
    double cost;
    bool at_start, at_end; /* where triangles grow */
} Search;

static void weigh_loop(OvHeat *heat, const Frame *frame, const OvLoopFacts *loop, Search *search)
{
    const OvBounds *bounds = ov_loop_bounds(loop);
    Course start = course_of(frame, bounds->start, 0);
    Course end = course_of(frame, bounds->bound, 0);
    bool is_triangular = MIN(start, end) == STEADY && MAX(start, end) == GROWS;
    bool is_row = start == LOOKED_UP && end == LOOKED_UP && bounds->trips == OV_UNKNOWN &&
                  ov_storage_named(bounds->start) && ov_storage_named(bounds->bound);
    if (is_triangular || is_row) {
        search->first = search->first.loop ? search->first : (OvUneven){loop, is_triangular};
        search->cost += ov_loop_cost(heat, loop);
        search->at_start |= start == GROWS;
        search->at_end |= end == GROWS;
    }
}

static void search_calls(OvHeat *heat, const Frame *frame, const GPtrArray *calls, Search *search)
{
    const OvSourceFacts *facts = frame->shared->facts;
    for (guint i = 0; frame->depth < DEEPEST_CALL && i < calls->len; i++) {
        const OvCall *call = calls->pdata[i];
        if (!call->callee || call->is_accessor || (frame->call && call->loop)) {
            continue;
        }
        Frame inside = {frame->shared, call, frame, frame->depth + 1};
        const OvNode *root = call->callee->node;
        for (const OvNode *node = root; node;) {
            const OvLoopFacts *loop = ov_node_is_loop(node) ? ov_loop_at(facts, node) : NULL;
            if (loop) {
                weigh_loop(heat, &inside, loop, search);
            }
            node = loop || node->kind == OV_NODE_LAMBDA ? ov_node_after(node, root)
                                                        : ov_node_next(node, root);
        }
        search_calls(heat, &inside, ov_function_calls(facts, call->callee), search);
    }
}

OvUneven ov_uneven_in_calls(OvHeat *heat, const OvLoopFacts *shared)
{
    Search search = {0};
    search_calls(heat, &(Frame){shared}, ov_loop_calls(shared), &search);
    /* The two triangles beside a diagonal add up to a square. */
    bool counts =
        !(search.at_start && search.at_end) && 3 * search.cost >= ov_iteration_cost(heat, shared);
    return counts ? search.first : (OvUneven){0};
}
