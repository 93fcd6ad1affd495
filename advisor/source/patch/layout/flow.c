#include "source/patch/layout/soa.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

void ov_soa_add_holder(OvSoa *soa, const OvSymbol *symbol)
{
    if (g_hash_table_add(soa->seen, (gpointer)symbol)) {
        g_ptr_array_add(soa->holders, (gpointer)symbol);
    }
}

void ov_soa_add_value(OvSoa *soa, const OvNode *node)
{
    if (g_hash_table_add(soa->seen, (gpointer)node)) {
        g_ptr_array_add(soa->values, (gpointer)node);
    }
}

static bool replace_null(OvSoa *soa, const OvNode *node)
{
    const OvNode *parent = node->parent;
    bool is_initial = parent->kind == OV_NODE_VARIABLE || parent->kind == OV_NODE_LIST ||
                      parent->kind == OV_NODE_OTHER;
    if (soa->is_cxx) {
        ov_patch_replace(soa->patch, node->span, "%s%s{}", soa->scope, soa->arrays_type);
    } else if (is_initial && !node->in_parentheses) {
        ov_patch_replace(soa->patch, node->span, "{0}");
    } else {
        ov_patch_replace(soa->patch, node->span, "(%s){0}", soa->arrays_type);
    }
    return true;
}

static bool is_first_element(const OvNode *node)
{
    return node->kind == OV_NODE_SUBSCRIPT && node->children[1]->kind == OV_NODE_INTEGER &&
           !node->children[1]->in_macro && node->children[1]->integer == 0;
}

/* &a[0] is the array itself. */
static bool address_origin(OvSoa *soa, const OvNode *node)
{
    const OvNode *element = node->children[0];
    if (!is_first_element(element) || element->in_parentheses || element->in_macro) {
        return ov_soa_refuse(soa, node, "points to one %s, and is used where the array is",
                             soa->record->name);
    }
    const OvNode *array = element->children[0];
    OvShape shape = ov_soa_shape(soa, array->type);
    bool is_wrapped = shape == OV_SHAPE_FIXED && !soa->is_cxx;
    OvSpan sign = {node->span.file, node->span.begin, element->span.begin};
    OvSpan index = {sign.file, ov_token_past_parentheses(array->span).begin, node->span.end};
    ov_patch_replace(soa->patch, sign, "%s%s", is_wrapped ? soa->macro_prefix : "",
                     is_wrapped ? "_OF(" : "");
    ov_patch_replace(soa->patch, index, "%s",
                     is_wrapped                  ? ")"
                     : shape == OV_SHAPE_POINTER ? ""
                                                 : ".data()");
    soa->needs |= shape == OV_SHAPE_VECTOR  ? OV_NEEDS_DATA
                  : shape == OV_SHAPE_FIXED ? OV_NEEDS_VIEW
                                            : 0;
    ov_soa_add_value(soa, array);
    return !ov_has_side_effects(soa->facts, array) || ov_soa_refuse(soa, array, "has side effects");
}

static void add_children(OvSoa *soa, const OvNode *node, guint first)
{
    for (guint i = first; i < node->count; i++) {
        ov_soa_add_value(soa, node->children[i]);
    }
}

/* {a} for a pointer or a vector is a itself. */
static bool is_braced(const OvSoa *soa, const OvNode *node)
{
    OvShape shape = ov_soa_shape(soa, node->type);
    return node->kind == OV_NODE_LIST &&
           (shape == OV_SHAPE_POINTER ||
            (shape == OV_SHAPE_VECTOR &&
             (node->count == 0 || ov_soa_shape(soa, node->children[0]->type) == shape)));
}

static bool refuse_origin(OvSoa *soa, const OvNode *node)
{
    if (node->kind == OV_NODE_BINARY || node->kind == OV_NODE_ASSIGN ||
        ov_node_is_increment(node)) {
        return ov_soa_refuse(soa, node, "is pointer arithmetic on the array");
    }
    if (node->kind == OV_NODE_CAST) {
        const OvNode *inner = node->children[0];
        return inner->kind == OV_NODE_CALL && inner->symbol
                   ? ov_refuse(soa->refusal, node->span, "the array comes from %s",
                               inner->symbol->name)
                   : ov_soa_refuse(soa, node, "makes the array by a cast");
    }
    return ov_soa_refuse(soa, node, "is used as the array, and is no plain variable or call");
}

