/* `omp simd` on a loop whose iterations are independent but for reductions. */
#include "base/words.h"
#include "source/facts/calls.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/accumulate.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/clauses.h"
#include "source/patch/loops/independence.h"
#include "source/patch/loops/lines.h"
#include "source/patch/loops/mapping.h"
#include "source/patch/loops/overlap.h"
#include "source/patch/uses.h"

#include <string.h>

typedef struct {
    const OvRequest *request;
    const OvDirective *shared; /* the `omp for` on the loop, if there is one */
    OvPatch *patch;
    GStrv reduced[OV_REDUCE_OR + 1];
    GStrv private, last, linear;
} Simd;

static void clear_simd(Simd *simd)
{
    for (size_t i = 0; i < G_N_ELEMENTS(simd->reduced); i++) {
        g_strfreev(simd->reduced[i]);
    }
    g_strfreev(simd->private);
    g_strfreev(simd->last);
    g_strfreev(simd->linear);
    ov_patch_free(simd->patch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Simd, clear_simd)

/* An atomic update of a variable is right as it is, and also once the reduction patch has made it a
 * clause of this very directive. */
static bool may_stay_atomic(const Simd *simd, const OvConstruct *construct)
{
    OvUpdate update;
    return simd->shared && ov_directive_is(simd->shared, "parallel") &&
           ov_directive_is(construct->directive, "atomic") &&
           construct->directive->clauses->len == 0 && ov_update_of(construct->statement, &update) &&
           update.target->kind == OV_NODE_NAME;
}

static bool is_always_atomic(const OvSymbol *variable, const OvNode *loop)
{
    for (guint i = 0; i < variable->uses->len; i++) {
        const OvNode *use = variable->uses->pdata[i];
        if (ov_node_within(use, loop) && !ov_construct_around(use, "atomic")) {
            return false;
        }
    }
    return true;
}

static bool check_directives(Simd *simd)
{
    const OvRequest *request = simd->request;
    const OvNode *node = request->loop->node;
    const OvConstruct *vector = ov_construct_around(node, "simd");
    if (vector) {
        return ov_refuse(request->refusal, vector->directive->span,
                         "the loop is under `omp simd` already");
    }
    const OvDirective *shared = simd->shared = ov_loop_directive(request->loop, "for");
    for (const OvConstruct *construct = node->construct; construct; construct = construct->next) {
        if (construct->directive != shared && !shared) {
            return ov_refuse(request->refusal, construct->directive->span,
                             "`omp %s` governs the loop", construct->directive->name);
        }
    }
    if (shared && (!ov_check_directive(request, shared) ||
                   !ov_check_lacks_clauses(request, shared, "ordered collapse linear",
                                           "does not go with vectors over this one loop"))) {
        return false;
    }
    /* OpenMP deals out two static loops alike only if neither is `simd`. */
    if (shared && !ov_check_own_mapping(request, ov_loop_worksharing(request->loop))) {
        return false;
    }
    const GPtrArray *constructs = request->loop->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        const OvConstruct *inner = constructs->pdata[i];
        if (ov_span_holds(node->span, inner->directive->span) && !may_stay_atomic(simd, inner)) {
            return ov_refuse(request->refusal, inner->directive->span, "the loop holds `omp %s`",
                             inner->directive->name);
        }
    }
    return ov_check_no_other_pragma(request, node) &&
           (shared || ov_check_own_lines(request, node, NULL));
}

static bool check_calls(const OvRequest *request)
{
    OV_EACH_NODE (node, request->loop->node->children[OV_LOOP_BODY]) {
        const OvCall *call = ov_call_at(request->facts, node);
        if (call && ov_effects_are_lasting(call->effects)) {
            return ov_refuse(request->refusal, node->span,
                             "the loop calls `%s`, which may have side effects", call->name);
        }
        if (node->kind == OV_NODE_VARIABLE && node->symbol->kind == OV_SYMBOL_GLOBAL &&
            !node->type->is_const) {
            return ov_refuse(request->refusal, node->span, "the loop declares the static `%s`",
                             node->symbol->name);
        }
    }
    return true;
}

