#include "source/patch/uses.h"

#include "source/facts/calls.h"
#include "source/tokens.h"

#include <string.h>

enum {
    LONGEST_LOAN = 8, /* functions that pass a reference on; also ends recursion */
};

bool ov_value_is_tested(const OvNode *node)
{
    const OvNode *parent = node->parent;
    if (parent->op == OV_OP_EQUAL || parent->op == OV_OP_UNEQUAL) {
        const OvNode *other = parent->children[1 - node->index];
        return ov_is_zero(other) && (other->kind != OV_NODE_CAST || other->in_macro);
    }
    if (parent->kind == OV_NODE_IF || parent->kind == OV_NODE_CONDITIONAL) {
        return node->index == 0;
    }
    return parent->op == OV_OP_NOT || parent->op == OV_OP_AND || parent->op == OV_OP_OR ||
           (parent->kind == OV_NODE_CAST && g_str_equal(parent->type->spelling, "bool")) ||
           (ov_node_is_loop(parent) && parent->kind != OV_NODE_RANGE_FOR &&
            node->index == OV_LOOP_TEST);
}

static bool is_call(const OvNode *node)
{
    return node->kind == OV_NODE_CALL || node->kind == OV_NODE_CONSTRUCT;
}

const OvNode *ov_parameter_for(const OvNode *argument)
{
    const OvNode *call = argument->parent;
    const OvNode *callee = is_call(call) && call->symbol ? call->symbol->definition : NULL;
    return callee && argument->index >= call->has_target
               ? ov_parameter(callee, argument->index - call->has_target)
               : NULL;
}

bool ov_has_side_effects(const OvSourceFacts *facts, const OvNode *node)
{
    return ov_node_writes(node) ||
           (ov_effects_of_calls(facts, node) & (OV_EFFECT_WRITES | OV_EFFECT_UNKNOWN));
}

GPtrArray *ov_reached_from(const OvNode *root)
{
    GPtrArray *roots = g_ptr_array_new();
    g_ptr_array_add(roots, (gpointer)root);
    for (guint i = 0; i < roots->len; i++) {
        const OvNode *from = roots->pdata[i];
        OV_EACH_NODE (node, from) {
            const OvSymbol *symbol = node->symbol;
            if (symbol && symbol->kind == OV_SYMBOL_FUNCTION && symbol->definition &&
                !g_ptr_array_find(roots, symbol->definition, NULL)) {
                g_ptr_array_add(roots, (gpointer)symbol->definition);
            }
        }
    }
    return roots;
}

/* Whether a function can neither change what it borrows meanwhile, nor tell where that is. */
static bool only_reads(const OvSourceFacts *facts, const OvNode *call)
{
    const OvCall *known = ov_call_at(facts, call);
    const OvNode *callee = call->symbol->definition;
    if (!known || !callee || callee->kind != OV_NODE_FUNCTION || call->kind != OV_NODE_CALL ||
        (known->effects & (OV_EFFECT_WRITES | OV_EFFECT_UNKNOWN))) {
        return false;
    }
    OvTypeKind result = callee->type->element->kind;
    bool is_blind = result != OV_TYPE_POINTER && result != OV_TYPE_REFERENCE;
    g_autoptr(GPtrArray) roots = ov_reached_from(callee);
    for (guint i = 0; i < roots->len; i++) {
        const OvNode *root = roots->pdata[i];
        OV_EACH_NODE (node, root) {
            const OvNode *parent = node->parent;
            is_blind &=
                node->op != OV_OP_ADDRESS && !ov_is_library_call(node, "addressof ref cref");
            is_blind &= node->kind != OV_NODE_THIS || parent->kind == OV_NODE_MEMBER ||
                        parent->op == OV_OP_DEREFERENCE || (parent->has_target && !node->index);
            is_blind &= node->kind != OV_NODE_VARIABLE || node->symbol->kind != OV_SYMBOL_FIELD;
        }
    }
    return is_blind;
}

static bool copy_will_do_in_call(const OvSourceFacts *facts, const OvNode *node)
{
    const OvNode *call = node->parent;
    const OvNode *parameter = ov_parameter_for(node);
    if (!call->symbol) {
        return false;
    }
    if (call->has_target && node->index == 0) {
        return call->symbol->is_const_method && only_reads(facts, call);
    }
    if (parameter) {
        const OvType *type = parameter->type;
        return type->kind == OV_TYPE_STRUCT || (type->kind == OV_TYPE_REFERENCE &&
                                                type->element->is_const && only_reads(facts, call));
    }
    if (call->kind == OV_NODE_CONSTRUCT) {
        return call->type->record == node->type->record || call->type->kind == OV_TYPE_CONTAINER;
    }
    return ov_is_library_call(call, "push_back emplace_back resize assign") && call->has_target &&
           call->children[0]->type->kind == OV_TYPE_CONTAINER &&
           call->children[0]->type->element->record == node->type->record;
}

