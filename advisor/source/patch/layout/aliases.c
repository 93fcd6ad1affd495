#include "source/patch/layout/soa.h"
#include "source/patch/loops/lines.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

#include <string.h>

static bool is_assigned(const OvNode *use)
{
    return use->parent->kind == OV_NODE_ASSIGN && !use->parent->op && use->index == 0;
}

bool ov_soa_is_alias(const OvSymbol *variable)
{
    const OvType *type = variable->type;
    if (variable->kind != OV_SYMBOL_LOCAL || !type->element || !type->element->record ||
        type->library_name) {
        return false;
    }
    bool is_alias = type->kind == OV_TYPE_REFERENCE || type->kind == OV_TYPE_POINTER;
    for (guint i = 0; type->kind == OV_TYPE_POINTER && variable->uses && i < variable->uses->len;
         i++) {
        const OvNode *use = variable->uses->pdata[i];
        is_alias &= use->parent->kind == OV_NODE_MEMBER || use->parent->op == OV_OP_DEREFERENCE ||
                    is_assigned(use);
    }
    return is_alias;
}

static bool check_statement(OvSoa *soa, const OvSymbol *alias, const OvNode *array,
                            const OvNode *statement)
{
    const OvNode *change = ov_path_change(array, statement);
    if (change) {
        return ov_refuse(soa->refusal, change->span,
                         "`%s` may change here while `%s` refers into it",
                         ov_soa_phrase(soa, array), alias->name);
    }
    OV_EACH_NODE (node, statement) {
        if (node->kind == OV_NODE_VARIABLE && ov_span_find(array->span, node->symbol->name, NULL)) {
            return ov_soa_refuse(soa, node, "is declared while `%s` refers into `%s`", alias->name,
                                 ov_soa_phrase(soa, array));
        }
    }
    return true;
}

static bool check_path(OvSoa *soa, const OvSymbol *alias, const OvNode *array)
{
    return (ov_is_plain_path(soa->facts, array) && !array->in_macro && !array->in_parentheses) ||
           ov_soa_refuse(soa, array, "would have to be evaluated again at each use of `%s`",
                         alias->name);
}

/* Each use of the alias will name `array`, which must mean there what it did at the start. */
static bool check_scope(OvSoa *soa, const OvSymbol *alias, const OvNode *array)
{
    const OvNode *declaration = alias->definition;
    const OvNode *statement = declaration->parent;
    if (!check_path(soa, alias, array)) {
        return false;
    }
    if (statement->kind == OV_NODE_RANGE_FOR) {
        return check_statement(soa, alias, array, statement);
    }
    const OvNode *block = statement->parent;
    if (statement->kind != OV_NODE_DECLARATIONS || block->kind != OV_NODE_BLOCK) {
        return ov_soa_refuse(soa, declaration, "points to an element, in the head of a statement");
    }
    /* From where it is first set up to its last use; a goto could go anywhere. */
    guint first = declaration->children[0] ? statement->index : block->count;
    guint last = statement->index;
    bool jumps = ov_span_find(block->span, "goto", NULL);
    for (guint i = statement->index; i < block->count; i++) {
        if (jumps ||
            (i > statement->index && ov_span_find(block->children[i]->span, alias->name, NULL))) {
            first = MIN(first, i);
            last = i;
        }
    }
    for (guint i = first; i <= last; i++) {
        if (!check_statement(soa, alias, array, block->children[i])) {
            return false;
        }
    }
    return true;
}

/* A lambda or an OpenMP construct would have to take the array along too. */
static bool check_reach(OvSoa *soa, const OvSymbol *alias, const OvNode *use, const OvNode *array)
{
    for (const OvNode *outer = use; !ov_node_within(alias->definition, outer);
         outer = outer->parent) {
        bool is_listed = false;
        for (const OvConstruct *around = outer->construct; around; around = around->next) {
            is_listed |= ov_directive_clause(around->directive, "default") ||
                         ov_directive_is(around->directive, "task") ||
                         ov_directive_is(around->directive, "taskloop") ||
                         ov_path_is_privatized(array, around->directive);
        }
        if (is_listed || outer->kind == OV_NODE_LAMBDA || use->in_macro) {
            return ov_soa_refuse(soa, use, "refers to an element, and is used in %s",
                                 use->in_macro ? "a macro"
                                 : is_listed   ? "a region that may not share the array"
                                               : "a lambda");
        }
    }
    return true;
}

