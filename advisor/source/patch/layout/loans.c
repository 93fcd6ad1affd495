/* `init(&a[i])`, `show(a[i])` and `a[i].reset()` work on a copy, which is then stored back. */
#include "source/facts/openmp.h"
#include "source/patch/layout/soa.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

#include <string.h>

static const OvNode *argument_of(const OvElement *element)
{
    const OvNode *node = element->node;
    return node->parent->op == OV_OP_ADDRESS ? node->parent : node;
}

/* Whether `this`, a pointer or a reference only has fields selected, whose addresses go nowhere. */
static bool only_selects(const OvSoa *soa, const OvNode *use)
{
    const OvNode *object = use->parent->op == OV_OP_DEREFERENCE ? use->parent : use;
    const OvNode *user = object->parent;
    if (user->kind != OV_NODE_MEMBER) {
        return object->type->record &&
               (user->kind == OV_NODE_ASSIGN ? object->index == 1 || ov_value_is_dropped(user)
                                             : ov_copy_will_do(soa->facts, object));
    }
    OvPart *part = ov_part_selected(soa->parts, user);
    for (; user->parent->kind == OV_NODE_MEMBER || user->parent->kind == OV_NODE_SUBSCRIPT;
         user = user->parent) {
        if (user->index > 0 || user->type->kind == OV_TYPE_POINTER) {
            break;
        }
    }
    bool is_whole = user->type->kind >= OV_TYPE_ARRAY;
    return part && !ov_is_borrowed(user) && user->parent->kind != OV_NODE_RETURN &&
           user->parent->kind != OV_NODE_INITIALIZER &&
           (!is_whole || user->parent->kind == OV_NODE_ASSIGN || ov_copy_will_do(soa->facts, user));
}

static bool hides_code(const OvNode *node)
{
    const OvSymbol *callee = node->symbol;
    if (node->kind == OV_NODE_CALL) {
        bool is_functor = callee && !callee->is_system && g_str_equal(callee->name, "operator()");
        return !callee || callee->is_virtual || is_functor || ov_calls_wrapper(node) ||
               (!callee->is_system && !callee->definition);
    }
    return node->construct || node->kind == OV_NODE_LAMBDA ||
           (node->kind == OV_NODE_OTHER && node->parent->kind != OV_NODE_LIST);
}

/* Whether it is a pointer to such a struct, a reference, or an array of them. */
static bool leads_to_struct(const OvSoa *soa, const OvType *type)
{
    return type && type->kind != OV_TYPE_FUNCTION && type->element &&
           ov_type_innermost(type->element)->record == soa->record;
}

/* The copy is right if the callee keeps no address, and reaches no such struct in another way. */
static bool minds_its_own(const OvSoa *soa, const OvNode *callee, const OvSymbol *parameter)
{
    g_autoptr(GPtrArray) roots = ov_reached_from(callee);
    for (guint i = 0; i < roots->len; i++) {
        const OvNode *root = roots->pdata[i];
        OV_EACH_NODE (node, root) {
            bool is_loan =
                i == 0 && (parameter ? node->symbol == parameter : node->kind == OV_NODE_THIS);
            bool is_fine = is_loan ? node->kind == OV_NODE_VARIABLE || only_selects(soa, node)
                                   : !leads_to_struct(soa, node->type);
            if (!is_fine || hides_code(node)) {
                return false;
            }
        }
    }
    return true;
}

/* Copying a bool or an enum that was never set is undefined. */
static bool has_picky_field(const OvPart *root)
{
    g_autoptr(GPtrArray) leaves = ov_part_leaves(root);
    for (guint i = 0; i < leaves->len; i++) {
        const OvType *type = ((const OvPart *)leaves->pdata[i])->field->type;
        if (type->kind == OV_TYPE_INTEGER && !strstr(type->spelling, "int") &&
            !strstr(type->spelling, "long") && !strstr(type->spelling, "short") &&
            !strstr(type->spelling, "char")) {
            return !ov_struct_has_defaults(root->record);
        }
    }
    return false;
}

static bool is_repeatable(const OvSoa *soa, const OvNode *path, const OvNode *call)
{
    return ov_is_plain_path(soa->facts, path) && !ov_path_change(path, call) &&
           !ov_span_find(path->span, "[ ,", NULL);
}

/* Storing all fields back would race with other threads, and undo the gain of the hot loop. */
static bool is_quiet_statement(const OvSoa *soa, const OvNode *call)
{
    const OvNode *holder = call->parent;
    return ov_value_is_dropped(call) && !call->in_macro && !call->in_parentheses &&
           (holder->kind == OV_NODE_BLOCK || holder->kind == OV_NODE_IF ||
            (holder->kind == OV_NODE_FOR && call->index == OV_LOOP_BODY)) &&
           !call->construct && !ov_node_enclosing(call, OV_NODE_LAMBDA) &&
           !ov_node_within(call, soa->loop->node) &&
           !ov_construct_reaching(soa->facts, call, "parallel");
}