bool ov_copy_will_do(const OvSourceFacts *facts, const OvNode *node)
{
    const OvNode *parent = node->parent;
    const OvNode *routine = ov_routine_of(node);
    switch (parent->kind) {
    case OV_NODE_VARIABLE:
    case OV_NODE_INITIALIZER:
        return node->index == 0 && parent->type->kind == OV_TYPE_STRUCT;
    case OV_NODE_ASSIGN:
        return node->index == 1;
    case OV_NODE_RETURN:
        return routine->kind == OV_NODE_FUNCTION && routine->type->element->kind == OV_TYPE_STRUCT;
    case OV_NODE_CONDITIONAL:
        return node->index > 0 && ov_copy_will_do(facts, parent);
    case OV_NODE_LIST:
        return parent->type->record == node->type->record
                   ? ov_copy_will_do(facts, parent)
                   : !ov_struct_has_reference(ov_type_innermost(parent->type)->record);
    default:
        return is_call(parent) && copy_will_do_in_call(facts, node);
    }
}

static const OvNode *place_escape(const OvNode *node, bool *is_lent, int depth);

static const OvNode *pointer_escape(const OvNode *pointer, bool *is_lent, int depth);

/* Of the variable or parameter that a pointer or a reference to the field is given to. */
static const OvNode *borrower_escape(const OvNode *variable, bool *is_lent, int depth)
{
    const OvSymbol *symbol = variable->symbol;
    if (depth > LONGEST_LOAN || !symbol || symbol->kind > OV_SYMBOL_PARAMETER) {
        return variable;
    }
    for (guint i = 0; symbol->uses && i < symbol->uses->len; i++) {
        const OvNode *use = symbol->uses->pdata[i];
        const OvNode *escape = variable->type->kind == OV_TYPE_REFERENCE
                                   ? place_escape(use, is_lent, depth + 1)
                                   : pointer_escape(use, is_lent, depth + 1);
        if (escape) {
            return escape;
        }
    }
    return NULL;
}

static const OvNode *receiver_of(const OvNode *node)
{
    const OvNode *parent = node->parent;
    bool is_value = parent->kind == OV_NODE_VARIABLE || parent->kind == OV_NODE_INITIALIZER;
    return is_value && node->index == 0 ? parent : ov_parameter_for(node);
}

static const OvNode *pointer_escape(const OvNode *pointer, bool *is_lent, int depth)
{
    const OvNode *parent = pointer->parent;
    const OvNode *receiver = receiver_of(pointer);
    if (receiver && receiver->type->kind == OV_TYPE_POINTER) {
        return borrower_escape(receiver, is_lent, depth);
    }
    if (parent->op == OV_OP_DEREFERENCE || parent->kind == OV_NODE_MEMBER) {
        return place_escape(parent, is_lent, depth);
    }
    bool fills_one = ov_is_library_call(parent, "scanf fscanf sscanf sincos sincosf modf frexp");
    return fills_one || ov_value_is_tested(pointer) ? NULL : pointer;
}

static const OvNode *returned_escape(const OvNode *node, bool *is_lent, int depth)
{
    const OvNode *routine = ov_routine_of(node);
    if (routine->kind == OV_NODE_LAMBDA) {
        OvSpan head = routine->span;
        head.end = routine->children[routine->count - 1]->span.begin;
        return ov_span_find(head, "-", NULL) ? node : NULL; /* without ->, it returns a value */
    }
    const GPtrArray *calls = routine->symbol->uses;
    if (routine->type->element->kind != OV_TYPE_REFERENCE) {
        return NULL;
    }
    const OvNode *escape = depth > LONGEST_LOAN ? node : NULL;
    for (guint i = 0; calls && !escape && i < calls->len; i++) {
        const OvNode *call = calls->pdata[i];
        escape = call->kind == OV_NODE_CALL ? place_escape(call, is_lent, depth + 1) : call;
    }
    return escape;
}

