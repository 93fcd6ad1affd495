/* The interchange of a matrix product. If the outer loop's iterations are independent, any order
 * that keeps the steps of each in sequence computes the same, to the last bit. */
#include "base/words.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/clauses.h"
#include "source/patch/loops/independence.h"
#include "source/patch/loops/interchange.h"
#include "source/patch/loops/lines.h"
#include "source/patch/loops/overlap.h"
#include "source/patch/uses.h"

/* Of `sum = 0; for (...) sum += ...; c[i][j] = sum;`. */
typedef struct {
    const OvSymbol *sum;
    const OvNode *name;  /* where it is started: its declaration, or the target of an assignment */
    const OvNode *start; /* its first value */
    const OvNode *store;
} Sum;

static bool is_plain_assignment(const OvNode *node)
{
    return node->kind == OV_NODE_ASSIGN && !node->op && !node->in_macro && !node->construct;
}

static bool find_sum(const OvNode *block, Sum *sum)
{
    const OvNode *first = block->children[0];
    const OvNode *store = block->children[2];
    bool is_declared = first->kind == OV_NODE_DECLARATIONS && first->count == 1 &&
                       !first->in_macro && first->children[0]->kind == OV_NODE_VARIABLE;
    bool is_assigned = is_plain_assignment(first) && first->children[0]->kind == OV_NODE_NAME;
    if (!(is_declared || is_assigned) || !first->children[0]->symbol ||
        !is_plain_assignment(store)) {
        return false;
    }
    const OvNode *name = first->children[0];
    *sum = (Sum){name->symbol, name, is_declared ? name->children[0] : first->children[1], store};
    const OvNode *element = store->children[0];
    return sum->start && sum->start->kind != OV_NODE_LIST && sum->sum->kind == OV_SYMBOL_LOCAL &&
           store->children[1]->symbol == sum->sum && element->kind == OV_NODE_SUBSCRIPT &&
           element->type == sum->sum->type && ov_type_is_number(element->type) &&
           !ov_use_within(sum->sum, sum->start) && !ov_use_within(sum->sum, element) &&
           !ov_node_writes(element);
}

/* A sum that was declared before the nest goes if the nest was its only use. */
static bool drop_declaration(const OvRequest *request, OvPatch *patch, const OvSymbol *sum)
{
    const OvNode *nest = request->loop->parent->node;
    const OvNode *declaration = sum->definition;
    const OvNode *list = declaration->parent;
    if (ov_variable_live_after(request->facts, sum, nest)) {
        return ov_refuse(request->refusal, nest->span, "`%s` is read after the nest", sum->name);
    }
    for (guint i = 0; i < sum->uses->len; i++) {
        if (!ov_node_within(sum->uses->pdata[i], nest)) {
            return true;
        }
    }
    if (list->in_macro || list->parent->kind != OV_NODE_BLOCK ||
        ov_has_side_effects(request->facts, declaration) ||
        ov_inactive_block(request->loop->function->node->span, sum->name).file) {
        return ov_refuse(request->refusal, list->span, "`%s` would be left unused", sum->name);
    }
    const GPtrArray *constructs = request->loop->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        const OvDirective *directive = ((const OvConstruct *)constructs->pdata[i])->directive;
        if (!ov_span_find(directive->span, sum->name, NULL)) {
            continue;
        }
        if (!ov_directive_listing(directive, "private", sum->name) ||
            !ov_span_holds(list->parent->span, directive->span)) {
            return ov_refuse(request->refusal, directive->span, "a clause names `%s`", sum->name);
        }
        ov_clauses_unlist(patch, directive, "private", OV_WORDS((char *)sum->name));
    }
    OvSpan text = declaration->span;
    if (list->count == 1) {
        ov_remove_text(patch, ov_statement_span(list));
    } else if (declaration->index > 0) {
        text.begin = list->children[declaration->index - 1]->span.end;
        ov_patch_replace(patch, text, "%s", "");
    } else {
        text = (OvSpan){text.file, declaration->name_offset,
                        ov_token_after(ov_token_after(text)).begin};
        ov_patch_replace(patch, text, "%s", "");
    }
    return true;
}

/* The element takes the sum's place, so nothing else in the nest may touch its array. */
static bool replace_sum(const OvRequest *request, OvPatch *patch, const Sum *sum)
{
    const OvNode *element = sum->store->children[0];
    const OvAccess *stored = ov_access_at(request->facts, element);
    const OvLoopFacts *outer = request->loop->parent;
    const GPtrArray *accesses = ov_nest_accesses(outer);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        if (access != stored && !ov_node_within(access->node, element) &&
            (!stored || access->is_written || ov_accesses_share_array(access, stored))) {
            return ov_refuse(request->refusal, access->node->span,
                             "this access might notice the sum being kept in its element");
        }
    }
    const OvNode *declaration = sum->sum->definition->parent;
    OV_EACH_NODE (node, request->loop->node) {
        if (node->kind == OV_NODE_VARIABLE && ov_span_names(element->span, node->symbol->name)) {
            return ov_refuse(request->refusal, node->span, "this `%s` hides another",
                             node->symbol->name);
        }
        if (node->kind != OV_NODE_NAME || node->symbol != sum->sum) {
            continue;
        }
        if (node->in_macro || ov_variable_escapes(request->facts, sum->sum)) {
            return ov_refuse(request->refusal, node->span, "`%s` cannot be replaced here",
                             sum->sum->name);
        }
        ov_patch_move(patch, node->span, "", element->span, "");
    }
    ov_remove_text(patch, ov_statement_span(sum->store));
    if (sum->name->kind == OV_NODE_NAME) {
        ov_patch_move(patch, sum->name->span, "", element->span, "");
        return drop_declaration(request, patch, sum->sum);
    }
    const OvFile *file = element->span.file;
    guint name_end = ov_file_skip_token(file, sum->sum->definition->name_offset);
    if (!ov_token_is(ov_token_after_name(sum->name), "=")) {
        return ov_refuse(request->refusal, declaration->span, "the sum is not started with `=`");
    }
    ov_patch_move(patch, (OvSpan){file, declaration->span.begin, name_end}, "", element->span, "");
    return true;
}