/* Whether a clause can name the variable, and then governs all that the loop does with it. */
static bool check_listable(const OvRequest *request, const OvScalar *scalar)
{
    const OvSymbol *variable = scalar->variable;
    const OvNode *loop = request->loop->node;
    const OvNode *lambda = ov_node_enclosing(loop, OV_NODE_LAMBDA);
    const OvNode *use = ov_use_within(variable, loop);
    g_autofree char *written = use ? ov_span_text(use->span) : NULL;
    bool is_seen_by_calls =
        (variable->kind == OV_SYMBOL_GLOBAL || ov_variable_escapes(request->facts, variable)) &&
        (ov_effects_of_calls(request->facts, loop) & OV_EFFECT_READS);
    const char *why = !use || variable->owner || variable->type->kind == OV_TYPE_REFERENCE
                          ? "is no plain variable"
                      : lambda && !ov_declared_within(variable, lambda) ? "is captured by a lambda"
                      : ov_is_threadprivate(request->facts->syntax, variable) ? "is threadprivate"
                      : !use->in_macro && !g_str_equal(written, variable->name)
                          ? "belongs to another scope"
                      : is_seen_by_calls ? "may be read by a function that the loop calls"
                                         : NULL;
    return !why || ov_refuse(request->refusal, scalar->write->span,
                             "the loop changes `%s`, which %s", variable->name, why);
}

/* A clause leaves a variable without a defined value after a loop that never runs. */
static bool check_final_value(const OvRequest *request, const OvSymbol *variable,
                              bool is_conditional)
{
    return (!is_conditional && ov_loop_bounds(request->loop)->trips > 0) ||
           !ov_variable_live_after(request->facts, variable, request->loop->node) ||
           ov_refuse(request->refusal, request->loop->node->span,
                     "`%s` is read after the loop, and simd may not keep its last value",
                     variable->name);
}

static bool add_induction(Simd *simd, const OvScalar *scalar)
{
    const OvSymbol *variable = scalar->variable;
    const OvNode *write = scalar->write;
    long step = write->op == OV_OP_PRE_INCREMENT || write->op == OV_OP_POST_INCREMENT ? 1 : 0;
    bool is_known =
        step || (write->kind == OV_NODE_ASSIGN && write->op == OV_OP_ADD &&
                 !write->children[1]->in_macro && write->children[1]->kind == OV_NODE_INTEGER &&
                 ov_node_constant(write->children[1], &step));
    for (guint i = 0; i < variable->uses->len; i++) {
        const OvNode *use = variable->uses->pdata[i];
        is_known &= use->parent == write || !ov_node_is_target(use) ||
                    !ov_node_within(use, simd->request->loop->node);
    }
    if (!is_known || simd->shared || scalar->is_real) {
        return ov_refuse(simd->request->refusal, write->span,
                         "`%s` moves with the loop in a way that no clause here describes",
                         variable->name);
    }
    ov_words_addf(&simd->linear, step == 1 ? "linear(%s)" : "linear(%s:%ld)", variable->name, step);
    return check_final_value(simd->request, variable, false);
}

static bool check_updates(const OvRequest *request, const OvSymbol *variable)
{
    for (guint i = 0; i < variable->uses->len; i++) {
        const OvNode *use = variable->uses->pdata[i];
        OvUpdate update;
        if (ov_node_within(use, request->loop->node) && ov_update_statement(use, &update) &&
            !ov_check_update_types(request, &update)) {
            return false;
        }
    }
    return true;
}