static const OvNode *place_escape(const OvNode *node, bool *is_lent, int depth)
{
    const OvNode *parent = node->parent;
    OvTypeKind kind = node->type->kind;
    bool selects = (parent->kind == OV_NODE_MEMBER && kind != OV_TYPE_POINTER) ||
                   (parent->kind == OV_NODE_SUBSCRIPT && node->index == 0 &&
                    (kind == OV_TYPE_ARRAY || kind == OV_TYPE_CONTAINER));
    *is_lent |= kind == OV_TYPE_CONTAINER && ov_is_library_call(parent, "data begin end");
    if (selects || (parent->kind == OV_NODE_CONDITIONAL && node->index > 0) ||
        ov_is_library_call(parent, "min max clamp move")) {
        return place_escape(parent, is_lent, depth);
    }
    if (parent->op == OV_OP_ADDRESS || ov_is_library_call(parent, "addressof")) {
        return pointer_escape(parent, is_lent, depth);
    }
    if (kind == OV_TYPE_ARRAY && !parent->is_sizeof && parent->kind != OV_NODE_RANGE_FOR) {
        *is_lent = true;
        bool is_raw = ov_is_library_call(parent, "memcpy memmove memset memcmp fread fwrite");
        return !is_raw && (receiver_of(node) || is_call(parent)) ? NULL : node;
    }
    const OvNode *receiver = receiver_of(node);
    if (receiver && receiver->type->kind == OV_TYPE_REFERENCE) {
        return borrower_escape(receiver, is_lent, depth);
    }
    return parent->kind == OV_NODE_RETURN ? returned_escape(node, is_lent, depth) : NULL;
}

const OvNode *ov_field_escape(const OvNode *node, bool *is_lent)
{
    return place_escape(node, is_lent, 0);
}

bool ov_path_is_privatized(const OvNode *path, const OvDirective *directive)
{
    OV_EACH_NODE (node, path) {
        /* The copy of a pointer or a number leads to the same place. */
        bool is_value = node->type->kind == OV_TYPE_POINTER || node->type->kind == OV_TYPE_INTEGER;
        const char *clauses = is_value ? "private lastprivate reduction linear"
                                       : "private lastprivate reduction firstprivate";
        if (node->symbol && ov_directive_listing(directive, clauses, node->symbol->name)) {
            return true;
        }
    }
    return false;
}

bool ov_is_plain_path(const OvSourceFacts *facts, const OvNode *path)
{
    OV_EACH_NODE (node, path) {
        const OvSymbol *symbol = node->symbol;
        bool is_variable = (node->kind == OV_NODE_NAME || node->kind == OV_NODE_MEMBER) && symbol;
        if (is_variable && ov_is_threadprivate(facts->syntax, symbol)) {
            return false;
        }
        /* Any write of a number through a pointer could change an index in memory. */
        if (is_variable && node->type->kind == OV_TYPE_INTEGER && !node->type->is_const &&
            symbol->kind <= OV_SYMBOL_PARAMETER &&
            (symbol->type->kind == OV_TYPE_REFERENCE || ov_variable_escapes(facts, symbol))) {
            return false;
        }
        if (!is_variable && node->kind != OV_NODE_THIS && node->kind != OV_NODE_INTEGER &&
            node->kind != OV_NODE_SUBSCRIPT && node->kind != OV_NODE_BINARY &&
            node->op != OV_OP_DEREFERENCE) {
            return false;
        }
    }
    return true;
}

static bool is_alike(const OvType *a, const OvType *b)
{
    return a->kind == b->kind && a->record == b->record && a->size == b->size &&
           (!a->element || is_alike(a->element, b->element));
}

/* Whether an object of type `outer` is or contains one like `inner`. */
static bool may_contain(const OvType *outer, const OvType *inner)
{
    bool holds = outer->kind == OV_TYPE_ARRAY || outer->kind == OV_TYPE_CONTAINER;
    if (is_alike(outer, inner) || (holds && may_contain(outer->element, inner))) {
        return true;
    }
    for (guint i = 0; outer->record && i < outer->record->fields->len; i++) {
        const OvType *field = ((OvSymbol *)outer->record->fields->pdata[i])->type;
        bool is_list = field->kind == OV_TYPE_CONTAINER && field->element->record;
        /* A container of structs may lead back to this one. */
        if (is_list ? inner->kind != OV_TYPE_INTEGER || inner->record : may_contain(field, inner)) {
            return true;
        }
    }
    return false;
}

static bool is_named_object(const OvNode *node)
{
    return node->symbol && (node->kind == OV_NODE_NAME || node->kind == OV_NODE_MEMBER) &&
           node->symbol->type->kind != OV_TYPE_REFERENCE;
}

