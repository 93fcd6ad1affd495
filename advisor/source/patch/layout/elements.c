#include "source/patch/layout/soa.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

/* Climbs from an element through the fields that are selected of it, as far as they are split. */
static const OvNode *selection(const OvSoa *soa, const OvNode *node, OvPart **part)
{
    *part = soa->parts;
    for (OvPart *child; (child = ov_part_selected(*part, node->parent)); *part = child) {
        node = node->parent;
    }
    return node;
}

static bool is_overwritten(const OvNode *node)
{
    return node->parent->kind == OV_NODE_ASSIGN && node->index == 0;
}

/* The two sides become arguments of one call, which may be evaluated in either order. */
static bool can_set(const OvSoa *soa, const OvElement *element, const OvNode *node)
{
    const OvNode *value = node->parent->children[1];
    if (!ov_value_is_dropped(node->parent) || node->in_parentheses ||
        (node != element->node && element->node->in_parentheses)) {
        return false;
    }
    if (ov_has_side_effects(soa->facts, value)) {
        return element->index ? element->node->kind != OV_NODE_CALL
                              : ov_is_plain_path(soa->facts, element->array) &&
                                    ov_is_plain_path(soa->facts, element->node->children[1]) &&
                                    !ov_path_change(element->array, value) &&
                                    !ov_path_change(element->node->children[1], value);
    }
    if (!ov_has_side_effects(soa->facts, node)) {
        return true;
    }
    if (element->index || ov_has_side_effects(soa->facts, element->array)) {
        return false;
    }
    OV_EACH_NODE (read, value) {
        bool is_variable = read->kind == OV_NODE_NAME || read->kind == OV_NODE_MEMBER;
        if (read->kind == OV_NODE_CALL ||
            (is_variable && ov_path_change(read, element->node->children[1]))) {
            return false;
        }
    }
    return true;
}

/* std::swap(a[i], b[j]), with both in the arrays. */
static bool is_swapped(const OvNode *node)
{
    const OvNode *call = node->parent;
    return ov_is_library_call(call, "swap") && call->count == 2 && !call->has_target &&
           call->children[0]->kind == OV_NODE_SUBSCRIPT &&
           call->children[1]->kind == OV_NODE_SUBSCRIPT && !node->in_parentheses;
}

static bool refuse_whole(OvSoa *soa, const OvNode *node)
{
    const OvNode *parent = node->parent;
    if (is_overwritten(node)) {
        return ov_soa_refuse(soa, parent, "%s",
                             ov_value_is_dropped(parent)
                                 ? "depends on the order in which its two sides are evaluated"
                                 : "has its own value used");
    }
    if (parent->op == OV_OP_ADDRESS) {
        return ov_soa_refuse(soa, parent, "is the address of an element, and is kept or passed on");
    }
    if (parent->symbol && (parent->kind == OV_NODE_CALL || parent->kind == OV_NODE_CONSTRUCT)) {
        return ov_soa_refuse(soa, node, "is lent to %s, which may change it or use its address",
                             parent->symbol->name);
    }
    return ov_soa_refuse(soa, node, "is needed as a whole %s in memory", soa->record->name);
}

bool ov_soa_add_element(OvSoa *soa, OvElement element)
{
    OvPart *part = NULL;
    const OvNode *node = selection(soa, element.node, &part);
    if (part->children->len > 0 && !node->in_macro &&
        (is_overwritten(node) ? can_set(soa, &element, node) : ov_copy_will_do(soa->facts, node))) {
        g_array_append_val(soa->elements, element);
        return true;
    }
    if (part == soa->parts && ov_soa_can_lend(soa, &element)) {
        ov_soa_lend(soa, &element);
        return true;
    }
    if (part == soa->parts) {
        if (!is_swapped(node)) {
            return refuse_whole(soa, node);
        }
        ov_soa_add_value(soa, node->parent->children[1 - node->index]->children[0]);
    } else {
        g_ptr_array_set_size(part->children, 0); /* it stays whole, in an array of its own */
    }
    g_array_append_val(soa->elements, element);
    return true;
}

/* Removes the selections from `element` up to `node`. */
static bool remove_selections(OvSoa *soa, const OvNode *element, const OvNode *node)
{
    for (; element != node; element = element->parent) {
        const OvNode *member = element->parent;
        OvSpan sign = ov_token_past_parentheses(element->span);
        OvSpan name = ov_token_after(ov_token_is(sign, "-") ? ov_token_after(sign) : sign);
        if (!ov_token_is(sign, ". -") || !ov_token_is(name, member->symbol->name)) {
            return ov_soa_refuse(soa, member, "selects a field through a macro");
        }
        ov_patch_replace(soa->patch, (OvSpan){sign.file, sign.begin, name.end}, "%s", "");
    }
    return true;
}

