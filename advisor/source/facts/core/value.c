#include "source/facts/core/value.h"

#include "base/words.h"
#include "source/facts/core/effects.h"
#include "source/facts/core/library.h"

#include <string.h>

/* Of evaluations within each other, to spare the stack. */
enum {
    MOST_DEPTH = 300
};

const OvSpot *ov_frame_spot(const OvFrame *frame, const OvNode *node)
{
    return frame->site ? frame->site : ov_spot(frame->facts, node);
}

const OvSum *ov_unknown_value(const OvFrame *frame, const OvNode *node, bool is_pointer)
{
    /* Within an accessor, one node is evaluated anew for each call that leads to it. */
    const OvAtom *atom = ov_atom(
        frame->facts, (OvAtom){.kind = OV_ATOM_VALUE,
                               .anchor = ov_frame_spot(frame, node),
                               .identity = frame->site ? ov_facts_alloc(frame->facts, 1) : node});
    return is_pointer ? ov_sum_pointer(frame->facts, atom) : ov_sum_of_atom(frame->facts, atom);
}

const OvSum *ov_operation(const OvSourceFacts *facts, OvOperator op, const void *identity,
                          const OvSum *left, const OvSum *right)
{
    OvAtom atom = {OV_ATOM_OPERATION, op, left, right, .identity = identity};
    return left ? ov_sum_of_atom(facts, ov_atom(facts, atom)) : NULL;
}

static const OvSum *pair(const OvSourceFacts *facts, OvOperator op, const void *identity,
                         const OvSum *left, const OvSum *right)
{
    return right ? ov_operation(facts, op, identity, left, right) : NULL;
}

const OvSum *ov_size_of(const OvSourceFacts *facts, const OvType *type)
{
    if (type && (type->kind == OV_TYPE_VOID || type->size > 0)) {
        return ov_sum_constant(facts, MAX(type->size, 1));
    }
    const OvSum *open_size =
        ov_sum_of_atom(facts, ov_atom(facts, (OvAtom){OV_ATOM_SIZE, .identity = type}));
    if (type && type->kind == OV_TYPE_ARRAY) {
        const OvSum *count = type->count > 0 ? ov_sum_constant(facts, type->count) : open_size;
        const OvSum *size = ov_sum_multiply(facts, count, ov_size_of(facts, type->element));
        return size ? size : open_size;
    }
    return open_size;
}

/* `value` of the type `from` as the type `to` holds it. */
static const OvSum *converted(const OvSourceFacts *facts, const OvSum *value, const OvType *from,
                              const OvType *to)
{
    OvTypeKind kind = ov_kind_of(to);
    if (!value || !from || !ov_type_is_scalar(to) || !ov_type_is_scalar(from)) {
        return value;
    }
    /* An int is taken to be wide enough; a char, a short or a bool is not. */
    bool keeps =
        kind == from->kind &&
        (kind == OV_TYPE_INTEGER ? to->size >= 4 || to->size > from->size ||
                                       (to->size == from->size && to->size > 1 &&
                                        to->is_unsigned == from->is_unsigned) ||
                                       (ov_sum_is_constant(value) && value->constant >= 0 &&
                                        value->constant <= (to->size > 1 ? G_MAXINT16 : 1))
                                 : to->size == from->size);
    return keeps ? value : ov_operation(facts, OV_OP_PLUS, to, value, NULL);
}

const OvNode *ov_enter_accessor(const OvFrame *frame, const OvNode *call, OvFrame *inner)
{
    enum {
        MOST_FRAMES = 3
    };
    const OvNode *result = ov_accessor_result(frame->facts, call);
    if (!result || frame->depth == MOST_FRAMES) {
        return NULL;
    }
    *inner = (OvFrame){frame->facts, call, frame, ov_frame_spot(frame, call), frame->depth + 1};
    return result;
}

const OvNode *ov_argument_for(const OvFrame *frame, const OvNode *name)
{
    if (!frame->call || name->kind != OV_NODE_NAME || !name->symbol ||
        name->symbol->kind != OV_SYMBOL_PARAMETER) {
        return NULL;
    }
    const OvNode *body = ov_call_body(frame->call);
    const OvNode *parameter;
    for (guint i = 0; (parameter = ov_parameter(body, i)); i++) {
        if (parameter->symbol == name->symbol) {
            const OvNode *argument = ov_child(frame->call, i + frame->call->has_target);
            return ov_spot(frame->facts, argument) ? argument : NULL;
        }
    }
    return NULL;
}