static bool write_reaches(const OvNode *written, const OvNode *path)
{
    OV_EACH_NODE (link, path) {
        bool is_place = link->kind != OV_NODE_INTEGER && link->kind != OV_NODE_BINARY &&
                        link->kind != OV_NODE_THIS;
        bool are_named = is_named_object(written) && is_named_object(link);
        bool is_local_number = is_named_object(link) && link->type->kind == OV_TYPE_INTEGER &&
                               link->symbol->kind <= OV_SYMBOL_PARAMETER;
        if (are_named && written->symbol == link->symbol) {
            return true;
        }
        bool is_apart =
            are_named && (link->kind == OV_NODE_NAME || written->type->kind < OV_TYPE_ARRAY ||
                          is_alike(written->type, link->type));
        if (is_place && !is_apart && !is_local_number && may_contain(written->type, link->type)) {
            return true;
        }
    }
    return false;
}

bool ov_is_written(const OvNode *node)
{
    const OvNode *parent = node->parent;
    return ov_node_is_target(node) || ov_is_library_call(parent, "swap exchange move") ||
           (node->index == 0 &&
            ov_is_library_call(
                parent,
                "push_back emplace_back pop_back resize reserve assign insert erase clear")) ||
           ov_is_library_call(parent, node->index == 0 ? "operator=" : "operator>>") ||
           (parent->op == OV_OP_ADDRESS && is_call(parent->parent) && !ov_parameter_for(parent));
}

static bool is_all_local(const OvNode *path)
{
    return path->kind == OV_NODE_NAME && is_named_object(path) &&
           path->symbol->kind <= OV_SYMBOL_PARAMETER;
}

bool ov_calls_wrapper(const OvNode *call)
{
    const char *type = call->has_target ? call->children[0]->type->spelling : "";
    g_autofree char *name = g_strndup(type, strcspn(type, "<"));
    return ov_is_library_call(call, "operator()") && !g_str_has_suffix(name, "_distribution") &&
           !g_str_has_suffix(name, "_engine") && !g_str_has_suffix(name, "random_device");
}

const OvNode *ov_path_change(const OvNode *path, const OvNode *root)
{
    g_autoptr(GPtrArray) roots = ov_reached_from(root);
    for (guint i = 0; i < roots->len; i++) {
        const OvNode *from = roots->pdata[i];
        OV_EACH_NODE (node, from) {
            bool is_callback = node->parent && node->type &&
                               strstr(node->type->spelling, "lambda") && is_call(node->parent) &&
                               node->parent->symbol && node->parent->symbol->is_system;
            bool is_unknown = node->kind == OV_NODE_CALL &&
                              (!node->symbol || node->symbol->is_virtual || ov_calls_wrapper(node));
            if ((is_unknown && !is_all_local(path)) ||
                (is_callback && node->kind != OV_NODE_LAMBDA) ||
                (node->parent && node->type && ov_is_written(node) && write_reaches(node, path))) {
                return node;
            }
        }
    }
    return NULL;
}

bool ov_is_borrowed(const OvNode *node)
{
    const OvNode *parent = node->parent;
    const OvNode *receiver = receiver_of(node);
    const OvNode *routine = parent->kind == OV_NODE_RETURN ? ov_routine_of(node) : NULL;
    const OvType *type = receiver                                       ? receiver->type
                         : routine && routine->kind == OV_NODE_FUNCTION ? routine->type->element
                                                                        : NULL;
    if (parent->op == OV_OP_ADDRESS) {
        return !ov_is_library_call(parent->parent, "scanf fscanf sscanf");
    }
    if (parent->kind == OV_NODE_CONDITIONAL && node->index > 0) {
        return ov_is_borrowed(parent);
    }
    return (node->type->kind == OV_TYPE_ARRAY && parent->kind != OV_NODE_SUBSCRIPT) ||
           (type && type->kind == OV_TYPE_REFERENCE && !type->element->is_const);
}

bool ov_may_be_written(const OvNode *node)
{
    while ((node->parent->kind == OV_NODE_MEMBER && node->type->record) ||
           (node->parent->kind == OV_NODE_SUBSCRIPT && node->type->kind == OV_TYPE_ARRAY) ||
           (node->parent->kind == OV_NODE_CONDITIONAL && node->index > 0)) {
        node = node->parent;
    }
    /* The uses of a local alias of a whole struct are seen for themselves. */
    const OvNode *user = node->parent->op == OV_OP_ADDRESS ? node->parent->parent : node->parent;
    bool is_alias = node->kind == OV_NODE_SUBSCRIPT && node->type->record &&
                    user->kind == OV_NODE_VARIABLE && user->type->element &&
                    user->type->element->record == node->type->record;
    return !is_alias && (ov_is_written(node) || ov_is_borrowed(node));
}
