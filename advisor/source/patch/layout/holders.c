#include "source/patch/layout/soa.h"

const OvType *ov_soa_held_type(const OvSymbol *symbol)
{
    return symbol->kind == OV_SYMBOL_FUNCTION ? symbol->type->element : symbol->type;
}

bool ov_soa_check_callable(OvSoa *soa, const OvNode *function)
{
    const OvSymbol *symbol = function->symbol;
    if (function->kind != OV_NODE_FUNCTION) {
        return ov_refuse(soa->refusal, function->span, "a lambda takes or returns the array");
    }
    if (symbol->is_virtual || symbol->is_instance) {
        return ov_soa_refuse(soa, function, "takes or returns the array, and is %s",
                             symbol->is_virtual ? "virtual" : "a template");
    }
    for (guint i = 0; symbol->uses && i < symbol->uses->len; i++) {
        const OvNode *use = symbol->uses->pdata[i];
        if (use->kind != OV_NODE_CALL && use->kind != OV_NODE_CONSTRUCT) {
            return ov_soa_refuse(soa, use, "takes or returns the array, and its address is taken");
        }
    }
    return true;
}

/* Its twins in the function's other declarations, and the argument of each call. */
static bool follow_parameter(OvSoa *soa, const OvNode *parameter)
{
    const OvNode *function = parameter->parent;
    if (!function || function->kind == OV_NODE_VARIABLE || !ov_soa_check_callable(soa, function)) {
        return ov_soa_refuse(soa, parameter, "is not a parameter of a plain function");
    }
    const OvSymbol *symbol = function->symbol;
    for (guint i = 0; i < symbol->declarations->len; i++) {
        const OvNode *other = symbol->declarations->pdata[i];
        const OvNode *twin =
            parameter->index < other->count ? other->children[parameter->index] : NULL;
        if (!twin || twin->kind != OV_NODE_VARIABLE) {
            return ov_soa_refuse(soa, other, "is declared without its parameters");
        }
        ov_soa_add_holder(soa, twin->symbol);
    }
    for (guint i = 0; symbol->uses && i < symbol->uses->len; i++) {
        const OvNode *call = symbol->uses->pdata[i];
        if (parameter->index + call->has_target < call->count) {
            ov_soa_add_value(soa, call->children[parameter->index + call->has_target]);
        }
    }
    return true;
}

static bool follow_result(OvSoa *soa, const OvNode *function)
{
    OV_EACH_NODE (node, function) {
        if (node->kind == OV_NODE_RETURN && node->count == 1 && ov_routine_of(node) == function) {
            ov_soa_add_value(soa, node->children[0]);
        }
    }
    return ov_soa_check_callable(soa, function);
}

static bool follow_declaration(OvSoa *soa, const OvNode *declaration)
{
    bool is_parameter = declaration->symbol->kind == OV_SYMBOL_PARAMETER;
    if ((is_parameter && !follow_parameter(soa, declaration)) || !ov_soa_retype(soa, declaration)) {
        return false;
    }
    if (declaration->kind == OV_NODE_FUNCTION) {
        return follow_result(soa, declaration);
    }
    if (declaration->children[0] && ov_soa_shape(soa, declaration->type) != OV_SHAPE_FIXED) {
        ov_soa_add_value(soa, declaration->children[0]);
    }
    return true;
}

static bool is_designator(const OvNode *node)
{
    return node->kind == OV_NODE_NAME && node->symbol->kind == OV_SYMBOL_FIELD;
}

bool ov_soa_follow_holder(OvSoa *soa, const OvSymbol *symbol)
{
    const OvNode *place = symbol->declarations ? symbol->declarations->pdata[0]
                          : symbol->uses       ? symbol->uses->pdata[0]
                                               : soa->record->definition;
    if (!symbol->definition && symbol->kind != OV_SYMBOL_PARAMETER) {
        return ov_refuse(soa->refusal, place->span, "`%s` is defined in no file that was read",
                         symbol->name);
    }
    const OvType *type = ov_type_referred(ov_soa_held_type(symbol));
    if (!ov_soa_shape(soa, type)) {
        bool is_cast = type->element && !type->element->element && !type->element->record;
        return ov_soa_refuse(soa, place, "is a %s, %s", type->spelling,
                             is_cast
                                 ? "and the structs are laid over its memory"
                                 : "not a pointer, an array or a std::vector of the struct itself");
    }
    for (guint i = 0; symbol->declarations && i < symbol->declarations->len; i++) {
        if (!follow_declaration(soa, symbol->declarations->pdata[i])) {
            return false;
        }
    }
    for (guint i = 0; symbol->uses && i < symbol->uses->len; i++) {
        const OvNode *use = symbol->uses->pdata[i];
        if (use->kind == OV_NODE_INITIALIZER) {
            if (ov_soa_shape(soa, use->type) != OV_SHAPE_FIXED) {
                ov_soa_add_value(soa, use->children[0]);
            } else if (use->children[0]->count > 0) {
                return ov_soa_refuse(soa, use, "has a list of initial values");
            }
        } else if (!is_designator(use)) {
            ov_soa_add_value(soa, use);
        } else if (use->parent->parent->kind != OV_NODE_LIST) {
            return ov_soa_refuse(soa, use, "is used in offsetof or as a pointer to a member");
        }
    }
    return true;
}