static bool add_scalar(Simd *simd, const OvScalar *scalar)
{
    const OvRequest *request = simd->request;
    const OvSymbol *variable = scalar->variable;
    const char *name = variable->name;
    if (scalar->role == OV_SCALAR_CARRIED) {
        return ov_refuse(request->refusal, scalar->write->span,
                         "`%s` carries a value from one iteration to the next", name);
    }
    bool is_reduction = scalar->role == OV_SCALAR_REDUCTION;
    if (!check_listable(request, scalar) || (is_reduction && !check_updates(request, variable))) {
        return false;
    }
    if (is_reduction && scalar->is_real && scalar->op <= OV_REDUCE_MULTIPLY) {
        ov_patch_reorders(simd->patch, name);
    } else if (is_reduction && scalar->is_real) {
        ov_patch_assume(simd->patch, "No value that `%s` is compared with is NaN", name);
    }
    if (is_reduction && is_always_atomic(variable, request->loop->node)) {
        return true;
    }
    if (simd->shared) {
        if (ov_directive_listing(simd->shared, is_reduction ? "reduction" : "private lastprivate",
                                 name) &&
            scalar->role != OV_SCALAR_INDUCTION) {
            return true;
        }
        if (is_reduction ||
            ov_directive_listing(simd->shared, "private firstprivate shared reduction", name) ||
            ov_variable_live_after(request->facts, variable, request->loop->node)) {
            return ov_refuse(request->refusal, scalar->write->span,
                             "`%s` would need a clause that changes what it is to the threads",
                             name);
        }
    }
    if (scalar->role == OV_SCALAR_INDUCTION) {
        return add_induction(simd, scalar);
    }
    if (is_reduction) {
        ov_words_add(&simd->reduced[scalar->op], name);
        return true;
    }
    bool is_live = ov_variable_live_after(request->facts, variable, request->loop->node);
    ov_words_add(is_live ? &simd->last : &simd->private, name);
    return check_final_value(request, variable, scalar->is_conditional);
}

/* Appends each update of what `dependence` sums into, all of which must stand still. */
static bool gather_targets(const Simd *simd, const OvDependence *dependence, GPtrArray *targets)
{
    const OvLoopFacts *loop = simd->request->loop;
    const GPtrArray *accesses = ov_nest_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        if (!access->is_written || !ov_accesses_share_array(access, dependence->write) ||
            access->field != dependence->write->field) {
            continue;
        }
        if (!dependence->is_reduction || simd->shared || access->loop != loop ||
            ov_access_stride(access, loop).kind != OV_STRIDE_CONSTANT) {
            return ov_refuse_dependence(simd->request, loop, dependence);
        }
        if (!g_ptr_array_find(targets, access->node, NULL)) {
            g_ptr_array_add(targets, (gpointer)access->node);
        }
    }
    return true;
}

static int by_place(gconstpointer a, gconstpointer b)
{
    guint left = (*(OvNode *const *)a)->span.begin;
    guint right = (*(OvNode *const *)b)->span.begin;
    return (left > right) - (left < right);
}

static bool add_memory_sums(Simd *simd, GPtrArray *targets)
{
    const OvRequest *request = simd->request;
    const GPtrArray *carried = ov_loop_dependences(request->loop)->carried;
    for (guint i = 0; i < carried->len; i++) {
        if (!gather_targets(simd, carried->pdata[i], targets)) {
            return false;
        }
    }
    g_ptr_array_sort(targets, by_place);
    return targets->len == 0 || (ov_make_room(request, simd->patch, request->loop->node) &&
                                 ov_accumulate_locally(request, simd->patch, request->loop->node,
                                                       targets, &simd->reduced[OV_REDUCE_ADD]));
}

static void add_list(GStrv *clauses, const char *opening, char **names)
{
    if (names) {
        g_autofree char *list = g_strjoinv(", ", names);
        ov_words_addf(clauses, "%s%s)", opening, list);
    }
}

static void write_directive(const Simd *simd)
{
    g_auto(GStrv) clauses = NULL;
    for (int op = 0; op < (int)G_N_ELEMENTS(simd->reduced); op++) {
        g_autofree char *opening = g_strdup_printf("reduction(%s:", ov_reduce_operator_name(op));
        add_list(&clauses, opening, simd->reduced[op]);
    }
    add_list(&clauses, "private(", simd->private);
    add_list(&clauses, "lastprivate(", simd->last);
    ov_words_extend(&clauses, simd->linear);
    g_autofree char *text = clauses ? g_strjoinv(" ", clauses) : g_strdup("");
    const OvNode *node = simd->request->loop->node;
    if (!simd->shared) {
        g_autofree char *indent = ov_directive_indent(simd->request->facts->syntax, node);
        ov_patch_insert(simd->patch, node->span.file, ov_statement_top(node),
                        "%s#pragma omp simd%s%s\n", indent, *text ? " " : "", text);
        return;
    }
    /* A replacement, so that it stays in front of the clauses that other patches append. */
    ov_patch_replace(simd->patch, ov_directive_word(simd->shared, "for"), "for simd");
    if (*text) {
        ov_clauses_add(simd->patch, simd->shared, text);
    }
}