/* A pointer into the first row, as &a[0][0], is often used to walk through all rows. */
static const OvSum *as_plain_pointer(const OvSourceFacts *facts, const OvSum *address)
{
    while (address && address->base && address->base->kind == OV_ATOM_INNER &&
           !address->base->symbol && !address->base->left->count) {
        address = ov_sum_add(facts, address->base->left, 1, ov_sum_rebase(facts, address, NULL));
    }
    return address;
}

static const OvSum *pointer_arithmetic(const OvSourceFacts *facts, const OvNode *node,
                                       const OvSum *left, const OvSum *right)
{
    const OvType *type = node->children[left->base ? 0 : 1]->type;
    const OvSum *size = ov_size_of(facts, type ? type->element : NULL);
    long sign = node->op == OV_OP_ADD ? 1 : -1;
    if (!left->base || !right->base) {
        return ov_sum_add(facts, left->base ? left : right, sign,
                          ov_sum_multiply(facts, left->base ? right : left, size));
    }
    const OvSum *bytes = ov_sum_add(facts, left, -1, right);
    const OvSum *count = ov_sum_quotient(facts, bytes, (OvTerm){size->constant});
    return ov_sum_multiply(facts, count, size) == bytes ? count : NULL;
}

/* Of a binary operator or a compound assignment. */
static const OvSum *arithmetic(const OvFrame *frame, const OvNode *node)
{
    const OvSourceFacts *facts = frame->facts;
    const OvSum *left = ov_value(frame, node->children[0]);
    const OvSum *right = ov_value(frame, node->children[1]);
    bool is_whole = ov_kind_of(node->children[0]->type) == OV_TYPE_INTEGER &&
                    ov_kind_of(node->children[1]->type) == OV_TYPE_INTEGER;
    const OvSum *result = NULL;
    if (node->op == OV_OP_COMMA) {
        return right;
    }
    if (node->op == OV_OP_ADD || node->op == OV_OP_SUBTRACT) {
        result = left->base || right->base ? pointer_arithmetic(facts, node, left, right)
                 : is_whole ? ov_sum_add(facts, left, node->op == OV_OP_ADD ? 1 : -1, right)
                            : NULL;
    } else if (is_whole && node->op == OV_OP_MULTIPLY) {
        result = ov_sum_multiply(facts, left, right);
    } else if (is_whole && ov_sum_is_constant(right) && right->constant >= 0) {
        if (node->op == OV_OP_SHIFT_LEFT && right->constant < 31) {
            result = ov_sum_multiply(facts, left, ov_sum_constant(facts, 1L << right->constant));
        } else if (ov_sum_is_constant(left) && left->constant >= 0 && right->constant > 0) {
            result = node->op == OV_OP_DIVIDE
                         ? ov_sum_constant(facts, left->constant / right->constant)
                     : node->op == OV_OP_REMAINDER
                         ? ov_sum_constant(facts, left->constant % right->constant)
                         : NULL;
        }
    }
    return result ? result : pair(facts, node->op, node->type, left, right);
}

static const OvSum *incremented(const OvFrame *frame, const OvNode *node)
{
    const OvSourceFacts *facts = frame->facts;
    const OvNode *target = node->children[0];
    const OvSum *old = ov_value(frame, target);
    long sign = node->op == OV_OP_PRE_INCREMENT || node->op == OV_OP_POST_INCREMENT ? 1 : -1;
    if (ov_kind_of(target->type) == OV_TYPE_POINTER) {
        return ov_sum_add(facts, old, sign, ov_size_of(facts, target->type->element));
    }
    return ov_kind_of(target->type) == OV_TYPE_INTEGER && target->type->size >= 4
               ? ov_sum_shift(facts, old, sign)
               : NULL;
}

const OvSum *ov_stored_value(const OvSourceFacts *facts, const OvNode *store)
{
    const OvFrame frame = {facts};
    if (ov_node_is_increment(store)) {
        return incremented(&frame, store);
    }
    const OvNode *source = ov_child(store, store->kind == OV_NODE_ASSIGN);
    const OvType *type =
        store->kind == OV_NODE_ASSIGN ? store->children[0]->type : store->symbol->type;
    if (!source) {
        return NULL;
    }
    if (store->kind == OV_NODE_ASSIGN && store->op) {
        return type && type->size >= 4 ? arithmetic(&frame, store) : NULL;
    }
    return converted(facts, ov_value(&frame, source), source->type, type);
}

