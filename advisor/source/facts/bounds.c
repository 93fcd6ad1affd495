/* A loop's counter, its bounds and its trip count. */
#include "source/facts/core/motion.h"
#include "source/facts/core/timeline.h"
#include "source/facts/core/value.h"

static OvOperator mirrored(OvOperator op)
{
    switch (op) {
    case OV_OP_LESS:
        return OV_OP_GREATER;
    case OV_OP_GREATER:
        return OV_OP_LESS;
    case OV_OP_AT_MOST:
        return OV_OP_AT_LEAST;
    case OV_OP_AT_LEAST:
        return OV_OP_AT_MOST;
    default:
        return op;
    }
}

/* The counter in `i`, `i--` or `i + 3`. */
static const OvSymbol *counter_in(const OvLoopFacts *loop, const OvNode *side)
{
    bool is_offset =
        side->kind == OV_NODE_BINARY && (side->op == OV_OP_ADD || side->op == OV_OP_SUBTRACT);
    const OvNode *name = is_offset || ov_node_is_increment(side) ? side->children[0] : side;
    return name->kind == OV_NODE_NAME && ov_symbol_is_variable(name->symbol) &&
                   !ov_loop_declares(loop, name->symbol) && ov_induction(loop, name->symbol)
               ? name->symbol
               : NULL;
}

static const OvNode *start_in(const OvNode *node, const OvSymbol *counter)
{
    if (!node) {
        return NULL;
    }
    if (node->kind == OV_NODE_VARIABLE) {
        return node->symbol == counter ? ov_child(node, 0) : NULL;
    }
    if (node->kind == OV_NODE_ASSIGN) {
        return !node->op && ov_node_names(node->children[0], counter) ? node->children[1] : NULL;
    }
    const OvNode *start = NULL;
    bool is_list = node->kind == OV_NODE_DECLARATIONS || node->op == OV_OP_COMMA;
    for (guint i = node->count; is_list && !start && i-- > 0;) {
        start = start_in(node->children[i], counter);
    }
    return start;
}

static void classify(const OvLoopFacts *loop, OvBounds *bounds, const OvSum *start,
                     const OvSum *bound)
{
    const OvSum *reach = ov_sum_add(loop->facts, bound, -1, start);
    if (!ov_sum_rests(bound, loop)) {
        return;
    }
    bounds->kind = OV_BOUNDS_INVARIANT;
    for (const OvLoopFacts *outer = loop->parent; outer; outer = outer->parent) {
        OvMotion of_start = ov_motion(start, outer);
        OvMotion of_bound = ov_motion(bound, outer);
        if (!of_start && !of_bound) {
            continue;
        }
        OvMotion motion = reach ? ov_motion(reach, outer) : MAX(of_start, of_bound);
        /* A tile's bound, as min(first + size, n), moves in step with its start. */
        bool is_tile = motion == OV_MOTION_IRREGULAR && of_start == OV_MOTION_LINEAR;
        OvBoundsKind kind = motion == OV_MOTION_NONE || is_tile ? OV_BOUNDS_SHIFTED
                            : motion <= OV_MOTION_CURVED        ? OV_BOUNDS_TRIANGULAR
                            : motion == OV_MOTION_LOADED        ? OV_BOUNDS_FROM_ARRAY
                                                                : OV_BOUNDS_UNKNOWN;
        if (!bounds->varies_with || (bounds->kind == OV_BOUNDS_SHIFTED && kind != bounds->kind)) {
            bounds->varies_with = outer;
            bounds->kind = kind;
        }
    }
}

static void count_trips(const OvLoopFacts *loop, OvBounds *bounds)
{
    const OvSum *slack = loop->memo->slack;
    if (slack && slack->count == 1 && slack->terms[0].atoms[0] == ov_iteration(loop) &&
        !slack->terms[0].atoms[1] && slack->terms[0].factor < 0) {
        bounds->trips = slack->constant < 0 ? 0 : slack->constant / -slack->terms[0].factor + 1;
    }
}

static void read_range(const OvLoopFacts *loop, OvBounds *bounds)
{
    const OvSourceFacts *facts = loop->facts;
    const OvNode *variable = loop->node->children[OV_LOOP_START];
    const OvNode *range = loop->node->children[OV_LOOP_TEST];
    const OvSum *count = variable && range ? ov_element_count(&(OvFrame){facts}, range) : NULL;
    if (!count) {
        return;
    }
    *bounds = (OvBounds){variable->symbol,
                         NULL,
                         range,
                         OV_OP_NONE,
                         1,
                         OV_UNKNOWN,
                         OV_BOUNDS_UNKNOWN,
                         .is_canonical = !loop->early_exit};
    loop->memo->slack = ov_sum_add(facts, ov_sum_shift(facts, count, -1), -1,
                                   ov_sum_of_atom(facts, ov_iteration(loop)));
    classify(loop, bounds, ov_sum_constant(facts, 0), count);
}

