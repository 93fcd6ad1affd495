/* Swaps the heads of two nested loops. */
#include "source/patch/loops/interchange.h"
#include "base/words.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/clauses.h"
#include "source/patch/loops/independence.h"
#include "source/patch/loops/lines.h"
#include "source/patch/loops/mapping.h"
#include "source/patch/loops/overlap.h"

OvSpan ov_loop_head(const OvNode *loop)
{
    return (OvSpan){loop->span.file, loop->span.begin, ov_token_closing(ov_loop_opening(loop)).end};
}

static bool check_heads(const OvRequest *request, const OvLoopFacts *outer,
                        const OvLoopFacts *inner)
{
    const OvLoopFacts *loops[] = {outer, inner};
    for (int i = 0; i < 2; i++) {
        const OvNode *node = loops[i]->node;
        if (!ov_check_visible(request, node) || !ov_check_no_other_pragma(request, node)) {
            return false;
        }
        if (node->kind != OV_NODE_FOR || !ov_loop_bounds(loops[i])->counter) {
            return ov_refuse(request->refusal, node->span, "this is no `for` loop with a counter");
        }
        if (!ov_token_is(ov_token_at(node->span.file, node->span.begin), "for")) {
            return ov_refuse(request->refusal, node->span, "a macro makes the head of this loop");
        }
    }
    const char *name = ov_loop_bounds(inner)->counter->name;
    return !ov_span_names(ov_loop_head(outer->node), name) ||
           ov_refuse(request->refusal, outer->node->span,
                     "the outer head names `%s`, which would then be the other loop's counter",
                     name);
}

static bool check_one_directive(const OvRequest *request, const OvNode *loop)
{
    const OvConstruct *construct = loop->construct;
    if (!construct) {
        return true;
    }
    const OvDirective *directive = construct->directive;
    if (construct->next ||
        !(ov_directive_is(directive, "for") || g_str_equal(directive->name, "simd"))) {
        return ov_refuse(request->refusal, directive->span, "`omp %s` governs the loop",
                         directive->name);
    }
    return ov_check_directive(request, directive) &&
           ov_check_lacks_clauses(request, directive, "ordered lastprivate linear nowait safelen",
                                  "depends on which loop the directive governs");
}

/* The directive stays where it is, so it comes to govern the other counter. */
static bool keep_directive(const OvRequest *request, OvPatch *patch, const OvLoopFacts *governed,
                           const OvLoopFacts *other)
{
    const OvDirective *directive = governed->node->construct->directive;
    const OvSymbol *counter = ov_loop_bounds(governed)->counter;
    bool is_listed = ov_directive_listing(directive, "private", counter->name);
    if (!ov_check_independent(request, other) || !ov_check_independent(request, governed) ||
        !ov_assume_no_overlaps(request, patch, other)) {
        return false;
    }
    if (ov_directive_is(directive, "for") &&
        !ov_check_any_mapping(request, ov_loop_worksharing(governed))) {
        return false;
    }
    const GPtrArray *scalars = ov_loop_scalars(other);
    for (guint i = 0; i < scalars->len; i++) {
        const OvScalar *scalar = scalars->pdata[i];
        const char *clause = scalar->role == OV_SCALAR_REDUCTION ? "reduction" : "private";
        bool is_plain = scalar->role == OV_SCALAR_REDUCTION || scalar->role == OV_SCALAR_PRIVATE;
        if (scalar->variable != counter &&
            (!is_plain || !ov_directive_listing(directive, clause, scalar->variable->name))) {
            return ov_refuse(request->refusal, scalar->write->span,
                             "the directive does not say how `%s` is shared among the iterations "
                             "of the other loop",
                             scalar->variable->name);
        }
    }
    if (ov_directive_listing(directive, "shared firstprivate",
                             ov_loop_bounds(other)->counter->name)) {
        return ov_refuse(request->refusal, directive->span,
                         "a clause lists the other loop's counter");
    }
    if (other->parent != governed) {
        /* This counter moves outside the directive, which must not hide it. */
        if (!ov_declared_within(counter, governed->node) &&
            ov_variable_sharing(request->facts, counter, other->node) == OV_SHARING_SHARED) {
            return ov_refuse(request->refusal, governed->node->span,
                             "only this directive keeps the threads from sharing `%s`",
                             counter->name);
        }
        ov_clauses_unlist(patch, directive, "private", OV_WORDS((char *)counter->name));
        return ov_check_lacks_clauses(request, directive, "default",
                                      "would not cover the outer counter");
    }
    if (!is_listed && !ov_declared_within(counter, governed->node) &&
        !ov_loop_directive(other, "for")) {
        g_autofree char *clause = g_strdup_printf("private(%s)", counter->name);
        ov_clauses_add(patch, directive, clause);
    }
    return true;
}

