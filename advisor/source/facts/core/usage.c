#include "source/facts/core/usage.h"

#include "source/facts/core/library.h"

#include <string.h>

bool ov_type_holds_elements(const OvType *type)
{
    return ov_kind_of(type) == OV_TYPE_ARRAY ||
           (ov_kind_of(type) == OV_TYPE_CONTAINER && !g_strcmp0(type->library_name, "array"));
}

const OvNode *ov_reference_binding(const OvNode *name)
{
    const OvSymbol *symbol = name->kind == OV_NODE_NAME ? name->symbol : NULL;
    if (!symbol || symbol->kind != OV_SYMBOL_LOCAL || !symbol->definition ||
        ov_kind_of(symbol->type) != OV_TYPE_REFERENCE) {
        return NULL;
    }
    const OvNode *definition = symbol->definition;
    const OvNode *binding = ov_child(definition, 0);
    /* A binding that reaches past the name would lead back to it. */
    bool is_circular = binding && ov_node_within(name, definition);
    return is_circular || (definition->parent && definition->parent->kind == OV_NODE_RANGE_FOR)
               ? NULL
               : binding;
}

static OvUsage passed_as(const OvType *parameter)
{
    if (ov_kind_of(parameter) != OV_TYPE_REFERENCE) {
        return ov_kind_of(parameter) == OV_TYPE_UNKNOWN ? OV_USAGE_ESCAPE : OV_USAGE_READ;
    }
    return parameter->element && parameter->element->is_const ? OV_USAGE_VIEWED : OV_USAGE_ESCAPE;
}

static OvUsage object_usage(const OvNode *object, const OvNode *call)
{
    if (!call->symbol || ov_kind_of(object->type) == OV_TYPE_POINTER) {
        return OV_USAGE_READ;
    }
    if (call->symbol->is_const_method || ov_container_call(call, "size empty capacity")) {
        return ov_type_is_scalar(object->type) ? OV_USAGE_READ : OV_USAGE_VIEWED;
    }
    return !ov_call_body(call) && ov_library_call(call).writes_arguments ? OV_USAGE_LENT
                                                                         : OV_USAGE_ESCAPE;
}

static OvUsage argument_usage(const OvNode *argument)
{
    const OvNode *call = argument->parent;
    guint index = argument->index;
    if (call->has_target && index == 0) {
        return object_usage(argument, call);
    }
    const OvNode *function = ov_call_body(call);
    const OvSymbol *symbol = call->symbol;
    if (!function && symbol && !symbol->is_system && symbol->declarations) {
        function = symbol->declarations->pdata[0];
    }
    if (function) {
        const OvNode *parameter = ov_parameter(function, index - call->has_target);
        return parameter ? passed_as(parameter->symbol->type) : OV_USAGE_READ;
    }
    OvLibraryCall library = ov_library_call(call);
    if (!(library.effects & OV_EFFECT_UNKNOWN)) {
        return library.binds_arguments ? OV_USAGE_LENT : OV_USAGE_READ;
    }
    const OvNode *target = ov_child(call, 0);
    const OvType *type = symbol ? symbol->type : call->has_target && target ? target->type : NULL;
    bool takes_values =
        type && type->spelling && strchr(type->spelling, '(') && !strchr(type->spelling, '&');
    return takes_values ? OV_USAGE_READ : OV_USAGE_ESCAPE;
}

/* Of what `pointer` points to. */
static OvUsage pointee_usage(const OvNode *pointer)
{
    const OvNode *user = pointer->parent;
    while (user && user->kind == OV_NODE_CAST) {
        user = user->parent;
    }
    bool is_lent = user && user->kind == OV_NODE_CALL && !ov_call_body(user) &&
                   ov_library_call(user).writes_arguments && !user->has_target &&
                   (ov_kind_of(user->type) != OV_TYPE_POINTER ||
                    (user->parent && user->parent->kind == OV_NODE_BLOCK));
    return is_lent ? OV_USAGE_LENT : OV_USAGE_ESCAPE;
}

static bool returns_reference(const OvNode *statement)
{
    const OvNode *node = ov_routine_of(statement);
    if (node && node->kind == OV_NODE_LAMBDA) {
        /* Its return type is not in the tree, but a reference has to be asked for in its head. */
        const OvNode *body = node->count ? node->children[node->count - 1] : NULL;
        guint length =
            body && body->span.begin > node->span.begin ? body->span.begin - node->span.begin : 0;
        return node->in_macro ||
               g_strstr_len(node->span.file->text + node->span.begin, length, "->");
    }
    const OvType *type = node && node->symbol ? node->symbol->type : NULL;
    return type && ov_kind_of(type->element) == OV_TYPE_REFERENCE;
}

/* In C++, a cast, a conditional or a comma can stand for its operand itself. */
static OvUsage usage_through(const OvNode *parent)
{
    OvUsage usage = ov_usage(parent);
    return usage == OV_USAGE_READ || usage == OV_USAGE_VIEWED || usage == OV_USAGE_PART
               ? OV_USAGE_READ
               : OV_USAGE_ESCAPE;
}

