#include "source/patch/loops/accumulate.h"

#include "base/words.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/lines.h"

const OvNode *ov_update_statement(const OvNode *target, OvUpdate *update)
{
    const OvNode *assignment = target->parent;
    const OvNode *holder = assignment->parent;
    if (!ov_node_is_target(target) || (holder->type && holder->kind != OV_NODE_FUNCTION)) {
        return NULL;
    }
    const OvNode *test = holder->kind == OV_NODE_BLOCK ? holder->parent : holder;
    if (test->kind == OV_NODE_IF && ov_update_of(test, update) && update->target == target &&
        (update->op == OV_REDUCE_MIN || update->op == OV_REDUCE_MAX)) {
        return test;
    }
    return ov_update_of(assignment, update) && update->target == target ? assignment : NULL;
}

bool ov_check_update_types(const OvRequest *request, const OvUpdate *update)
{
    const OvType *type = update->target->type;
    g_autofree char *text = ov_span_phrase(update->target->span);
    return (ov_type_is_number(type) && !type->is_volatile) ||
           ov_refuse(request->refusal, update->target->span, "`%s` is no plain number", text);
}

/* The field, array or function that names the target best. */
static const OvSymbol *holder_of(const OvNode *target)
{
    while (!target->symbol && target->count > 0) {
        target = target->children[0];
    }
    return target->symbol;
}

/* Whether a test that does not move in the loop may keep it from the target altogether. */
static const OvNode *fixed_guard(const OvLoopFacts *loop)
{
    OV_EACH_NODE (node, loop->node->children[OV_LOOP_BODY]) {
        const OvNode *parent = node->parent;
        bool is_test = (parent->kind == OV_NODE_IF || parent->kind == OV_NODE_SWITCH)
                           ? node->index == 0
                           : parent->op == OV_OP_AND || parent->op == OV_OP_OR;
        if (is_test && ov_loop_invariant(loop, node)) {
            return node;
        }
    }
    return NULL;
}

/* The local variable that the target is or is a member of; else NULL. */
static const OvSymbol *own_variable(const OvNode *target)
{
    while (target->kind == OV_NODE_MEMBER && target->children[0]->type->kind == OV_TYPE_STRUCT) {
        target = target->children[0];
    }
    return target->kind == OV_NODE_NAME && target->symbol &&
                   target->symbol->kind <= OV_SYMBOL_PARAMETER &&
                   target->symbol->type->kind != OV_TYPE_REFERENCE
               ? target->symbol
               : NULL;
}

/* The addition afterwards always happens, also where no iteration would have touched the target. */
static bool check_always_valid(const OvRequest *request, const OvNode *around, const OvNode *target)
{
    const OvLoopFacts *loop = ov_loop_at(request->facts, target);
    const OvNode *statement = target->parent;
    const OvAccess *access = ov_access_at(request->facts, target);
    if (!access || !access->is_conditional) {
        return true;
    }
    const OvSymbol *variable = own_variable(target);
    if (variable && ov_variable_sharing(request->facts, variable, target) != OV_SHARING_SHARED) {
        return true;
    }
    for (; loop && ov_node_within(loop->node, around); loop = loop->parent) {
        const OvNode *guard = fixed_guard(loop);
        if (guard) {
            return ov_refuse(request->refusal, guard->span,
                             "this test may be what keeps the loop from the update at line %ld",
                             ov_node_line(statement));
        }
    }
    const OvWorksharing *sharing = loop ? ov_loop_worksharing(loop) : NULL;
    OvStrideKind stride = sharing ? ov_access_stride(access, sharing->loop).kind : OV_STRIDE_UNIT;
    return stride == OV_STRIDE_UNIT || stride == OV_STRIDE_N ||
           ov_refuse(request->refusal, target->span,
                     "the test around this update may be what keeps other threads from it");
}