static bool add_uses(OvSoa *soa, const OvSymbol *alias, const OvNode *array)
{
    bool is_pointer = alias->type->kind == OV_TYPE_POINTER;
    for (guint i = 0; alias->uses && i < alias->uses->len; i++) {
        const OvNode *use = alias->uses->pdata[i];
        const OvNode *element = use->parent->op == OV_OP_DEREFERENCE ? use->parent : use;
        if (!check_reach(soa, alias, use, array) ||
            (!(is_pointer && is_assigned(use)) &&
             !ov_soa_add_element(soa, (OvElement){element, array, alias->name}))) {
            return false;
        }
    }
    return check_scope(soa, alias, array);
}

bool ov_soa_add_walker_uses(OvSoa *soa, const OvSymbol *walker, const OvNode *array)
{
    const OvNode *loop = ov_node_enclosing(array, OV_NODE_FOR);
    for (guint i = 0; i < walker->uses->len; i++) {
        const OvNode *use = walker->uses->pdata[i];
        const OvNode *element = use->parent->op == OV_OP_DEREFERENCE ? use->parent : use;
        if (ov_node_within(use, loop->children[OV_LOOP_BODY]) &&
            (!check_reach(soa, walker, use, array) ||
             !ov_soa_add_element(soa, (OvElement){element, array, walker->name}))) {
            return false;
        }
    }
    return check_path(soa, walker, array) && check_statement(soa, walker, array, loop);
}

/* Reduces a[i], &a[i] or a + i to i. Returns the node that has a and i as children, or NULL. */
static const OvNode *keep_index(OvSoa *soa, const OvSymbol *alias, const OvNode *value)
{
    const OvNode *subscript = value->op == OV_OP_ADDRESS ? value->children[0] : value;
    bool is_pointer = alias->type->kind == OV_TYPE_POINTER;
    bool is_sum = value->kind == OV_NODE_BINARY && value->op == OV_OP_ADD;
    if ((subscript->kind != OV_NODE_SUBSCRIPT && !is_sum) || subscript->in_macro ||
        (value != subscript && subscript->in_parentheses) ||
        is_pointer != (value != subscript || is_sum) ||
        !ov_soa_shape(soa, subscript->children[0]->type) ||
        (value->parent->kind == OV_NODE_ASSIGN && !ov_value_is_dropped(value->parent))) {
        ov_soa_refuse(soa, value, "is given to `%s`, and is not written as an element of an array",
                      alias->name);
        return NULL;
    }
    OvSpan opening = ov_token_past_parentheses(subscript->children[0]->span);
    OvSpan before = {opening.file, value->span.begin, ov_token_after(opening).begin};
    if (!ov_token_is(opening, "[ +") || subscript->children[1]->op == OV_OP_COMMA) {
        ov_soa_refuse(soa, value, "has an index that cannot stand alone");
        return NULL;
    }
    ov_patch_replace(soa->patch, before, "%s", "");
    if (!is_sum) {
        OvSpan after = {opening.file, ov_token_closing(opening).begin, value->span.end};
        while (opening.file->text[after.begin - 1] == ' ') {
            after.begin--;
        }
        ov_patch_replace(soa->patch, after, "%s", "");
    }
    ov_soa_add_value(soa, subscript->children[0]);
    return subscript;
}

/* The index's own type, so that the compiler knows as much of its range as before. */
static const char *index_type(const OvType *type)
{
    const char *name = type->spelling + (g_str_has_prefix(type->spelling, "const ") ? 6 : 0);
    return g_str_equal(name, "unsigned long")  ? "size_t"
           : g_str_equal(name, "int")          ? "int"
           : g_str_equal(name, "unsigned int") ? "unsigned"
                                               : "long";
}

