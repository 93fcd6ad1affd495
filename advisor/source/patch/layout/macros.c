#include "source/patch/layout/soa.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

/* The tree has no places inside a macro's use, so the edits go by its words. They are right if the
 * tree shows only fields and null tests, and the macro neither writes nor quotes any of them. */

enum {
    DEEPEST_MACRO = 8,
};

static bool passes_arguments_on(const OvSyntax *syntax, OvSpan text, const char *name, int depth)
{
    OV_EACH_TOKEN(token, text)
    {
        g_autofree char *word = ov_span_text(token);
        g_autoptr(
            GArray) definitions = ov_token_is_name(token) ? ov_macro_definitions(syntax, word) : NULL;
        for (guint i = 0; definitions && i < definitions->len; i++) {
            OvSpan body = g_array_index(definitions, OvSpan, i);
            if (depth > DEEPEST_MACRO || ov_span_find(body, "# [ .", NULL) ||
                ov_span_find(body, name, NULL) ||
                !passes_arguments_on(syntax, body, name, depth + 1)) {
                return false;
            }
        }
    }
    return true;
}

static bool refuse_macro(OvSoa *soa, const OvNode *node)
{
    g_autofree char *macro = ov_span_text(ov_token_at(node->span.file, node->span.begin));
    return ov_refuse(soa->refusal, node->span, "the array is used inside the macro %s", macro);
}

bool ov_soa_add_macro_argument(OvSoa *soa, const OvNode *node)
{
    const OvNode *parent = node->parent;
    bool is_variable = node->symbol && (node->kind == OV_NODE_NAME || node->kind == OV_NODE_MEMBER);
    bool is_field = parent->kind == OV_NODE_SUBSCRIPT && node->index == 0 &&
                    parent->parent->kind == OV_NODE_MEMBER;
    /* assert has its condition a second time, in a sizeof. */
    bool is_tested = ov_value_is_tested(node) && ov_soa_shape(soa, node->type) == OV_SHAPE_POINTER;
    if (!is_variable || !(is_field || is_tested) ||
        !ov_span_find(node->span, node->symbol->name, NULL) ||
        !passes_arguments_on(soa->facts->syntax, node->span, node->symbol->name, 0)) {
        return refuse_macro(soa, node);
    }
    g_ptr_array_add(soa->in_macro, (gpointer)node);
    ov_soa_add_holder(soa, node->symbol);
    return !is_field || ov_soa_add_element(soa, (OvElement){parent, node});
}

/* The field that the words from `*dot` on select; moves `dot->end` past them. */
static const OvPart *written_field(const OvPart *part, OvSpan *dot)
{
    for (OvSpan next = *dot; part && part->children->len > 0; next = ov_token_after(*dot)) {
        OvSpan name = ov_token_after(next);
        const GPtrArray *children = part->children;
        part = NULL;
        for (guint i = 0; i < children->len && ov_token_is(next, "."); i++) {
            const OvPart *child = children->pdata[i];
            part = ov_token_is(name, child->field->name) ? child : part;
        }
        dot->end = name.end;
    }
    return part;
}

/* Whether the macro's use has this name for something else too. */
static bool has_namesake(const OvNode *use)
{
    const OvNode *root = use;
    while (root->parent && root->parent->in_macro) {
        root = root->parent;
    }
    root = root->parent ? root->parent : root;
    OV_EACH_NODE (node, root) {
        if (node->symbol && node->symbol != use->symbol && ov_span_holds(use->span, node->span) &&
            g_str_equal(node->symbol->name, use->symbol->name)) {
            return true;
        }
    }
    return false;
}

static bool edit_argument(OvSoa *soa, const OvNode *use)
{
    if (has_namesake(use)) {
        return refuse_macro(soa, use);
    }
    OV_EACH_TOKEN(token, use->span)
    {
        if (!ov_token_is(token, use->symbol->name)) {
            continue;
        }
        OvSpan opening = ov_token_past_parentheses(token);
        if (!ov_token_is(opening, "[") || opening.begin >= use->span.end) {
            ov_patch_insert(soa->patch, token.file, token.end, ".%s", soa->block);
            continue;
        }
        OvSpan fields = ov_token_after(ov_token_closing(opening));
        const OvPart *part = written_field(soa->parts, &fields);
        if (!part) {
            return refuse_macro(soa, use);
        }
        ov_patch_insert(soa->patch, token.file, opening.begin, ".%s", part->name);
        ov_patch_replace(soa->patch, fields, "%s", "");
    }
    return true;
}

bool ov_soa_edit_macro_arguments(OvSoa *soa)
{
    for (guint i = 0; i < soa->in_macro->len; i++) {
        const OvNode *use = soa->in_macro->pdata[i];
        bool is_indexed = use->parent->kind == OV_NODE_SUBSCRIPT;
        if ((is_indexed && !ov_span_find(use->span, "[", NULL)) || !edit_argument(soa, use)) {
            return refuse_macro(soa, use);
        }
    }
    return true;
}
