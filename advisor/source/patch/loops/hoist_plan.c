#include "source/patch/loops/hoist_plan.h"

#include "source/facts/calls.h"
#include "source/tokens.h"

static bool is_pure(const OvSourceFacts *facts, const OvNode *code)
{
    return !ov_node_writes(code) && !ov_effects_are_lasting(ov_effects_of_calls(facts, code));
}

static bool is_exit(const OvSourceFacts *facts, const OvNode *statement)
{
    if (statement->kind != OV_NODE_IF || statement->children[2] || statement->construct) {
        return false;
    }
    return ov_without_braces(statement->children[1])->kind == OV_NODE_BREAK &&
           is_pure(facts, statement->children[0]);
}

static bool is_region(const OvNode *statement)
{
    return statement->construct && ov_directive_is(statement->construct->directive, "parallel");
}

/* Whether a statement or directive of the block names it, after statement `last`. */
static bool is_used_beyond(const OvSymbol *variable, const OvNode *block, guint last)
{
    OvSpan rest = {block->span.file, block->children[last]->span.end, block->span.end};
    for (guint i = last + 1; i < block->count; i++) {
        if (ov_use_within(variable, block->children[i])) {
            return true;
        }
    }
    return ov_span_names(rest, variable->name);
}

static bool is_constant(const OvSourceFacts *facts, const OvNode *declaration)
{
    const OvSymbol *variable = declaration->symbol;
    return declaration->kind == OV_NODE_VARIABLE && variable && variable->kind == OV_SYMBOL_LOCAL &&
           (ov_type_is_number(variable->type) || variable->type->kind == OV_TYPE_POINTER) &&
           ov_keeps_first_value(facts, variable) && declaration->children[0] &&
           is_pure(facts, declaration->children[0]);
}

static bool can_move_out(const OvRequest *request, const OvNode *statement)
{
    const OvNode *declaration = statement->children[0];
    const OvSymbol *variable = declaration->symbol;
    if (statement->count != 1 || declaration->kind != OV_NODE_VARIABLE || statement->in_macro ||
        !variable || variable->kind != OV_SYMBOL_LOCAL || !ov_type_is_number(variable->type) ||
        variable->type->is_const || !declaration->children[0] ||
        ov_span_names(statement->span, "auto")) {
        return false;
    }
    const OvFile *file = statement->span.file;
    OvSpan function = request->loop->function->node->span;
    return ov_token_is(ov_token_after_name(declaration), "=") &&
           !ov_span_names((OvSpan){file, function.begin, statement->span.begin}, variable->name) &&
           !ov_span_names((OvSpan){file, request->loop->node->span.end, function.end},
                          variable->name);
}

/* A declaration goes into `single` if all its uses do. Later steps are settled before it. */
static bool settle_declaration(const OvRequest *request, GArray *steps, guint index)
{
    OvStep *step = &g_array_index(steps, OvStep, index);
    const OvNode *statement = step->statement;
    guint last = index;
    while (last + 1 < steps->len &&
           (g_array_index(steps, OvStep, last + 1).kind == OV_STEP_SINGLE ||
            g_array_index(steps, OvStep, last + 1).kind == OV_STEP_SHARED)) {
        last++;
    }
    bool stays_inside = true;
    bool all_constant = true;
    for (guint i = 0; i < statement->count; i++) {
        const OvNode *declaration = statement->children[i];
        stays_inside &=
            declaration->symbol && !is_used_beyond(declaration->symbol, statement->parent, last) &&
            (last + 1 == steps->len || (!ov_variable_escapes(request->facts, declaration->symbol) &&
                                        (ov_type_is_number(declaration->type) ||
                                         declaration->type->kind == OV_TYPE_POINTER)));
        all_constant &= is_constant(request->facts, declaration);
    }
    step->kind = stays_inside ? OV_STEP_SINGLE : all_constant ? OV_STEP_EVERY : OV_STEP_SHARED;
    return step->kind != OV_STEP_SHARED || can_move_out(request, statement) ||
           ov_refuse(request->refusal, statement->span,
                     "this declaration would have to be shared by the threads, and cannot move out "
                     "of the loop");
}

static bool leaves(const OvNode *jump, const OvNode *statement)
{
    if (jump->kind == OV_NODE_RETURN) {
        return !ov_node_within(ov_node_enclosing(jump, OV_NODE_LAMBDA), statement);
    }
    if (jump->kind != OV_NODE_BREAK && jump->kind != OV_NODE_CONTINUE) {
        return jump->kind == OV_NODE_GOTO ||
               (jump->kind == OV_NODE_LABEL &&
                !ov_node_within(ov_node_enclosing(jump, OV_NODE_SWITCH), statement));
    }
    return !ov_node_within(ov_jump_owner(jump), statement);
}

/* Library calls whose effects are not spelled out, and that run none of the user's code. */
static bool suits_any_thread(const OvNode *call)
{
    bool suits = ov_is_library_call(call, "omp_get_wtime now rand_r swap copy copy_n fill fill_n");
    for (guint i = 0; suits && i < call->count; i++) {
        const OvType *type = ov_type_base(call->children[i]->type);
        suits = ov_type_is_number(type) ||
                (type->record && type->record->definition && !type->record->has_special_members);
    }
    return suits;
}

