#include "source/forms.h"

#include "base/words.h"

bool ov_type_is_number(const OvType *type)
{
    return type && (type->kind == OV_TYPE_INTEGER || type->kind == OV_TYPE_REAL);
}

const OvType *ov_type_innermost(const OvType *type)
{
    while (type->kind == OV_TYPE_ARRAY) {
        type = type->element;
    }
    return type;
}

const OvType *ov_type_base(const OvType *type)
{
    while (type->element) {
        type = type->element;
    }
    return type;
}

bool ov_struct_has_reference(const OvStruct *record)
{
    for (guint i = 0; record && i < record->fields->len; i++) {
        if (((OvSymbol *)record->fields->pdata[i])->type->kind == OV_TYPE_REFERENCE) {
            return true;
        }
    }
    return false;
}

bool ov_is_used_unseen(const OvSyntax *syntax, const OvSymbol *symbol)
{
    return symbol->is_external && (!syntax->has_main || syntax->has_fortran);
}

const OvNode *ov_use_within(const OvSymbol *symbol, const OvNode *root)
{
    for (guint i = 0; symbol->uses && i < symbol->uses->len; i++) {
        if (ov_node_within(symbol->uses->pdata[i], root)) {
            return symbol->uses->pdata[i];
        }
    }
    return NULL;
}

bool ov_declared_within(const OvSymbol *symbol, const OvNode *root)
{
    return symbol->kind != OV_SYMBOL_GLOBAL && ov_node_within(symbol->definition, root);
}

const OvNode *ov_routine_of(const OvNode *node)
{
    do {
        node = node->parent;
    } while (node && node->kind != OV_NODE_FUNCTION && node->kind != OV_NODE_LAMBDA);
    return node;
}

const OvNode *ov_without_braces(const OvNode *statement)
{
    while (statement && statement->kind == OV_NODE_BLOCK && statement->count == 1) {
        statement = statement->children[0];
    }
    return statement;
}

const OvNode *ov_jump_owner(const OvNode *jump)
{
    const OvNode *node = jump->parent;
    while (node && !ov_node_is_loop(node) &&
           !(node->kind == OV_NODE_SWITCH && jump->kind == OV_NODE_BREAK)) {
        node = node->parent;
    }
    return node;
}

const OvNode *ov_under_casts(const OvNode *value)
{
    while (value->kind == OV_NODE_CAST) {
        value = value->children[0];
    }
    return value;
}

bool ov_is_zero(const OvNode *value)
{
    value = ov_under_casts(value);
    return value->kind == OV_NODE_NULL || (value->kind == OV_NODE_INTEGER && value->integer == 0);
}

bool ov_value_is_dropped(const OvNode *node)
{
    const OvNode *parent = node->parent;
    switch (parent->kind) {
    case OV_NODE_BLOCK:
        return !parent->parent->type || parent->parent->kind != OV_NODE_OTHER;
    case OV_NODE_LABEL:
        return true;
    case OV_NODE_FOR:
    case OV_NODE_RANGE_FOR:
    case OV_NODE_WHILE:
    case OV_NODE_DO:
        return node->index != OV_LOOP_TEST;
    case OV_NODE_IF:
    case OV_NODE_SWITCH:
        return node->index > 0;
    case OV_NODE_CAST:
        return parent->type->kind == OV_TYPE_VOID;
    default:
        return parent->op == OV_OP_COMMA && (node->index == 0 || ov_value_is_dropped(parent));
    }
}

const OvNode *ov_element_reached(const OvNode *use)
{
    while (use->index == 0 &&
           (use->parent->kind == OV_NODE_SUBSCRIPT || use->parent->kind == OV_NODE_MEMBER ||
            use->parent->op == OV_OP_DEREFERENCE)) {
        use = use->parent;
    }
    return use;
}

bool ov_node_is_increment(const OvNode *node)
{
    return node->kind == OV_NODE_UNARY && node->op >= OV_OP_PRE_INCREMENT;
}

bool ov_node_is_target(const OvNode *node)
{
    const OvNode *parent = node->parent;
    return parent && node->index == 0 &&
           (parent->kind == OV_NODE_ASSIGN || ov_node_is_increment(parent));
}

bool ov_node_writes(const OvNode *root)
{
    OV_EACH_NODE (node, root) {
        if (node != root && ov_node_is_target(node)) {
            return true;
        }
    }
    return false;
}

bool ov_is_library_call(const OvNode *node, const char *names)
{
    return node->kind == OV_NODE_CALL && node->symbol && node->symbol->is_system &&
           ov_word_among(node->symbol->name, names);
}

const OvNode *ov_parameter(const OvNode *function, guint index)
{
    for (guint i = 0; i < function->count; i++) {
        const OvNode *child = function->children[i];
        if (child && child->kind == OV_NODE_VARIABLE && child->symbol &&
            child->symbol->kind == OV_SYMBOL_PARAMETER && index-- == 0) {
            return child;
        }
    }
    return NULL;
}

const OvNode *ov_call_argument(const OvNode *call, const OvSymbol *parameter)
{
    guint index = parameter->definition->index + call->has_target;
    return index < call->count ? call->children[index] : NULL;
}

bool ov_new_is_placed(const OvNode *node)
{
    for (guint i = 0; i < node->count; i++) {
        const OvType *type = node->children[i]->type;
        if (type && (type->kind == OV_TYPE_POINTER || type->kind == OV_TYPE_ARRAY)) {
            return true;
        }
    }
    return false;
}
