/* Whether two loops of a nest may change places. */
#include "source/facts/core/conflict.h"
#include "source/facts/core/nest.h"

static OvInterchange refusal(const OvNode *obstacle, const char *reason)
{
    return (OvInterchange){false, obstacle, reason};
}

static bool head_mentions(const OvLoopFacts *loop, const char *name)
{
    for (guint i = OV_LOOP_START; i <= OV_LOOP_STEP; i++) {
        OV_EACH_NODE (node, loop->node->children[i]) {
            if (node->kind == OV_NODE_NAME && node->symbol &&
                g_str_equal(node->symbol->name, name)) {
                return true;
            }
        }
    }
    return false;
}

static bool head_is_pure(const OvLoopFacts *loop)
{
    const OvNode *step = loop->node->children[OV_LOOP_STEP];
    const OvNode *parts[] = {ov_loop_bounds(loop)->start, ov_loop_bounds(loop)->bound,
                             step ? ov_child(step, 1) : NULL};
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++) {
        OV_EACH_NODE (node, parts[i]) {
            const OvCall *call = ov_call_at(loop->facts, node);
            if (node->kind == OV_NODE_ASSIGN || ov_node_is_increment(node) ||
                node->kind == OV_NODE_OTHER || (call && ov_effects_are_lasting(call->effects))) {
                return false;
            }
        }
    }
    return true;
}

static bool head_rests(const OvLoopFacts *loop, const OvLoopFacts *outer)
{
    const OvBounds *bounds = ov_loop_bounds(loop);
    const OvNode *step = loop->node->children[OV_LOOP_STEP];
    const OvNode *amount = step ? ov_child(step, 1) : NULL;
    if (amount && !step->op) {
        amount = amount->children[ov_node_names(amount->children[0], bounds->counter)];
    }
    return ov_loop_invariant(outer, bounds->bound) &&
           (!amount || ov_loop_invariant(outer, amount)) &&
           (!bounds->start || ov_loop_invariant(outer, bounds->start));
}

static bool writes_type(const OvLoopFacts *loop, const OvType *type)
{
    const GPtrArray *accesses = ov_nest_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        if (access->is_written && ov_types_may_overlap(access->type, type)) {
            return true;
        }
    }
    return false;
}

/* The outer start is evaluated once, and would then be for each iteration of the other loop. */
static bool start_survives(const OvLoopFacts *outer)
{
    OV_EACH_NODE (node, ov_loop_bounds(outer)->start) {
        bool reads_memory = node->kind == OV_NODE_SUBSCRIPT || node->op == OV_OP_DEREFERENCE ||
                            node->kind == OV_NODE_MEMBER || node->kind == OV_NODE_CALL ||
                            (node->symbol && ov_kind_of(node->symbol->type) == OV_TYPE_REFERENCE);
        if (reads_memory ? ov_type_is_scalar(node->type) && writes_type(outer, node->type)
                         : node->kind == OV_NODE_NAME && ov_symbol_is_variable(node->symbol) &&
                               ov_loop_changes(outer, node->symbol)) {
            return false;
        }
    }
    return true;
}

static OvInterchange check_heads(const OvLoopFacts *outer, const OvLoopFacts *inner)
{
    const OvLoopFacts *loops[] = {outer, inner};
    for (guint i = 0; i < 2; i++) {
        const OvLoopFacts *loop = loops[i];
        if (loop->early_exit) {
            return refusal(loop->early_exit, "has an early exit");
        }
        if (!ov_loop_bounds(loop)->is_canonical || !head_is_pure(loop)) {
            return refusal(loop->node, "has a loop that does not simply count");
        }
    }
    if (!head_rests(inner, outer) || head_mentions(inner, ov_loop_bounds(outer)->counter->name) ||
        head_mentions(outer, ov_loop_bounds(inner)->counter->name) || !start_survives(outer)) {
        return refusal(inner->node, "has bounds that change from one iteration to the next");
    }
    for (guint i = 0; i < 2; i++) {
        if (ov_variable_live_after(outer->facts, ov_loop_bounds(loops[i])->counter, outer->node)) {
            return refusal(loops[i]->node, "leaves a counter that may be read afterwards");
        }
    }
    return (OvInterchange){true};
}

static OvInterchange check_scalars(const OvLoopFacts *outer, const OvLoopFacts *inner)
{
    OvInterchange result = {true};
    /* What the inner loop hands on, the outer one does too. */
    const GPtrArray *scalars = ov_loop_scalars(inner);
    for (guint i = 0; i < scalars->len; i++) {
        const OvScalar *scalar = scalars->pdata[i];
        if (scalar->role == OV_SCALAR_REDUCTION) {
            result.reorders_reals |= scalar->is_real && scalar->op <= OV_REDUCE_MULTIPLY;
        } else if (scalar->role != OV_SCALAR_PRIVATE) {
            return refusal(scalar->write, "carries a variable from one iteration to the next");
        } else if (scalar->is_conditional &&
                   ov_variable_live_after(outer->facts, scalar->variable, outer->node)) {
            return refusal(scalar->write,
                           "leaves a variable whose last value depends on the order");
        }
    }
    return result;
}

static void test_order(const OvNest *nest, const OvAccess *write, const OvAccess *other, void *data)
{
    OvInterchange *result = data;
    if (!result->is_legal) {
        return;
    }
    const OvLoopFacts *inner = nest->loop->inner->pdata[0];
    bool are_inside = ov_loop_within(write->loop, inner) && ov_loop_within(other->loop, inner);
    OvConflict conflict = ov_conflict(write, other, nest->loop, are_inside ? inner : NULL);
    const OvNestArray *reduction = ov_nest_reduction(nest, write, other);
    result->assumes_rows |= conflict.assumes_rows;
    result->assumes_overlap |= conflict.may_overlap;
    if (conflict.kind && reduction) {
        result->reorders_reals |=
            ov_kind_of(write->type) != OV_TYPE_INTEGER && reduction->op <= OV_REDUCE_MULTIPLY;
    } else if (conflict.kind) {
        *result =
            refusal(write->node, conflict.kind == OV_DEPENDENCE_PROVEN
                                     ? "has a dependence that the other order would reverse"
                                     : "may have a dependence that the other order would reverse");
    }
}

OvInterchange ov_loop_interchange(const OvLoopFacts *outer)
{
    const OvLoopFacts *inner = ov_loop_only_child(outer);
    if (!inner) {
        return refusal(outer->node, "has statements between its loops");
    }
    OvInterchange result = check_heads(outer, inner);
    if (!result.is_legal) {
        return result;
    }
    const OvDependences *dependences = ov_loop_dependences(outer);
    if (dependences->obstacle) {
        return refusal(dependences->obstacle, dependences->obstacle_reason);
    }
    result = check_scalars(outer, inner);
    if (result.is_legal) {
        g_auto(OvNest) nest = ov_nest_of(outer);
        result.assumes_overlap = dependences->overlaps->len > 0;
        ov_nest_each_pair(&nest, test_order, &result);
    }
    return result;
}