static bool check_target(const OvRequest *request, const OvNode *around, const OvNode *target)
{
    OvUpdate update;
    g_autofree char *text = ov_span_phrase(target->span);
    if (target->in_macro) {
        return ov_refuse(request->refusal, target->span, "the update comes out of a macro");
    }
    if (!ov_update_statement(target, &update) || update.op != OV_REDUCE_ADD) {
        return ov_refuse(request->refusal, target->span,
                         "only a sum into `%s` could be brought into a local variable", text);
    }
    OV_EACH_NODE (node, target) {
        if (node->kind == OV_NODE_NAME && node->symbol &&
            ov_declared_within(node->symbol, around)) {
            return ov_refuse(request->refusal, node->span,
                             "`%s` is not known outside the loop, where the sum would be added",
                             node->symbol->name);
        }
    }
    return ov_check_update_types(request, &update) && check_always_valid(request, around, target);
}

/* By its trip count, or because it covers the same range as the loop around it. */
static bool always_runs(const OvLoopFacts *loop)
{
    const OvBounds *own = ov_loop_bounds(loop);
    const OvBounds *outer = loop->parent ? ov_loop_bounds(loop->parent) : NULL;
    return own->trips > 0 ||
           (outer && own->start && own->kind == OV_BOUNDS_INVARIANT &&
            ov_nodes_equal(own->start, outer->start) && ov_nodes_equal(own->bound, outer->bound) &&
            own->comparison == outer->comparison);
}

static void rename_in_update(OvPatch *patch, const OvNode *target, const char *name)
{
    OV_EACH_NODE (node, target->parent) {
        if (ov_nodes_equal(node, target)) {
            ov_patch_replace(patch, node->span, "%s", name);
        }
    }
}

static void accumulate(const OvRequest *request, OvPatch *patch, const OvNode *around,
                       const GPtrArray *targets, guint first, GStrv *names)
{
    const OvNode *target = targets->pdata[first];
    const OvFile *file = around->span.file;
    const OvSymbol *holder = holder_of(target);
    const char *stem =
        holder && !g_str_has_prefix(holder->name, "operator") ? holder->name : "part";
    g_autofree char *name = ov_fresh_name(request, around, stem, "sum", *names);
    g_autofree char *type = ov_number_type_name(request, holder, target->type);
    g_autofree char *indent = ov_indent_at(file, around->span.begin);
    ov_patch_insert(patch, file, ov_statement_top(around), "%s%s %s = 0;\n", indent, type, name);
    for (guint i = first; i < targets->len; i++) {
        if (ov_nodes_equal(targets->pdata[i], target)) {
            rename_in_update(patch, targets->pdata[i], name);
        }
    }
    guint bottom = ov_statement_bottom(around);
    g_autofree char *before = g_strconcat("\n", indent, NULL);
    g_autofree char *after = g_strdup_printf(" += %s;", name);
    ov_patch_move(patch, (OvSpan){file, bottom, bottom}, before, target->span, after);
    g_autofree char *text = ov_span_phrase(target->span);
    if (target->type->kind == OV_TYPE_REAL) {
        ov_patch_reorders(patch, text);
    }
    const OvLoopFacts *loop = ov_loop_at(request->facts, target);
    bool is_own_member =
        target->kind == OV_NODE_MEMBER && target->children[0]->kind == OV_NODE_THIS;
    if (loop && !is_own_member && !own_variable(target) && !always_runs(loop)) {
        ov_patch_assume(patch, "`%s` exists even where the loop has no iteration", text);
    }
    ov_words_add(names, name);
}

bool ov_accumulate_locally(const OvRequest *request, OvPatch *patch, const OvNode *around,
                           const GPtrArray *targets, GStrv *names)
{
    for (guint i = 0; i < targets->len; i++) {
        if (!check_target(request, around, targets->pdata[i])) {
            return false;
        }
    }
    for (guint i = 0; i < targets->len; i++) {
        bool is_new = true;
        for (guint k = 0; k < i; k++) {
            is_new &= !ov_nodes_equal(targets->pdata[k], targets->pdata[i]);
        }
        if (is_new) {
            accumulate(request, patch, around, targets, i, names);
        }
    }
    return true;
}