/* gcc takes no iterator under `omp simd`, so a range-for counts instead. */
static bool count_through_range(const Simd *simd)
{
    const OvRequest *request = simd->request;
    const OvNode *loop = request->loop->node;
    const OvNode *variable = loop->children[OV_LOOP_START];
    const OvNode *range = loop->children[OV_LOOP_TEST];
    OvSpan opening = ov_loop_opening(loop);
    OvSpan head = {opening.file, opening.end, ov_token_closing(opening).begin};
    const char *name = variable->symbol ? variable->symbol->name : "";
    if (range->type->kind != OV_TYPE_CONTAINER || !ov_is_plain_path(request->facts, range) ||
        range->op || range->in_macro || !*name || !ov_token_is(opening, "(") ||
        ov_span_find(head, "; [", NULL) || ov_span_names(range->span, name) ||
        loop->children[OV_LOOP_BODY]->in_macro) {
        return ov_refuse(request->refusal, range->span,
                         "the loop's range is no container that a counter could index instead");
    }
    if (request->has_new_head) {
        return true;
    }
    g_autofree char *wanted = g_strconcat(name, "_index", NULL);
    g_autofree char *index = ov_unused_name(request->facts->syntax, wanted);
    g_autofree char *text = ov_span_phrase(range->span);
    g_autofree char *declaration =
        ov_span_phrase((OvSpan){head.file, head.begin, variable->name_offset + strlen(name)});
    g_autofree char *line = g_strdup_printf("%s = %s[%s];", declaration, text, index);
    ov_patch_replace(simd->patch, head, "std::size_t %s = 0; %s < %s.size(); ++%s", index, index,
                     text, index);
    ov_begin_body_with(simd->patch, loop, line);
    return true;
}

static bool check_head(const Simd *simd)
{
    const OvRequest *request = simd->request;
    const OvLoopFacts *loop = request->loop;
    if (loop->node->kind == OV_NODE_RANGE_FOR) {
        return ov_check_in_sight(request, loop) && count_through_range(simd);
    }
    return ov_check_analysable(request, loop) &&
           (!ov_loop_bounds(loop)->counter->type->library_name || request->has_new_head ||
            ov_refuse(request->refusal, loop->node->span,
                      "gcc takes no iterator as the counter of `omp simd`"));
}

bool ov_simd_patches(const OvRequest *request, GPtrArray *patches)
{
    const OvLoopFacts *loop = request->loop;
    g_auto(Simd) simd = {request, NULL, ov_patch_new("simd@%ld", ov_node_line(loop->node))};
    if (!ov_check_visible(request, loop->node) || !check_directives(&simd) ||
        !check_calls(request) || !check_head(&simd)) {
        return false;
    }
    const OvSymbol *counter = ov_loop_bounds(loop)->counter;
    if (!simd.shared && !ov_declared_within(counter, loop->node) &&
        !check_final_value(request, counter, false)) {
        return false;
    }
    const GPtrArray *scalars = ov_loop_scalars(loop);
    for (guint i = 0; i < scalars->len; i++) {
        if (!add_scalar(&simd, scalars->pdata[i])) {
            return false;
        }
    }
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    if (!add_memory_sums(&simd, targets) || !ov_assume_no_overlaps(request, simd.patch, loop)) {
        return false;
    }
    write_directive(&simd);
    if (targets->len > 0) {
        ov_close_room(simd.patch, loop->node);
    }
    ov_claim_loops(simd.patch, loop->node);
    g_ptr_array_add(patches, g_steal_pointer(&simd.patch));
    return true;
}