/* Where the value comes from. */
static bool follow_origin(OvSoa *soa, const OvNode *node)
{
    if (ov_is_zero(node)) {
        return replace_null(soa, node);
    }
    if (ov_soa_is_allocation(node)) {
        return ov_soa_allocate(soa, node);
    }
    OvShape shape = ov_soa_shape(soa, node->type);
    bool is_call = node->kind == OV_NODE_CALL || node->kind == OV_NODE_CONSTRUCT;
    if (is_call && node->symbol && node->symbol->is_system) {
        return ov_soa_library_result(soa, node);
    }
    if (!shape) {
        return ov_soa_refuse(soa, node, "is a %s, and is used as the array", node->type->spelling);
    }
    if (node->symbol && (is_call || node->kind == OV_NODE_NAME || node->kind == OV_NODE_MEMBER)) {
        ov_soa_add_holder(soa, node->symbol);
        return true;
    }
    if (node->op == OV_OP_ADDRESS) {
        return address_origin(soa, node);
    }
    if (node->kind == OV_NODE_CAST && shape == OV_SHAPE_VECTOR) {
        add_children(soa, node, 0);
        return ov_soa_retype_temporary(soa, node);
    }
    bool is_choice = node->kind == OV_NODE_CONDITIONAL;
    if (is_choice || is_braced(soa, node) || (node->kind == OV_NODE_ASSIGN && !node->op)) {
        add_children(soa, node, is_choice);
        return true;
    }
    return (node->parent->kind == OV_NODE_INITIALIZER && node->count == 0) ||
           refuse_origin(soa, node);
}

/* Where a pointer is expected, a fixed array needs one made. */
static bool pass_on(OvSoa *soa, const OvNode *node)
{
    if (ov_soa_shape(soa, node->type) != OV_SHAPE_FIXED) {
        return true;
    }
    soa->needs |= OV_NEEDS_VIEW;
    if (soa->is_cxx) {
        ov_patch_insert(soa->patch, node->span.file, node->span.end, ".data()");
        return true;
    }
    ov_patch_insert(soa->patch, node->span.file, node->span.begin, "%s_OF(", soa->macro_prefix);
    ov_patch_insert(soa->patch, node->span.file, node->span.end, ")");
    return !ov_has_side_effects(soa->facts, node) || ov_soa_refuse(soa, node, "has side effects");
}

static bool give_to(OvSoa *soa, const OvNode *node, const OvSymbol *symbol)
{
    if (!symbol || !ov_soa_shape(soa, ov_soa_held_type(symbol))) {
        return ov_soa_refuse(soa, node, "is converted to %s",
                             symbol ? ov_soa_held_type(symbol)->spelling : "another type");
    }
    ov_soa_add_holder(soa, symbol);
    return pass_on(soa, node);
}

static bool follow_argument(OvSoa *soa, const OvNode *node)
{
    const OvNode *call = node->parent;
    const OvNode *parameter = ov_parameter_for(node);
    if (parameter) {
        return give_to(soa, node, parameter->symbol);
    }
    if (!call->symbol) {
        return ov_soa_refuse(soa, node, "is passed to a function that is not known here");
    }
    if (call->symbol->is_system) {
        return ov_soa_library_argument(soa, node) && pass_on(soa, node);
    }
    return ov_soa_refuse(soa, node, "is passed to %s, %s", call->symbol->name,
                         call->symbol->definition ? "which has no parameter for it"
                                                  : "which is defined in no file that was read");
}

/* The field that an item of a struct's list of values is for; owners.c refuses missing braces. */
static const OvSymbol *field_for(const OvNode *item)
{
    const OvNode *list = item->parent;
    if (list->kind == OV_NODE_OTHER) {
        return list->count == 2 ? list->children[0]->symbol : NULL;
    }
    const OvStruct *record = list->type->record;
    return record && item->index < record->fields->len ? record->fields->pdata[item->index] : NULL;
}

static bool test_block(OvSoa *soa, const OvNode *node)
{
    bool is_operation = node->kind == OV_NODE_ASSIGN || node->kind == OV_NODE_CONDITIONAL;
    if (ov_soa_shape(soa, node->type) != OV_SHAPE_POINTER ||
        (is_operation && !node->in_parentheses)) {
        return ov_soa_refuse(soa, node, "is used as a condition");
    }
    guint end = is_operation ? ov_token_after(node->span).end : node->span.end;
    ov_patch_insert(soa->patch, node->span.file, end, ".%s", soa->block);
    return true;
}