/* Serial code must not care which thread runs it, nor that it is in a region. */
static bool check_serial(const OvRequest *request, const OvNode *code, bool may_leave)
{
    OV_EACH_NODE (node, code) {
        const OvCall *call = ov_call_at(request->facts, node);
        if (node->construct && node != request->loop->node) {
            return ov_refuse(request->refusal, node->construct->directive->span,
                             "this directive is not on a region directly in the loop's body");
        }
        if (call && !suits_any_thread(node) &&
            (call->effects & (OV_EFFECT_OPENMP | OV_EFFECT_THREAD_NUMBER | OV_EFFECT_UNKNOWN))) {
            return ov_refuse(request->refusal, node->span,
                             call->effects & OV_EFFECT_UNKNOWN
                                 ? "`%s` cannot be followed, and may need the main thread"
                                 : "`%s` uses OpenMP, and would then be called inside a region",
                             *call->name ? call->name : "this call");
        }
        if (node->kind == OV_NODE_OTHER && !node->is_sizeof) {
            return ov_refuse(request->refusal, node->span, "this code cannot be analysed");
        }
        if (node->kind == OV_NODE_NAME && node->symbol &&
            (ov_is_threadprivate(request->facts->syntax, node->symbol) ||
             node->type->is_volatile)) {
            return ov_refuse(request->refusal, node->span, "`%s` may differ between the threads",
                             node->symbol->name);
        }
        if (!may_leave && leaves(node, code)) {
            return ov_refuse(
                request->refusal, node->span,
                "only one thread would take this jump; all can take `if (...) break;`");
        }
    }
    return true;
}

/* Whether it reads anything that the loop may change, beside each thread's own variables. */
static bool reads_changing(const OvRequest *request, const OvNode *code, const GPtrArray *own)
{
    OV_EACH_NODE (node, code) {
        bool is_memory =
            node->kind == OV_NODE_SUBSCRIPT || node->kind == OV_NODE_MEMBER ||
            node->op == OV_OP_DEREFERENCE ||
            (node->kind == OV_NODE_CALL &&
             (node->has_target || (ov_effects_of_calls(request->facts, node) & OV_EFFECT_READS)));
        const OvSymbol *variable = node->kind == OV_NODE_NAME ? node->symbol : NULL;
        if (is_memory ||
            (variable && variable->kind <= OV_SYMBOL_GLOBAL && !variable->type->is_const &&
             !g_ptr_array_find((GPtrArray *)own, variable, NULL) &&
             (ov_loop_changes(request->loop, variable) ||
              variable->type->kind == OV_TYPE_REFERENCE ||
              ov_variable_escapes(request->facts, variable)))) {
            return true;
        }
    }
    return false;
}

/* Each region and single ends in a barrier, so only what all threads read can be overtaken. */
static void place_barriers(const OvRequest *request, GArray *steps)
{
    const OvNode *loop = request->loop->node;
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    OV_EACH_NODE (node, loop->children[OV_LOOP_START]) {
        if (node->symbol && (node->kind == OV_NODE_VARIABLE || ov_node_is_target(node))) {
            g_ptr_array_add(own, node->symbol);
        }
    }
    bool is_reading = false;
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < OV_LOOP_BODY; i++) {
            is_reading |= loop->children[i] && reads_changing(request, loop->children[i], own);
        }
        for (guint i = 0; i < steps->len; i++) {
            OvStep *step = &g_array_index(steps, OvStep, i);
            const OvNode *statement = step->statement;
            if (step->kind != OV_STEP_EVERY) {
                step->needs_barrier |= is_reading;
                is_reading = false;
                continue;
            }
            for (guint k = 0; statement->kind == OV_NODE_DECLARATIONS && k < statement->count;
                 k++) {
                g_ptr_array_add(own, statement->children[k]->symbol);
            }
            is_reading |= reads_changing(request, statement, own);
        }
    }
}

GArray *ov_hoist_plan(const OvRequest *request)
{
    const OvNode *loop = request->loop->node;
    const OvNode *body = loop->children[OV_LOOP_BODY];
    bool is_block = body->kind == OV_NODE_BLOCK && !body->construct;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(OvStep));
    bool has_region = false;
    for (guint i = 0; i < OV_LOOP_BODY; i++) {
        if (loop->children[i] && !check_serial(request, loop->children[i], false)) {
            return NULL;
        }
    }
    for (guint i = 0; i < (is_block ? body->count : 1); i++) {
        const OvNode *statement = is_block ? body->children[i] : body;
        OvStep step = {statement, is_region(statement)                 ? OV_STEP_REGION
                                  : is_exit(request->facts, statement) ? OV_STEP_EVERY
                                                                       : OV_STEP_SINGLE};
        if (step.kind != OV_STEP_REGION &&
            !check_serial(request, statement, step.kind == OV_STEP_EVERY)) {
            return NULL;
        }
        has_region |= step.kind == OV_STEP_REGION;
        g_array_append_val(steps, step);
    }
    if (!has_region) {
        ov_refuse(request->refusal, loop->span, "the loop's body holds no parallel region");
        return NULL;
    }
    for (guint i = steps->len; i-- > 0;) {
        if (g_array_index(steps, OvStep, i).statement->kind == OV_NODE_DECLARATIONS &&
            !settle_declaration(request, steps, i)) {
            return NULL;
        }
    }
    place_barriers(request, steps);
    return g_steal_pointer(&steps);
}