bool ov_soa_add_alias(OvSoa *soa, const OvSymbol *variable)
{
    if (g_ptr_array_find(soa->aliases, variable, NULL)) {
        return true;
    }
    g_ptr_array_add(soa->aliases, (gpointer)variable);
    const OvNode *declaration = variable->definition;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    if (declaration->children[0]) {
        g_ptr_array_add(values, declaration->children[0]);
    }
    for (guint i = 0; variable->uses && i < variable->uses->len; i++) {
        const OvNode *use = variable->uses->pdata[i];
        if (variable->type->kind == OV_TYPE_POINTER && is_assigned(use)) {
            g_ptr_array_add(values, use->parent->children[1]);
        }
    }
    const OvNode *first = NULL;
    for (guint i = 0; i < values->len; i++) {
        const OvNode *subscript = keep_index(soa, variable, values->pdata[i]);
        if (!subscript) {
            return false;
        }
        first = first ? first : subscript;
        if (!ov_nodes_equal(first->children[0], subscript->children[0])) {
            return ov_soa_refuse(soa, declaration, "points into more than one array");
        }
    }
    bool is_alone = declaration->parent->count == 1 && values->len == 1;
    const char *type = is_alone && first ? index_type(first->children[1]->type) : "long";
    if (is_alone && declaration->children[0]) {
        type = ov_soa_format(soa, "const %s", type);
    }
    if (!first) {
        return ov_soa_refuse(soa, declaration, "refers to an element of an unknown array");
    }
    return ov_soa_retype_as_index(soa, declaration, type) &&
           add_uses(soa, variable, first->children[0]);
}

bool ov_soa_range_for(OvSoa *soa, const OvNode *loop)
{
    const OvNode *variable = loop->children[OV_LOOP_START];
    const OvNode *array = loop->children[OV_LOOP_TEST];
    const OvSymbol *symbol = variable->symbol;
    bool is_reference = variable->type->kind == OV_TYPE_REFERENCE;
    OvSpan opening = ov_loop_opening(loop);
    if (ov_type_referred(variable->type)->record != soa->record || variable->in_macro ||
        !ov_token_is(opening, "(") || loop->children[OV_LOOP_BODY]->in_macro) {
        return ov_soa_refuse(soa, array, "is the range of a loop that cannot count instead");
    }
    const OvNode *around = ov_node_enclosing(loop, OV_NODE_RANGE_FOR);
    if (!is_reference && around && ov_statement_span(around).end == ov_statement_span(loop).end &&
        around->children[OV_LOOP_START]->type->kind == OV_TYPE_STRUCT) {
        return ov_refuse(soa->refusal, loop->span, "two nested loops would both need braces here");
    }
    g_autofree char *index =
        is_reference
            ? g_strdup(symbol->name)
            : ov_unused_name(soa->facts->syntax, ov_soa_format(soa, "%s_index", symbol->name));
    const char *range = ov_soa_phrase(soa, array);
    OvSpan closing = ov_token_closing(opening);
    ov_patch_replace(soa->patch, (OvSpan){opening.file, opening.end, closing.begin},
                     "size_t %s = 0; %s < %s.size(); ++%s", index, index, range, index);
    if (is_reference) {
        g_ptr_array_add(soa->aliases, (gpointer)symbol);
        return add_uses(soa, symbol, array);
    }
    bool is_fixed = ov_soa_shape(soa, array->type) == OV_SHAPE_FIXED;
    soa->needs |= is_fixed ? OV_NEEDS_VIEW : 0;
    soa->parts->is_read = true;
    ov_begin_body_with(
        soa->patch, loop,
        ov_soa_format(soa, "%s = %s%s_get(%s%s, %s);",
                      ov_soa_format(soa, "%s%s%s %s", variable->type->is_const ? "const " : "",
                                    soa->scope, soa->parts->type, symbol->name),
                      soa->scope, soa->prefix, range, is_fixed ? ".data()" : "", index));
    return check_scope(soa, symbol, array);
}