/* What is not negative as long as the test holds. */
static const OvSum *slack_of(const OvLoopFacts *loop, const OvBounds *bounds, const OvSum *tested,
                             const OvSum *bound)
{
    const OvSourceFacts *facts = loop->facts;
    OvOperator comparison = bounds->comparison;
    if (comparison == OV_OP_UNEQUAL) {
        bool may_wrap = bounds->counter->type->is_unsigned && bounds->step < 0 &&
                        bound != ov_sum_constant(facts, 0);
        if (ABS(bounds->step) != 1 || may_wrap || ov_sum_varies(bound, loop)) {
            return NULL;
        }
        comparison = bounds->step > 0 ? OV_OP_LESS : OV_OP_GREATER;
    }
    bool rises = comparison == OV_OP_LESS || comparison == OV_OP_AT_MOST;
    const OvSum *gap = ov_sum_add(facts, rises ? bound : tested, -1, rises ? tested : bound);
    return !gap || gap->base
               ? NULL
               : ov_sum_shift(facts, gap,
                              comparison == OV_OP_LESS || comparison == OV_OP_GREATER ? -1 : 0);
}

static bool has_canonical_head(const OvLoopFacts *loop, const OvBounds *bounds, const OvNode *side)
{
    const OvSourceFacts *facts = loop->facts;
    const OvNode *node = loop->node;
    const OvNode *start = node->children[OV_LOOP_START];
    const OvNode *step = node->children[OV_LOOP_STEP];
    if (node->kind != OV_NODE_FOR || !bounds->start || !step || side->kind != OV_NODE_NAME ||
        side->in_parentheses || side->parent->in_parentheses || start->op == OV_OP_COMMA ||
        (start->kind == OV_NODE_DECLARATIONS && start->count != 1)) {
        return false;
    }
    OvWriters writers =
        ov_writers_of_variable(facts, ov_spot(facts, node)->routine->whole, bounds->counter);
    const OvSpot *last = ov_last_writer(&writers, loop->memo->end);
    if (last->node != step || ov_loop_repeats(loop, ov_last_writer(&writers, last->end))) {
        return false;
    }
    bool rises = bounds->comparison == OV_OP_LESS || bounds->comparison == OV_OP_AT_MOST;
    return bounds->comparison == OV_OP_UNEQUAL ? ABS(bounds->step) == 1
                                               : !bounds->step || rises == (bounds->step > 0);
}

static void read_test(const OvLoopFacts *loop, OvBounds *bounds)
{
    const OvSourceFacts *facts = loop->facts;
    const OvNode *test = loop->node->children[OV_LOOP_TEST];
    if (!test || test->kind != OV_NODE_BINARY || test->op < OV_OP_LESS ||
        test->op > OV_OP_UNEQUAL || test->op == OV_OP_EQUAL) {
        return;
    }
    guint left = counter_in(loop, test->children[0]) ? 0 : 1;
    const OvNode *side = test->children[left];
    const OvNode *limit = test->children[!left];
    const OvSymbol *counter = counter_in(loop, side);
    if (!counter || ov_kind_of(limit->type) == OV_TYPE_REAL ||
        ov_kind_of(side->type) == OV_TYPE_REAL) {
        return;
    }
    const OvInduction *induction = ov_induction(loop, counter);
    const OvType *element = counter->type->kind == OV_TYPE_POINTER ? counter->type->element : NULL;
    long unit = element && element->size > 0 ? element->size : 1;
    bounds->counter = counter;
    bounds->start = start_in(loop->node->children[OV_LOOP_START], counter);
    bounds->bound = limit;
    bounds->comparison = left ? mirrored(test->op) : test->op;
    bounds->step = ov_sum_is_constant(induction->step) ? induction->step->constant / unit : 0;

    const OvFrame frame = {facts};
    const OvSum *bound = ov_value(&frame, limit);
    if (loop->node->kind != OV_NODE_DO) {
        loop->memo->slack = slack_of(loop, bounds, ov_value(&frame, side), bound);
    }
    classify(loop, bounds, induction->start, bound);
    bounds->is_canonical =
        !loop->early_exit && ov_sum_rests(bound, loop) && has_canonical_head(loop, bounds, side);
}

const OvBounds *ov_loop_bounds(const OvLoopFacts *loop)
{
    if (!loop->memo->bounds) {
        OvBounds *bounds = OV_FACTS_NEW(loop->facts, OvBounds);
        *bounds = (OvBounds){.trips = OV_UNKNOWN, .kind = OV_BOUNDS_UNKNOWN};
        if (loop->node->kind == OV_NODE_RANGE_FOR) {
            read_range(loop, bounds);
        } else {
            read_test(loop, bounds);
        }
        count_trips(loop, bounds);
        loop->memo->bounds = bounds;
    }
    return loop->memo->bounds;
}

bool ov_loop_invariant(const OvLoopFacts *loop, const OvNode *expression)
{
    const OvFrame frame = {loop->facts};
    bool is_value =
        ov_type_is_scalar(expression->type) || ov_kind_of(expression->type) == OV_TYPE_UNKNOWN;
    return ov_spot(loop->facts, expression) &&
           ov_sum_rests(is_value ? ov_value(&frame, expression) : ov_elements(&frame, expression),
                        loop);
}

bool ov_loop_changes(const OvLoopFacts *loop, const OvSymbol *variable)
{
    OvRoutine *whole = ov_spot(loop->facts, loop->node)->routine->whole;
    OvWriters writers = ov_writers_of_variable(loop->facts, whole, variable);
    return ov_loop_repeats(loop, ov_last_writer(&writers, loop->memo->end));
}