/* Where the inner loop cannot be shared out, `parallel for` goes inside with its own loop. */
static bool move_directive(const OvRequest *request, OvPatch *patch, const OvLoopFacts *outer,
                           const OvLoopFacts *inner)
{
    const OvDirective *directive = outer->node->construct->directive;
    const OvFile *file = directive->span.file;
    const OvSymbol *counter = ov_loop_bounds(inner)->counter;
    if (!g_str_equal(directive->name, "parallel for") || inner->node->construct ||
        ov_statement_top(outer->node) != ov_file_line_start(file, directive->span.begin) ||
        ov_file_line(file, directive->span.begin) + 1 != ov_node_line(outer->node) ||
        !ov_check_own_lines(request, inner->node, NULL) || !ov_check_independent(request, outer) ||
        !ov_check_lacks_clauses(request, directive, "collapse default firstprivate copyin", "")) {
        return false;
    }
    /* The inner counter becomes that of a serial loop, which the threads only read. */
    g_autoptr(GString)
        text = g_string_new("#pragma omp parallel for");
    for (guint i = 0; i < directive->clauses->len; i++) {
        const OvClause *clause = &g_array_index(directive->clauses, OvClause, i);
        g_autofree char *written = ov_span_phrase(clause->span);
        if (!ov_span_names(clause->span, counter->name)) {
            g_string_append_printf(text, " %s", written);
        } else if (g_strcmp0(clause->argument, counter->name) != 0) {
            return false;
        }
    }
    g_autofree char *indent = ov_directive_indent(request->facts->syntax, inner->node);
    ov_remove_text(patch, directive->span);
    ov_patch_insert(patch, file, ov_statement_top(inner->node), "%s%s\n", indent, text->str);
    g_ptr_array_add(patch->claims, (gpointer)directive);
    return true;
}

static bool place_directives(const OvRequest *request, OvPatch *patch, const OvLoopFacts *outer,
                             const OvLoopFacts *inner)
{
    const OvNode *top = outer->node;
    if (!check_one_directive(request, top) || !check_one_directive(request, inner->node)) {
        return false;
    }
    if (inner->node->construct && !keep_directive(request, patch, inner, outer)) {
        return false;
    }
    if (inner->node->construct &&
        ov_directive_clause(inner->node->construct->directive, "collapse")) {
        return ov_refuse(request->refusal, inner->node->span, "the loop is collapsed with others");
    }
    if (!top->construct) {
        return true;
    }
    g_ptr_array_add(patch->claims, (gpointer)top->construct);
    g_auto(OvRefusal) reason = {0};
    OvRequest trial = *request;
    trial.refusal = &reason;
    if (keep_directive(&trial, patch, outer, inner)) {
        return true;
    }
    trial.refusal = NULL;
    if (move_directive(&trial, patch, outer, inner)) {
        return true;
    }
    guint offset = g_array_index(reason.file->line_starts, guint, reason.line - 1);
    return ov_refuse(request->refusal, (OvSpan){reason.file, offset, offset}, "%s", reason.reason);
}

static bool swap_perfect(const OvRequest *request, OvPatch *patch)
{
    const OvLoopFacts *inner = request->loop;
    const OvLoopFacts *outer = inner->parent;
    OvInterchange verdict = ov_loop_interchange(outer);
    if (!verdict.is_legal) {
        return ov_refuse(request->refusal, verdict.obstacle->span, "the nest %s", verdict.reason);
    }
    if (!place_directives(request, patch, outer, inner) ||
        (verdict.assumes_overlap && !ov_assume_no_overlaps(request, patch, outer))) {
        return false;
    }
    if (verdict.assumes_rows) {
        ov_patch_assume_rows(patch);
    }
    if (verdict.reorders_reals) {
        patch->reorders_maths = true;
        ov_patch_assume(patch, "The terms of the nest's sums may be combined in another order");
    }
    OvSpan top = ov_loop_head(outer->node);
    OvSpan below = ov_loop_head(inner->node);
    ov_patch_move(patch, top, "", below, "");
    ov_patch_move(patch, below, "", top, "");
    return true;
}

/* With collapse(2) gone, the directive shares out the loop around the two that are swapped. */
static bool uncollapse(const OvRequest *request, OvPatch *patch, const OvDirective *directive)
{
    const OvLoopFacts *outer = request->loop->parent;
    const OvWorksharing *sharing = ov_loop_worksharing(outer);
    const OvSymbol *counter = ov_loop_bounds(outer)->counter;
    if (!sharing || sharing->directive != directive || sharing->collapse != 2 ||
        ov_directive_is(directive, "simd")) {
        return ov_refuse(request->refusal, directive->span,
                         "the outer loop is collapsed with the one around it");
    }
    if (!ov_check_directive(request, directive) ||
        !ov_check_lacks_clauses(request, directive, "ordered lastprivate linear nowait",
                                "depends on which loops the directive governs") ||
        !ov_check_any_mapping(request, sharing)) {
        return false;
    }
    ov_clause_remove(patch, directive, ov_directive_clause(directive, "collapse"));
    if (!ov_declared_within(counter, outer->node) &&
        !ov_directive_listing(directive, "private", counter->name)) {
        g_autofree char *clause = g_strdup_printf("private(%s)", counter->name);
        ov_clauses_add(patch, directive, clause);
    }
    return true;
}

bool ov_interchange_patches(const OvRequest *request, GPtrArray *patches)
{
    const OvLoopFacts *inner = request->loop;
    const OvLoopFacts *outer = inner->parent;
    if (!outer) {
        return ov_refuse(request->refusal, inner->node->span, "no loop is around this one");
    }
    const OvDirective *collapsing = ov_loop_directive(outer, "for");
    collapsing = collapsing ? collapsing : ov_loop_directive(outer, "simd");
    g_autoptr(OvPatch) patch = ov_patch_new("interchange@%ld", ov_node_line(inner->node));
    if (!check_heads(request, outer, inner) ||
        (collapsing && !outer->node->construct && !uncollapse(request, patch, collapsing)) ||
        !(ov_loop_only_child(outer) == inner ? swap_perfect(request, patch)
                                             : ov_interchange_product(request, patch))) {
        return false;
    }
    g_ptr_array_add(patch->claims, (gpointer)outer->node);
    g_ptr_array_add(patch->claims, (gpointer)inner->node);
    g_ptr_array_add(patches, g_steal_pointer(&patch));
    return true;
}