/* Whether no other argument could lead to the element. */
static bool is_only_way(const OvSoa *soa, const OvNode *argument)
{
    const OvNode *call = argument->parent;
    OV_EACH_NODE (node, call) {
        const OvType *type = node == call || ov_node_within(node, argument) ? NULL : node->type;
        if (type && (type->record == soa->record || leads_to_struct(soa, type) ||
                     type->kind == OV_TYPE_POINTER ||
                     (node->kind == OV_NODE_NAME && node->symbol &&
                      node->symbol->type->kind == OV_TYPE_REFERENCE))) {
            return false;
        }
    }
    return true;
}

bool ov_soa_can_lend(const OvSoa *soa, const OvElement *element)
{
    const OvNode *argument = argument_of(element);
    const OvNode *call = argument->parent;
    if (element->index || call->kind != OV_NODE_CALL || hides_code(call) ||
        !call->symbol->definition || call->symbol->definition->kind != OV_NODE_FUNCTION) {
        return false;
    }
    const OvNode *parameter = ov_parameter_for(argument);
    bool is_object = call->has_target && argument->index == 0 && argument == element->node;
    return (is_object || (parameter && leads_to_struct(soa, parameter->type))) &&
           is_quiet_statement(soa, call) && is_only_way(soa, argument) &&
           !has_picky_field(soa->parts) && is_repeatable(soa, element->array, call) &&
           is_repeatable(soa, element->node->children[1], call) &&
           minds_its_own(soa, call->symbol->definition, parameter ? parameter->symbol : NULL);
}

/* Puts `before` and `after` around the statement, as statements of one block. */
static void surround(OvSoa *soa, const OvNode *call, const char *before, const char *after)
{
    const OvNode *holder = call->parent;
    const OvFile *file = call->span.file;
    OvSpan gap = {file, call->span.begin, call->span.begin};
    bool has_block = holder->kind == OV_NODE_BLOCK && holder->count == 1 &&
                     ov_node_line(holder) < ov_node_line(call);
    while (holder->kind == OV_NODE_FOR && g_ascii_isspace(file->text[gap.begin - 1])) {
        gap.begin--;
    }
    /* The brace goes on the loop's own line, unless that may end in a comment or directive. */
    OvSpan closing = ov_token_closing(ov_loop_opening(holder));
    bool joins_head = holder->kind == OV_NODE_FOR && closing.end == gap.begin;
    gap.begin = joins_head ? gap.begin : gap.end;
    g_autofree char *outer = ov_indent_at(file, (joins_head ? holder : call)->span.begin);
    g_autofree char *step = has_block ? g_strdup("") : ov_indent_step(file, call->span.begin);
    const char *line = ov_soa_format(soa, "\n%s%s", outer, step);
    const char *opening = has_block ? "" : ov_soa_format(soa, "%s{%s", joins_head ? " " : "", line);
    ov_patch_replace(soa->patch, gap, "%s%s%s", opening, before, line);
    guint end = ov_statement_span(call).end;
    ov_patch_replace(soa->patch, (OvSpan){file, end - 1, end}, ";%s%s%s", *after ? line : "", after,
                     has_block ? "" : ov_soa_format(soa, "\n%s}", outer));
}

void ov_soa_lend(OvSoa *soa, const OvElement *element)
{
    const OvNode *argument = argument_of(element);
    const OvNode *call = argument->parent;
    const OvNode *parameter = ov_parameter_for(argument);
    const char *array = ov_soa_phrase(soa, element->array);
    if (ov_soa_shape(soa, element->array->type) == OV_SHAPE_FIXED) {
        soa->needs |= OV_NEEDS_VIEW;
        array = soa->is_cxx ? ov_soa_format(soa, "%s.data()", array)
                            : ov_soa_format(soa, "%s_OF(%s)", soa->macro_prefix, array);
    }
    const char *place =
        ov_soa_format(soa, "%s, %s", array, ov_soa_phrase(soa, element->node->children[1]));
    g_autofree char *name = ov_unused_name(soa->facts->syntax, "element");
    bool writes = parameter ? !parameter->type->element->is_const : !call->symbol->is_const_method;
    surround(soa, call,
             ov_soa_format(soa, "%s%s %s = %s%s_get(%s);", soa->scope, soa->parts->type, name,
                           soa->scope, soa->prefix, place),
             writes ? ov_soa_format(soa, "%s%s_set(%s, %s);", soa->scope, soa->prefix, place, name)
                    : "");
    ov_patch_replace(soa->patch, element->node->span, "%s", name);
    soa->parts->is_read = true;
    soa->parts->is_written |= writes;
}