static bool refuse_destination(OvSoa *soa, const OvNode *node)
{
    const OvNode *parent = node->parent;
    if (parent->kind == OV_NODE_CAST) {
        return ov_soa_refuse(soa, node, "is cast to %s", parent->type->spelling);
    }
    if (parent->op == OV_OP_ADDRESS) {
        return ov_soa_refuse(soa, node, "has its address taken");
    }
    if (parent->op == OV_OP_DEREFERENCE || parent->kind == OV_NODE_MEMBER) {
        return ov_soa_refuse(soa, node, "is used as a pointer to one %s", soa->record->name);
    }
    if (parent->op >= OV_OP_LESS && parent->op <= OV_OP_UNEQUAL) {
        return ov_soa_refuse(soa, parent, "compares addresses in the array");
    }
    return parent->op && parent->op != OV_OP_COMMA
               ? ov_soa_refuse(soa, parent, "is pointer arithmetic on the array")
               : ov_soa_refuse(soa, node,
                               "is used in a way that has no equivalent for split arrays");
}

/* The alias that an element, or a pointer to one, is given to; else NULL. */
static const OvSymbol *alias_for(const OvNode *value)
{
    const OvNode *receiver = value->parent;
    if (value->type->kind == OV_TYPE_POINTER && receiver->kind == OV_NODE_ASSIGN) {
        receiver = receiver->children[0]->kind == OV_NODE_NAME ? receiver->children[0] : NULL;
    } else if (receiver->kind != OV_NODE_VARIABLE) {
        receiver = NULL;
    }
    return receiver && receiver->symbol && ov_soa_is_alias(receiver->symbol) ? receiver->symbol
                                                                             : NULL;
}

static bool follow_subscript(OvSoa *soa, const OvNode *subscript)
{
    const OvNode *array = subscript->children[0];
    const OvNode *parent = subscript->parent;
    bool is_address = parent->op == OV_OP_ADDRESS;
    const OvSymbol *alias = alias_for(is_address ? parent : subscript);
    if (alias) {
        return ov_soa_add_alias(soa, alias);
    }
    if (is_address && is_first_element(subscript)) {
        ov_soa_add_value(soa, parent);
        return true;
    }
    return ov_soa_add_element(soa, (OvElement){subscript, array});
}

static bool is_plain_capture(const OvNode *node)
{
    OvSpan before = {node->span.file, node->parent->span.begin, node->span.begin};
    bool is_plain = true;
    OV_EACH_TOKEN(token, before)
    {
        is_plain = ov_token_is(token, "[ , &");
    }
    return is_plain;
}

/* A std::array is passed on as it is, where a plain array would decay. */
static bool follow_library_array(OvSoa *soa, const OvNode *node)
{
    const OvNode *parent = node->parent;
    const OvNode *parameter = ov_parameter_for(node);
    if (parameter && ov_soa_shape(soa, parameter->type) == OV_SHAPE_FIXED) {
        ov_soa_add_holder(soa, parameter->symbol);
        return true;
    }
    if (ov_is_library_call(parent, "data") && parent->has_target) {
        ov_soa_add_value(soa, parent);
        return true;
    }
    return (ov_is_library_call(parent, "size") && parent->has_target) ||
           (parent->kind == OV_NODE_LAMBDA && is_plain_capture(node)) ||
           ov_soa_refuse(soa, node, "is used in a way that needs a std::array");
}

