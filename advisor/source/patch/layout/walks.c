/* A pointer or iterator that walks a whole array in one loop becomes that loop's index. */
#include "source/patch/layout/soa.h"
#include "source/tokens.h"

typedef struct {
    const OvSymbol *walker;
    const OvNode *start, *end; /* a and a + n, or v.begin() and v.end() */
    const OvNode *array;       /* in `start` */
} Walk;

static bool is_walker(const OvNode *node, const Walk *walk)
{
    return node->kind == OV_NODE_NAME && node->symbol == walk->walker;
}

static bool read_start(const OvNode *first, Walk *walk)
{
    if (first->kind == OV_NODE_DECLARATIONS && first->count == 1) {
        *walk = (Walk){first->children[0]->symbol, first->children[0]->children[0]};
    } else if (first->kind == OV_NODE_ASSIGN && !first->op &&
               first->children[0]->kind == OV_NODE_NAME &&
               !first->children[0]->type->library_name) {
        *walk = (Walk){first->children[0]->symbol, first->children[1]};
    }
    return walk->walker && walk->start && walk->walker->kind == OV_SYMBOL_LOCAL &&
           walk->walker->type->kind == OV_TYPE_POINTER && walk->walker->type->element->record;
}

static bool only_selects(const OvNode *loop, const Walk *walk)
{
    guint in_head = 0;
    for (guint i = 0; i < walk->walker->uses->len; i++) {
        const OvNode *use = walk->walker->uses->pdata[i];
        if (!ov_node_within(use, loop->children[OV_LOOP_BODY])) {
            in_head++;
        } else if (use->parent->kind != OV_NODE_MEMBER && use->parent->op != OV_OP_DEREFERENCE) {
            return false;
        }
    }
    bool is_declared = ov_node_within(walk->walker->definition, loop);
    return in_head == (is_declared ? 2 : 3) &&
           (is_declared || !walk->walker->definition->children[0]);
}

static bool read_walk(const OvNode *loop, Walk *walk)
{
    *walk = (Walk){0};
    const OvNode *test = loop ? loop->children[OV_LOOP_TEST] : NULL;
    const OvNode *step = loop ? loop->children[OV_LOOP_STEP] : NULL;
    if (!test || !step || !loop->children[OV_LOOP_START] || loop->in_macro ||
        !read_start(loop->children[OV_LOOP_START], walk) ||
        (test->op != OV_OP_LESS && test->op != OV_OP_UNEQUAL) ||
        (step->op != OV_OP_PRE_INCREMENT && step->op != OV_OP_POST_INCREMENT) ||
        !is_walker(test->children[0], walk) || !is_walker(step->children[0], walk)) {
        return false;
    }
    const OvNode *end = walk->end = test->children[1];
    bool iterates = ov_is_library_call(walk->start, "begin cbegin") && walk->start->count == 1;
    bool has_end = iterates ? ov_is_library_call(end, "end cend") && end->count == 1
                            : end->kind == OV_NODE_BINARY && end->op == OV_OP_ADD;
    walk->array = iterates ? walk->start->children[0] : walk->start;
    return has_end && !walk->start->in_macro && !end->in_macro &&
           !end->children[0]->in_parentheses && ov_nodes_equal(end->children[0], walk->array) &&
           only_selects(loop, walk);
}

const OvNode *ov_soa_walk_of(const OvNode *array)
{
    const OvNode *loop = ov_node_enclosing(array, OV_NODE_FOR);
    Walk walk;
    return read_walk(loop, &walk) && (array == walk.array || array == walk.end->children[0]) ? loop
                                                                                             : NULL;
}

const OvNode *ov_soa_walk_by(const OvSymbol *walker)
{
    const OvNode *loop =
        walker->uses ? ov_node_enclosing(walker->uses->pdata[0], OV_NODE_FOR) : NULL;
    Walk walk;
    return read_walk(loop, &walk) && walk.walker == walker ? loop : NULL;
}

bool ov_soa_count_instead(OvSoa *soa, const OvNode *loop)
{
    Walk walk;
    if (!read_walk(loop, &walk) || g_ptr_array_find(soa->aliases, walk.walker, NULL)) {
        return true;
    }
    g_ptr_array_add(soa->aliases, (gpointer)walk.walker);
    ov_soa_add_value(soa, walk.array);
    const OvNode *declaration = walk.walker->definition;
    if (walk.array != walk.start) {
        OvSpan type = declaration->span;
        type.end = declaration->name_offset;
        ov_patch_replace(soa->patch, type, "size_t ");
        ov_patch_replace(soa->patch, walk.end->span, "%s.size()", ov_soa_phrase(soa, walk.array));
    } else {
        const OvNode *count = walk.end->children[1];
        OvSpan sum = walk.end->span;
        sum.end = ov_token_after(ov_token_after(walk.end->children[0]->span)).begin;
        ov_patch_replace(soa->patch, sum, "%s", "");
        if (!ov_soa_retype_as_index(soa, declaration,
                                    count->type->is_unsigned ? "size_t" : "long")) {
            return false;
        }
    }
    ov_patch_replace(soa->patch, walk.start->span, "0");
    return ov_soa_add_walker_uses(soa, walk.walker, walk.array);
}