OvUsage ov_usage(const OvNode *lvalue)
{
    const OvNode *parent = lvalue->parent;
    if (!parent) {
        return OV_USAGE_READ;
    }
    bool is_first = parent->children[0] == lvalue;
    if (is_first && (parent->kind == OV_NODE_MEMBER || parent->kind == OV_NODE_SUBSCRIPT ||
                     (parent->kind == OV_NODE_UNARY && parent->op == OV_OP_DEREFERENCE))) {
        return ov_kind_of(lvalue->type) == OV_TYPE_POINTER ? OV_USAGE_READ : OV_USAGE_PART;
    }
    if (ov_kind_of(lvalue->type) == OV_TYPE_ARRAY) {
        return pointee_usage(lvalue);
    }
    switch (parent->kind) {
    case OV_NODE_ASSIGN:
        return !is_first ? OV_USAGE_READ : parent->op ? OV_USAGE_UPDATE : OV_USAGE_WRITE;
    case OV_NODE_UNARY:
        return parent->op == OV_OP_ADDRESS    ? pointee_usage(parent)
               : ov_node_is_increment(parent) ? OV_USAGE_UPDATE
                                              : OV_USAGE_READ;
    case OV_NODE_VARIABLE:
    case OV_NODE_INITIALIZER:
        return parent->symbol && ov_kind_of(parent->symbol->type) == OV_TYPE_REFERENCE
                   ? OV_USAGE_ESCAPE
                   : OV_USAGE_READ;
    case OV_NODE_RETURN:
        return returns_reference(parent) ? OV_USAGE_ESCAPE : OV_USAGE_READ;
    case OV_NODE_LIST:
        return ov_struct_has_reference(parent->type->record) ? OV_USAGE_ESCAPE : OV_USAGE_READ;
    case OV_NODE_CALL:
    case OV_NODE_CONSTRUCT:
        return argument_usage(lvalue);
    case OV_NODE_CONDITIONAL:
        return is_first ? OV_USAGE_READ : usage_through(parent);
    case OV_NODE_BINARY:
        return parent->op == OV_OP_COMMA && !is_first ? usage_through(parent) : OV_USAGE_READ;
    case OV_NODE_CAST:
        return usage_through(parent);
    case OV_NODE_RANGE_FOR:
        return parent->children[OV_LOOP_TEST] == lvalue ? OV_USAGE_ESCAPE : OV_USAGE_READ;
    case OV_NODE_OTHER:
        return OV_USAGE_ESCAPE;
    default:
        return OV_USAGE_READ;
    }
}

enum {
    IS_KNOWN = 1,
    IS_EXPOSED = 2,
    IS_CAPTURED = 4,
    IS_VIEWED = 8
};

static guint exposure(const OvSourceFacts *facts, const OvSymbol *symbol)
{
    guint flags = GPOINTER_TO_UINT(g_hash_table_lookup(facts->memo->exposures, symbol));
    if (flags) {
        return flags;
    }
    flags = IS_KNOWN;
    bool is_local = symbol->kind == OV_SYMBOL_LOCAL || symbol->kind == OV_SYMBOL_PARAMETER;
    const OvSpot *home = is_local ? ov_spot(facts, symbol->definition) : NULL;
    for (guint i = 0; symbol->uses && i < symbol->uses->len; i++) {
        const OvNode *use = symbol->uses->pdata[i];
        const OvSpot *spot = home ? ov_spot(facts, use) : NULL;
        bool is_captured = spot && spot->routine != home->routine;
        OvUsage usage;
        while ((usage = ov_usage(use)) == OV_USAGE_PART) {
            use = use->parent;
        }
        bool only_reads = usage == OV_USAGE_READ || usage == OV_USAGE_VIEWED;
        flags |= usage == OV_USAGE_VIEWED ? IS_VIEWED : 0;
        flags |= is_captured ? IS_CAPTURED : 0;
        flags |= usage == OV_USAGE_ESCAPE || (is_captured && !only_reads) ? IS_EXPOSED : 0;
    }
    g_hash_table_insert(facts->memo->exposures, (void *)symbol, GUINT_TO_POINTER(flags));
    return flags;
}

bool ov_symbol_is_exposed(const OvSourceFacts *facts, const OvSymbol *symbol)
{
    return exposure(facts, symbol) & IS_EXPOSED;
}

bool ov_variable_is_sealed(const OvSourceFacts *facts, const OvSymbol *variable)
{
    return !variable->is_external && exposure(facts, variable) == IS_KNOWN;
}

bool ov_variable_escapes(const OvSourceFacts *facts, const OvSymbol *variable)
{
    return exposure(facts, variable) & (IS_EXPOSED | IS_CAPTURED);
}

bool ov_use_may_write(const OvNode *use)
{
    OvUsage usage = ov_usage(use);
    return usage == OV_USAGE_WRITE || usage == OV_USAGE_UPDATE || usage == OV_USAGE_LENT;
}

bool ov_keeps_first_value(const OvSourceFacts *facts, const OvSymbol *variable)
{
    for (guint i = 0; variable->uses && i < variable->uses->len; i++) {
        if (ov_use_may_write(variable->uses->pdata[i])) {
            return false;
        }
    }
    return !ov_variable_escapes(facts, variable);
}