static const OvSum *unary_value(const OvFrame *frame, const OvNode *node)
{
    const OvSourceFacts *facts = frame->facts;
    const OvNode *operand = node->children[0];
    switch (node->op) {
    case OV_OP_ADDRESS:
        return as_plain_pointer(facts, ov_address(frame, operand));
    case OV_OP_PLUS:
    case OV_OP_POST_INCREMENT:
    case OV_OP_POST_DECREMENT:
        return ov_value(frame, operand);
    case OV_OP_PRE_INCREMENT:
    case OV_OP_PRE_DECREMENT:
        return incremented(frame, node);
    default:
        if (node->op == OV_OP_NEGATE && ov_kind_of(node->type) == OV_TYPE_INTEGER) {
            return ov_sum_add(facts, ov_sum_constant(facts, 0), -1, ov_value(frame, operand));
        }
        return ov_operation(facts, node->op, node->type, ov_value(frame, operand), NULL);
    }
}

static const OvSum *function_of_children(const OvFrame *frame, const OvNode *node)
{
    const OvSum *all = ov_sum_constant(frame->facts, 0);
    for (guint i = 0; i < node->count; i++) {
        const OvNode *child = node->children[i];
        if (!child || !ov_type_is_scalar(child->type)) {
            return NULL;
        }
        all = pair(frame->facts, OV_OP_COMMA, node->symbol, all, ov_value(frame, child));
    }
    return ov_operation(frame->facts, OV_OP_NONE, node->symbol, all, NULL);
}

/* The same throughout one thread's part of a region. */
static const OvSum *thread_value(const OvFrame *frame, const OvNode *call)
{
    const OvConstruct *region = ov_construct_around(call, "parallel");
    const OvSpot *anchor = region ? ov_spot(frame->facts, region->statement) : NULL;
    OvAtom atom = {.kind = OV_ATOM_VALUE, .anchor = anchor, .identity = call->symbol};
    return ov_sum_of_atom(frame->facts, ov_atom(frame->facts, atom));
}

static const OvSum *container_value(const OvFrame *frame, const OvNode *call, const OvType *type)
{
    const OvSourceFacts *facts = frame->facts;
    const char *name = call->symbol->name;
    const OvSum *count = ov_element_count(frame, call);
    if (!strcmp(name, "size")) {
        return count;
    }
    const OvSum *first = ov_elements(frame, call);
    return !g_str_has_suffix(name, "end")
               ? first
               : ov_sum_add(facts, first, 1,
                            ov_sum_multiply(facts, count, ov_size_of(facts, type->element)));
}

static const OvSum *call_value(const OvFrame *frame, const OvNode *node)
{
    const OvSourceFacts *facts = frame->facts;
    OvFrame inner;
    const OvNode *result = ov_enter_accessor(frame, node, &inner);
    if (result) {
        return converted(facts, ov_value(&inner, result), result->type, node->type);
    }
    const OvType *container = ov_container_call(node, "size data get begin end cbegin cend");
    if (container) {
        return container_value(frame, node, container);
    }
    if (ov_container_call(node, "at front back")) {
        return ov_load(facts, ov_address(frame, node), node, ov_frame_spot(frame, node));
    }
    const OvCall *call = ov_call_at(facts, node);
    if (!call) {
        return NULL;
    }
    if (call->kind == OV_CALL_ALLOCATOR && ov_kind_of(node->type) == OV_TYPE_POINTER &&
        ov_word_among(call->name,
                      "new malloc calloc aligned_alloc memalign _mm_malloc omp_alloc")) {
        bool is_placed = node->kind == OV_NODE_NEW && ov_new_is_placed(node);
        OvAtom atom = {OV_ATOM_VALUE, .anchor = ov_frame_spot(frame, node), .is_fresh = !is_placed};
        return ov_sum_pointer(facts, ov_atom(facts, atom));
    }
    if (call->kind == OV_CALL_OPENMP && call->effects & OV_EFFECT_THREAD_NUMBER && !node->count) {
        return thread_value(frame, node);
    }
    return node->symbol && !(call->effects & ~OV_EFFECT_ERRNO) ? function_of_children(frame, node)
                                                               : NULL;
}