static bool check_field(OvSoa *soa, const OvNode *node, const OvPart *part)
{
    bool is_lent = false;
    const OvNode *escape = ov_field_escape(node, &is_lent);
    if (escape) {
        return ov_soa_refuse(soa, escape, "may lead from the field `%s` to those beside it",
                             part->path);
    }
    if (is_lent) {
        ov_patch_assume(soa->patch, "Code that is given the field %s stays inside that field",
                        part->path);
    }
    return true;
}

static void edit_field(OvSoa *soa, const OvElement *element, const OvPart *part)
{
    OvSpan span = element->node->span;
    const char *view = ov_soa_view_for(soa, element);
    if (!element->index) {
        if (view) {
            ov_patch_replace(soa->patch, element->array->span, "%s", view);
        }
        ov_patch_insert(soa->patch, span.file,
                        ov_token_past_parentheses(element->array->span).begin, ".%s", part->name);
        return;
    }
    /* (*p).x has no more need of its parentheses. */
    if (element->node->in_parentheses && span.file->text[span.begin - 1] == '(' &&
        span.file->text[span.end] == ')' && element->node->op == OV_OP_DEREFERENCE &&
        !g_ascii_isalpha(span.file->text[span.begin - 2])) {
        span.begin--;
        span.end++;
    }
    ov_patch_replace(soa->patch, span, "%s.%s[%s]",
                     view ? view : ov_soa_phrase(soa, element->array), part->name, element->index);
}

/* Turns the element into `opening`, the array and the index as arguments, and `closing`. */
static bool edit_as_arguments(OvSoa *soa, const OvElement *element, const char *opening,
                              const char *closing)
{
    const OvNode *array = element->array;
    OvSpan span = element->node->span;
    const char *after = "";
    if (ov_soa_shape(soa, array->type) == OV_SHAPE_FIXED) {
        soa->needs |= OV_NEEDS_VIEW;
        opening =
            soa->is_cxx ? opening : ov_soa_format(soa, "%s%s_OF(", opening, soa->macro_prefix);
        after = soa->is_cxx ? ".data()" : ")";
        if (ov_has_side_effects(soa->facts, array)) {
            return ov_soa_refuse(soa, array, "has side effects");
        }
    }
    if (element->index) {
        ov_patch_replace(soa->patch, span, "%s%s%s, %s%s", opening, ov_soa_phrase(soa, array),
                         after, element->index, closing);
        return true;
    }
    OvSpan bracket = ov_token_past_parentheses(array->span);
    ov_patch_insert(soa->patch, span.file, span.begin, "%s", opening);
    ov_patch_replace(soa->patch, bracket, "%s, ", after);
    ov_patch_replace(soa->patch, ov_token_closing(bracket), "%s", closing);
    return element->node->children[1]->op != OV_OP_COMMA ||
           ov_soa_refuse(soa, element->node, "has a comma in its index");
}

static bool edit_whole(OvSoa *soa, const OvElement *element, const OvNode *node, OvPart *part)
{
    const OvNode *parent = node->parent;
    if (is_swapped(node)) {
        ov_soa_rename_call(soa, parent, "swap");
        soa->needs |= OV_NEEDS_SWAP;
        part->is_read = part->is_written = true;
        return edit_as_arguments(soa, element, "", "");
    }
    bool sets = is_overwritten(node);
    part->is_written |= sets;
    part->is_read |= !sets;
    if (sets) {
        OvSpan sign = ov_token_after(node->span);
        ov_patch_replace(soa->patch, (OvSpan){sign.file, node->span.end, sign.end}, ",");
        ov_patch_insert(soa->patch, sign.file, parent->span.end, ")");
    }
    const char *opening = ov_soa_format(soa, "%s%s_%s%s%s(", soa->scope, soa->prefix,
                                        sets ? "set" : "get", part->field ? "_" : "", part->name);
    return edit_as_arguments(soa, element, opening, sets ? "" : ")");
}

static bool edit_element(OvSoa *soa, const OvElement *element)
{
    OvPart *part = NULL;
    const OvNode *node = selection(soa, element->node, &part);
    bool is_leaf = part->children->len == 0;
    if (is_leaf && !check_field(soa, node, part)) {
        return false;
    }
    if (element->array->in_macro) {
        return is_leaf || ov_soa_refuse(soa, element->array, "has whole elements used in a macro");
    }
    if (!element->index && !ov_token_is(ov_token_past_parentheses(element->array->span), "[")) {
        return ov_soa_refuse(soa, element->array, "gets its index through a macro");
    }
    if (is_leaf) {
        edit_field(soa, element, part);
    }
    return (is_leaf || edit_whole(soa, element, node, part)) &&
           remove_selections(soa, element->node, node);
}

bool ov_soa_edit_elements(OvSoa *soa)
{
    for (guint i = 0; i < soa->elements->len; i++) {
        if (!edit_element(soa, &g_array_index(soa->elements, OvElement, i))) {
            return false;
        }
    }
    return true;
}