/* Where the value goes. */
static bool follow_destination(OvSoa *soa, const OvNode *node)
{
    const OvNode *parent = node->parent;
    if (ov_value_is_dropped(node)) {
        return true;
    }
    if (ov_value_is_tested(node)) {
        return test_block(soa, node);
    }
    const OvNode *walk = ov_soa_walk_of(node);
    if (walk) {
        return ov_soa_count_instead(soa, walk);
    }
    if (ov_soa_shape(soa, node->type) == OV_SHAPE_FIXED && node->type->library_name &&
        parent->kind != OV_NODE_SUBSCRIPT && parent->kind != OV_NODE_RANGE_FOR) {
        return follow_library_array(soa, node);
    }
    switch (parent->kind) {
    case OV_NODE_SUBSCRIPT:
        return node->index == 0 ? follow_subscript(soa, parent) : refuse_destination(soa, node);
    case OV_NODE_VARIABLE:
    case OV_NODE_INITIALIZER:
        return node->index == 0 ? give_to(soa, node, parent->symbol)
                                : refuse_destination(soa, node);
    case OV_NODE_RETURN:
        return ov_soa_check_callable(soa, ov_routine_of(node)) &&
               give_to(soa, node, ov_routine_of(node)->symbol);
    case OV_NODE_CALL:
    case OV_NODE_CONSTRUCT:
        return follow_argument(soa, node);
    case OV_NODE_DELETE:
        return ov_soa_delete(soa, parent);
    case OV_NODE_RANGE_FOR:
        return ov_soa_range_for(soa, parent);
    case OV_NODE_LAMBDA:
        return is_plain_capture(node) || ov_soa_refuse(soa, node, "is captured under another name");
    case OV_NODE_BINARY:
        return parent->op == OV_OP_ADD && alias_for(parent)
                   ? ov_soa_add_alias(soa, alias_for(parent))
                   : refuse_destination(soa, node);
    default:
        break;
    }
    OvShape shape = ov_soa_shape(soa, parent->type);
    bool is_listed =
        parent->kind == OV_NODE_LIST ||
        (parent->kind == OV_NODE_OTHER && parent->parent && parent->parent->kind == OV_NODE_LIST);
    if (parent->kind == OV_NODE_ASSIGN && !parent->op && !shape) {
        return ov_soa_refuse(soa, node, "is converted to %s", parent->type->spelling);
    }
    if ((parent->kind == OV_NODE_ASSIGN && !parent->op) || parent->kind == OV_NODE_CONDITIONAL ||
        is_braced(soa, parent) || (parent->kind == OV_NODE_CAST && shape == OV_SHAPE_VECTOR)) {
        ov_soa_add_value(soa, parent);
        return shape == OV_SHAPE_FIXED ? refuse_destination(soa, node) : pass_on(soa, node);
    }
    return is_listed ? give_to(soa, node, field_for(node)) : refuse_destination(soa, node);
}

/* Whether the sizeof that has `node` in it would tell of the array or of its pointer. */
static const OvNode *measured_by(const OvNode *node)
{
    const OvNode *parent = node->parent;
    bool is_element = parent->op == OV_OP_DEREFERENCE || parent->kind == OV_NODE_SUBSCRIPT;
    const OvNode *outer = is_element ? parent->parent : parent;
    return outer->is_sizeof ? outer : NULL;
}

static bool follow_value(OvSoa *soa, const OvNode *node)
{
    const OvNode *function = ov_node_enclosing(node, OV_NODE_FUNCTION);
    if (function && function->symbol->is_instance) {
        return ov_soa_refuse(soa, node, "is used in the template %s", function->symbol->name);
    }
    if (node->in_macro && (!ov_is_zero(node) || node->parent->in_macro)) {
        return ov_soa_add_macro_argument(soa, node);
    }
    return measured_by(node) || (follow_origin(soa, node) && follow_destination(soa, node));
}

static bool check_sizes(OvSoa *soa)
{
    for (guint i = 0; i < soa->values->len; i++) {
        const OvNode *node = soa->values->pdata[i];
        const OvNode *size = node->in_macro ? NULL : measured_by(node);
        if (size) {
            ov_soa_replace_length(soa, size);
        }
        for (guint j = 0; size && j < soa->dropped->len; j++) {
            size = ov_span_holds(g_array_index(soa->dropped, OvSpan, j), size->span) ? NULL : size;
        }
        if (size) {
            return ov_soa_refuse(soa, size, "depends on the layout");
        }
    }
    return true;
}

bool ov_soa_follow(OvSoa *soa)
{
    guint holder = 0;
    guint value = 0;
    while (holder < soa->holders->len || value < soa->values->len) {
        while (holder < soa->holders->len || value < soa->values->len) {
            if (!(holder < soa->holders->len
                      ? ov_soa_follow_holder(soa, soa->holders->pdata[holder++])
                      : follow_value(soa, soa->values->pdata[value++]))) {
                return false;
            }
        }
        if (!ov_soa_check_owners(soa)) { /* which finds the values in their lists */
            return false;
        }
    }
    return check_sizes(soa);
}