static const OvSum *name_value(const OvFrame *frame, const OvNode *node)
{
    const OvNode *argument = ov_argument_for(frame, node);
    const OvSpot *spot = ov_frame_spot(frame, node);
    long constant;
    if (argument) {
        return converted(frame->facts, ov_value(frame->outer, argument), argument->type,
                         node->type);
    }
    if (!ov_symbol_is_variable(node->symbol) || !spot) {
        return NULL;
    }
    if (node->symbol->kind == OV_SYMBOL_GLOBAL && ov_node_constant(node, &constant)) {
        return ov_sum_constant(frame->facts, constant);
    }
    if (ov_kind_of(node->symbol->type) == OV_TYPE_REFERENCE) {
        return ov_load(frame->facts, ov_address(frame, node), node, spot);
    }
    const OvSpot *own = ov_spot(frame->facts, node);
    if (frame->site && node->symbol->kind != OV_SYMBOL_GLOBAL) {
        /* A lambda's capture, which may be a copy: it is known if it is the same either way. */
        const OvSum *now = ov_variable_value(frame->facts, node->symbol, spot);
        bool is_near = own && own->routine->whole == spot->routine->whole;
        return is_near && now == ov_variable_value(frame->facts, node->symbol,
                                                   ov_spot(frame->facts, own->routine->node))
                   ? now
                   : NULL;
    }
    return ov_variable_value(frame->facts, node->symbol, spot);
}

static const OvSum *this_value(const OvFrame *frame)
{
    const OvNode *object = frame->call && frame->call->has_target ? frame->call->children[0] : NULL;
    if (!object || ov_call_body(frame->call)->kind == OV_NODE_LAMBDA) {
        return ov_sum_pointer(frame->facts, ov_atom(frame->facts, (OvAtom){OV_ATOM_VALUE}));
    }
    return ov_kind_of(object->type) == OV_TYPE_POINTER ? ov_value(frame->outer, object)
                                                       : ov_address(frame->outer, object);
}

static const OvSum *cast_value(const OvFrame *frame, const OvNode *node)
{
    const OvNode *operand = node->count ? node->children[node->count - 1] : NULL;
    if (!operand) {
        return NULL;
    }
    const OvSum *value = ov_value(frame, operand);
    /* A cast pointer may leave the row or the member that it started in. */
    return ov_kind_of(node->type) == OV_TYPE_POINTER && value->base
               ? ov_sum_flatten(frame->facts, value)
               : converted(frame->facts, value, operand->type, node->type);
}

static const OvSum *evaluate(const OvFrame *frame, const OvNode *node)
{
    const OvSourceFacts *facts = frame->facts;
    if (ov_kind_of(node->type) == OV_TYPE_ARRAY) {
        return as_plain_pointer(facts, ov_elements(frame, node));
    }
    if (node->type && node->type->is_volatile) {
        return NULL;
    }
    switch (node->kind) {
    case OV_NODE_INTEGER: {
        long value;
        return ov_node_constant(node, &value) ? ov_sum_constant(facts, value) : NULL;
    }
    case OV_NODE_REAL:
    case OV_NODE_NULL:
        return ov_operation(facts, OV_OP_NONE, node, ov_sum_constant(facts, 0), NULL);
    case OV_NODE_NAME:
        return name_value(frame, node);
    case OV_NODE_THIS:
        return this_value(frame);
    case OV_NODE_UNARY:
        if (node->op != OV_OP_DEREFERENCE) {
            return unary_value(frame, node);
        }
        G_GNUC_FALLTHROUGH;
    case OV_NODE_MEMBER:
    case OV_NODE_SUBSCRIPT:
        return ov_load(facts, ov_address(frame, node), node, ov_frame_spot(frame, node));
    case OV_NODE_BINARY:
        return arithmetic(frame, node);
    case OV_NODE_ASSIGN:
        return ov_stored_value(facts, node);
    case OV_NODE_CONDITIONAL:
        return function_of_children(frame, node);
    case OV_NODE_CAST:
        return cast_value(frame, node);
    case OV_NODE_LIST:
        return node->count == 1 && node->children[0] ? cast_value(frame, node) : NULL;
    case OV_NODE_CALL:
    case OV_NODE_NEW:
        return call_value(frame, node);
    default:
        return NULL;
    }
}

const OvSum *ov_value(const OvFrame *frame, const OvNode *expression)
{
    struct OvFactsMemo *memo = frame->facts->memo;
    OvSpot *spot = frame->site ? NULL : ov_spot(frame->facts, expression);
    if (spot && spot->value) {
        return spot->value;
    }
    const OvSum *value = NULL;
    if (memo->depth < MOST_DEPTH && (spot || frame->site)) {
        memo->depth++;
        value = evaluate(frame, expression);
        memo->depth--;
    }
    OvTypeKind kind = ov_kind_of(expression->type);
    bool is_pointer = kind == OV_TYPE_POINTER || kind == OV_TYPE_ARRAY;
    if (value && is_pointer && !value->base) {
        value = ov_sum_pointer(frame->facts,
                               ov_atom(frame->facts, (OvAtom){OV_ATOM_OPERATION, .left = value}));
    }
    value = value ? value : ov_unknown_value(frame, expression, is_pointer);
    if (spot) {
        spot->value = value;
    }
    return value;
}
