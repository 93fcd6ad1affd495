/* Statements that fold a value into a place. */
#include "source/facts/core/update.h"

const char *ov_reduce_operator_name(OvReduceOperator op)
{
    static const char *const NAMES[] = {"+", "*", "min", "max", "&", "|", "^", "&&", "||"};
    return NAMES[op];
}

static guint count_mentions(const OvNode *root, const OvNode *target)
{
    guint count = 0;
    OV_EACH_NODE (node, root) {
        count += node->kind == target->kind && ov_nodes_equal(node, target);
    }
    return count;
}

static bool reduces_by(OvOperator op, OvReduceOperator *reduce)
{
    static const struct {
        OvOperator op;
        OvReduceOperator reduce;
    } PAIRS[] = {{OV_OP_ADD, OV_REDUCE_ADD},           {OV_OP_SUBTRACT, OV_REDUCE_ADD},
                 {OV_OP_MULTIPLY, OV_REDUCE_MULTIPLY}, {OV_OP_BIT_AND, OV_REDUCE_BIT_AND},
                 {OV_OP_BIT_OR, OV_REDUCE_BIT_OR},     {OV_OP_BIT_XOR, OV_REDUCE_BIT_XOR},
                 {OV_OP_AND, OV_REDUCE_AND},           {OV_OP_OR, OV_REDUCE_OR}};
    for (guint i = 0; i < G_N_ELEMENTS(PAIRS); i++) {
        if (PAIRS[i].op == op) {
            *reduce = PAIRS[i].reduce;
            return true;
        }
    }
    return false;
}

static bool is_operand(const OvNode *node, const OvNode *target, OvReduceOperator op)
{
    OvReduceOperator own;
    for (; node->kind == OV_NODE_BINARY && reduces_by(node->op, &own) && own == op;
         node = node->children[0]) {
        if (node->op != OV_OP_SUBTRACT && is_operand(node->children[1], target, op)) {
            return true;
        }
    }
    return ov_nodes_equal(node, target);
}

static const OvNode *other_than(const OvNode *a, const OvNode *b, const OvNode *target)
{
    return ov_nodes_equal(a, target) ? b : ov_nodes_equal(b, target) ? a : NULL;
}

/* Of `test` being a comparison of the two, where `chosen` is taken if it holds. */
static bool selects(const OvNode *test, const OvNode *chosen, const OvNode *other, OvUpdate *update)
{
    if (test->kind != OV_NODE_BINARY || test->op < OV_OP_LESS || test->op > OV_OP_AT_LEAST ||
        !ov_nodes_equal(other_than(test->children[0], test->children[1], chosen), other)) {
        return false;
    }
    bool is_less = test->op == OV_OP_LESS || test->op == OV_OP_AT_MOST;
    update->op =
        is_less == ov_nodes_equal(test->children[0], chosen) ? OV_REDUCE_MIN : OV_REDUCE_MAX;
    return true;
}

static bool read_source(const OvNode *source, OvUpdate *update)
{
    const OvNode *target = update->target;
    if (source->kind == OV_NODE_BINARY && reduces_by(source->op, &update->op)) {
        update->value = other_than(source->children[0], source->children[1], target);
        return is_operand(source, target, update->op) && count_mentions(source, target) == 1;
    }
    if (source->kind == OV_NODE_CONDITIONAL && source->count == 3) {
        update->value = other_than(source->children[1], source->children[2], target);
        return update->value &&
               selects(source->children[0], source->children[1], source->children[2], update);
    }
    bool is_min = ov_is_library_call(source, "min fmin fminf fminl");
    if (!(is_min || ov_is_library_call(source, "max fmax fmaxf fmaxl")) || source->count != 2 ||
        source->has_target) {
        return false;
    }
    update->op = is_min ? OV_REDUCE_MIN : OV_REDUCE_MAX;
    update->value = other_than(source->children[0], source->children[1], target);
    return update->value != NULL;
}

/* Rounding to an integer, or to a bool, after each step would not commute. */
static bool keeps_type(const OvUpdate *update, const OvNode *source)
{
    const OvType *type = update->target->type;
    OvTypeKind kind = ov_kind_of(type);
    if (kind != OV_TYPE_INTEGER) {
        return kind == OV_TYPE_REAL || kind == OV_TYPE_COMPLEX;
    }
    const OvType *from = update->value ? update->value->type : source ? source->type : type;
    if (update->op == OV_REDUCE_AND || update->op == OV_REDUCE_OR) {
        return true;
    }
    bool selects_one = update->op == OV_REDUCE_MIN || update->op == OV_REDUCE_MAX;
    bool is_bool = g_str_has_suffix(type->spelling, "ool") && type->size == 1;
    return ov_kind_of(from) == OV_TYPE_INTEGER && !(is_bool && update->op == OV_REDUCE_ADD) &&
           (!selects_one || from->size < type->size ||
            (from->size == type->size && from->is_unsigned == type->is_unsigned));
}

bool ov_update_of(const OvNode *statement, OvUpdate *update)
{
    const OvNode *store = ov_without_braces(statement);
    const OvNode *test = NULL;
    if (store && store->kind == OV_NODE_IF && !ov_child(store, 2)) {
        test = store->children[0];
        store = ov_without_braces(store->children[1]);
    }
    if (!store || (store->kind != OV_NODE_ASSIGN && !ov_node_is_increment(store))) {
        return false;
    }
    const OvNode *source = ov_child(store, 1);
    OvUpdate found = {statement, store->children[0], source, OV_REDUCE_ADD};
    bool is_plain = source && !store->op;
    bool matches = test       ? is_plain && selects(test, source, found.target, &found)
                   : is_plain ? read_source(source, &found)
                              : !source || reduces_by(store->op, &found.op);
    /* What is chosen is written twice, and a store in it would happen once or twice. */
    bool is_repeated =
        found.op == OV_REDUCE_MIN || found.op == OV_REDUCE_MAX || found.op >= OV_REDUCE_AND;
    if (!matches || count_mentions(found.value, found.target) || !keeps_type(&found, source) ||
        (is_plain && ov_node_writes(found.target)) || (is_repeated && ov_node_writes(source))) {
        return false;
    }
    *update = found;
    return true;
}

bool ov_update_around(const OvNode *lvalue, OvUpdate *update)
{
    const OvNode *node = lvalue->parent;
    while (node && node->kind >= OV_NODE_INTEGER && !ov_value_is_dropped(node)) {
        node = node->parent;
    }
    if (!node || (node->kind < OV_NODE_INTEGER && node->kind != OV_NODE_IF)) {
        return false;
    }
    const OvNode *outer = node->parent;
    while (outer->kind == OV_NODE_BLOCK && outer->count == 1) {
        outer = outer->parent;
    }
    return (ov_update_of(node, update) ||
            (outer->kind == OV_NODE_IF && ov_update_of(outer, update))) &&
           ov_nodes_equal(lvalue, update->target);
}