static bool check_order_free(const OvRequest *request, OvPatch *patch, const Sum *sum)
{
    const OvLoopFacts *inner = request->loop;
    const OvLoopFacts *outer = inner->parent;
    const OvBounds *bounds = ov_loop_bounds(inner);
    if (!ov_check_independent(request, outer) || !ov_check_analysable(request, inner) ||
        !ov_assume_no_overlaps(request, patch, outer)) {
        return false;
    }
    if (!bounds->start || !bounds->step || !ov_loop_invariant(outer, bounds->start) ||
        !ov_loop_invariant(outer, bounds->bound) || !ov_loop_bounds(outer)->start ||
        !ov_loop_invariant(outer, ov_loop_bounds(outer)->start)) {
        return ov_refuse(request->refusal, inner->node->span, "the nest is not rectangular");
    }
    const GPtrArray *scalars = ov_loop_scalars(outer);
    for (guint i = 0; i < scalars->len; i++) {
        const OvScalar *scalar = scalars->pdata[i];
        bool is_sum = sum->sum && scalar->variable == sum->sum;
        if ((scalar->variable != bounds->counter && !is_sum) || scalar->role != OV_SCALAR_PRIVATE) {
            return ov_refuse(request->refusal, scalar->write->span, "the nest also changes `%s`",
                             scalar->variable->name);
        }
    }
    const OvSymbol *counters[] = {bounds->counter, ov_loop_bounds(outer)->counter};
    for (int i = 0; i < 2; i++) {
        if (!ov_declared_within(counters[i], outer->node) &&
            ov_variable_live_after(request->facts, counters[i], outer->node)) {
            return ov_refuse(request->refusal, outer->node->span, "`%s` is read after the nest",
                             counters[i]->name);
        }
    }
    if (sum->store && ov_use_within(bounds->counter, sum->store)) {
        return ov_refuse(request->refusal, sum->store->span, "`%s` is read after its loop",
                         bounds->counter->name);
    }
    OV_EACH_NODE (node, outer->node) {
        if (node->construct) {
            return ov_refuse(request->refusal, node->construct->directive->span,
                             "the nest would have to be split in two under this directive");
        }
    }
    return true;
}

bool ov_interchange_product(const OvRequest *request, OvPatch *patch)
{
    const OvNode *inner = request->loop->node;
    const OvNode *outer = request->loop->parent->node;
    const OvNode *block = outer->children[OV_LOOP_BODY];
    Sum sum = {0};
    bool is_product = inner->parent == block && block->kind == OV_NODE_BLOCK && inner->index == 1 &&
                      (block->count == 2 ? is_plain_assignment(block->children[0])
                                         : block->count == 3 && find_sum(block, &sum));
    if (!is_product) {
        return ov_refuse(request->refusal, outer->span,
                         "the outer loop holds more than the inner one and the start of its sum");
    }
    const OvNode *first = block->children[0];
    if (!check_order_free(request, patch, &sum) || !ov_check_own_lines(request, first, first) ||
        !ov_make_room(request, patch, outer) || (sum.sum && !replace_sum(request, patch, &sum))) {
        return false;
    }
    const OvFile *file = outer->span.file;
    OvSpan top = ov_loop_head(outer);
    OvSpan below = ov_loop_head(inner);
    g_autofree char *indent = ov_indent_at(file, outer->span.begin);
    g_autofree char *brace_indent = ov_indent_at(file, block->span.end - 1);
    bool has_brace_below = ov_file_line(file, block->span.begin) > ov_file_line(file, top.end);
    g_autofree char *closing = g_strdup_printf("\n%s}\n%s", brace_indent, indent);
    g_autofree char *opening =
        has_brace_below ? g_strdup_printf("\n%s{", brace_indent) : g_strdup(" {");
    guint bottom = ov_statement_bottom(first);
    ov_patch_move(patch, (OvSpan){file, bottom, bottom}, closing, below, opening);
    /* The outer head is replaced by itself, so that its copy follows other patches' edits. */
    ov_patch_move(patch, top, "", top, "");
    ov_patch_move(patch, below, "", top, "");
    ov_close_room(patch, outer);
    return true;
}
