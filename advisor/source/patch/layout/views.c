#include "source/patch/layout/nest.h"
#include "source/patch/layout/soa.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

/* In a simd loop, gcc does not take the load of `this->cells.x` out of the loop, and then gathers
 * each element by its address. So the hot loop gets a local copy of the pointers. */

/* Whether `pointer` is followed anyway when the nest is reached: in its test, or in a declaration
 * before it. */
static bool is_followed_before(const OvSymbol *pointer, const OvNode *nest)
{
    bool is_followed = false;
    for (guint i = 0; i < pointer->uses->len; i++) {
        const OvNode *use = pointer->uses->pdata[i];
        const OvNode *user = use->parent;
        if (ov_is_written(use)) {
            return false;
        }
        const OvNode *test = nest->children[OV_LOOP_TEST];
        const OvNode *statement =
            user->parent->kind == OV_NODE_VARIABLE ? user->parent->parent : NULL;
        is_followed |=
            user->kind == OV_NODE_MEMBER &&
            ((test && user->parent == test && test->op != OV_OP_AND) ||
             (statement && statement->parent == nest->parent && statement->index < nest->index));
    }
    return is_followed;
}

/* Whether it lies behind `this`, a reference, or a pointer that is safe to follow early. */
static bool is_indirect(const OvNode *array, const OvNode *nest)
{
    while (array->kind == OV_NODE_MEMBER && array->children[0]->type->record) {
        array = array->children[0];
    }
    if (array->kind != OV_NODE_MEMBER) {
        return array->kind == OV_NODE_NAME && array->symbol->type->kind == OV_TYPE_REFERENCE;
    }
    const OvNode *object = array->children[0];
    return object->kind == OV_NODE_THIS ||
           (object->kind == OV_NODE_NAME && object->symbol->kind <= OV_SYMBOL_PARAMETER &&
            is_followed_before(object->symbol, nest));
}

static const char *declare_view(OvSoa *soa, const OvNode *array)
{
    const OvNode *nest = NULL;
    guint place = 0;
    for (const OvLoopFacts *loop = soa->loop;
         loop && ov_is_known_before(loop, array) && !ov_hindering_directive(loop);
         loop = loop->parent) {
        guint here = 0;
        if (is_indirect(array, loop->node) && ov_place_before(loop->node, &here)) {
            nest = loop->node;
            place = here;
        }
    }
    if (!nest) {
        return NULL;
    }
    g_autofree char *unused =
        ov_unused_name(soa->facts->syntax, ov_soa_format(soa, "local_%s", array->symbol->name));
    const char *name = ov_soa_format(soa, "%s", unused);
    for (guint i = 0; i < soa->views->len; i++) {
        if (g_array_index(soa->views, OvView, i).name == name) {
            name = ov_soa_format(soa, "%s_", name); /* from.cells beside to.cells */
        }
    }
    g_autofree char *indent = ov_indent_at(nest->span.file, nest->span.begin);
    ov_patch_insert(soa->patch, nest->span.file, place, "\n%sconst %s%s %s = %s;", indent,
                    soa->scope, soa->arrays_type, name, ov_soa_phrase(soa, array));
    return name;
}

const char *ov_soa_view_for(OvSoa *soa, const OvElement *element)
{
    const OvNode *loop = soa->loop->node;
    const OvNode *array = element->array;
    if (!ov_node_within(element->node, loop->children[OV_LOOP_BODY]) || !array->symbol ||
        ov_routine_of(element->node) != ov_routine_of(loop) ||
        ov_soa_shape(soa, array->type) == OV_SHAPE_FIXED) {
        return NULL;
    }
    for (guint i = 0; i < soa->views->len; i++) {
        if (ov_nodes_equal(g_array_index(soa->views, OvView, i).array, array)) {
            return g_array_index(soa->views, OvView, i).name;
        }
    }
    OvView view = {array, declare_view(soa, array)};
    g_array_append_val(soa->views, view);
    return view.name;
}
