/* Atomic and critical updates as reduction clauses of their parallel region. */
#include "source/patch/loops/reduction.h"

#include "base/words.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/accumulate.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/clauses.h"
#include "source/patch/loops/exclusive.h"
#include "source/patch/loops/guarded.h"
#include "source/patch/loops/lines.h"
#include "source/patch/uses.h"

#include <string.h>

static void clear_reduction(OvReduction *reduction)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reduction->items); i++) {
        g_strfreev(reduction->items[i]);
    }
    g_strfreev(reduction->unshared);
    ov_patch_free(reduction->patch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvReduction, clear_reduction)

static bool check_region(const OvRequest *request, const OvConstruct *region,
                         const OvConstruct *guard)
{
    if (!region) {
        return ov_refuse(request->refusal, guard->directive->span,
                         "the parallel region is not in this function");
    }
    if (region != region->statement->construct ||
        ov_runs_in_parallel(request->facts, region->statement->parent)) {
        return ov_refuse(
            request->refusal, region->directive->span,
            "the region is nested in another construct, whose threads share the value");
    }
    const GPtrArray *constructs = request->loop->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        const OvDirective *inner = ((const OvConstruct *)constructs->pdata[i])->directive;
        if (!ov_span_holds(region->statement->span, inner->span) && inner != region->directive) {
            continue;
        }
        bool is_plain = !strstr(inner->name, "task") && !strstr(inner->name, "cancel") &&
                        (inner == region->directive ||
                         (!ov_directive_is(inner, "parallel") && !ov_directive_is(inner, "simd")));
        if (!is_plain) {
            return ov_refuse(request->refusal, inner->span,
                             "a thread's own copy would not be safe under `omp %s`", inner->name);
        }
    }
    return ov_check_directive(request, region->directive) &&
           ov_check_visible(request, region->statement);
}

/* In `code`, or in a function that it calls. */
static bool is_written_from(const OvNode *code, const OvSymbol *symbol)
{
    g_autoptr(GPtrArray) roots = ov_reached_from(code);
    for (guint i = 0; i < symbol->uses->len; i++) {
        const OvNode *use = symbol->uses->pdata[i];
        for (guint k = 0; ov_use_may_write(use) && k < roots->len; k++) {
            if (ov_node_within(use, roots->pdata[k])) {
                return true;
            }
        }
    }
    return false;
}

bool ov_reduction_is_fixed(const OvReduction *reduction, const OvNode *expression,
                           const OvSymbol *storage)
{
    const OvSourceFacts *facts = reduction->request->facts;
    OV_EACH_NODE (node, expression) {
        const OvSymbol *symbol = node->symbol;
        if (node->kind == OV_NODE_CALL || node->kind == OV_NODE_OTHER ||
            (node != expression && node->kind == OV_NODE_SUBSCRIPT)) {
            return false;
        }
        if (symbol && ov_variable_sharing(facts, symbol, node) != OV_SHARING_SHARED) {
            return false;
        }
        if (symbol && symbol != storage && is_written_from(reduction->region->statement, symbol)) {
            return false;
        }
    }
    return true;
}

bool ov_reduction_make_room(OvReduction *reduction)
{
    bool had_room = reduction->has_room;
    reduction->has_room = true;
    g_ptr_array_add(reduction->patch->claims, (gpointer)reduction->region);
    return had_room ||
           ov_make_room(reduction->request, reduction->patch, reduction->region->statement);
}

static bool check_unlisted(const OvReduction *reduction, const OvSymbol *storage)
{
    const GPtrArray *constructs = reduction->request->loop->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        const OvDirective *directive = ((const OvConstruct *)constructs->pdata[i])->directive;
        bool is_own = directive == reduction->region->directive;
        if (!is_own && !ov_span_holds(reduction->region->statement->span, directive->span)) {
            continue;
        }
        for (guint k = 0; k < directive->clauses->len; k++) {
            const OvClause *clause = &g_array_index(directive->clauses, OvClause, k);
            if (!g_str_equal(clause->name, "shared") &&
                ov_span_names(clause->span, storage->name)) {
                return ov_refuse(reduction->request->refusal, clause->span,
                                 "the %s clause also names `%s`", clause->name, storage->name);
            }
        }
    }
    return true;
}

static bool add_reduced(OvReduction *reduction, const OvReduced *reduced)
{
    const OvRequest *request = reduction->request;
    const OvSymbol *storage = reduced->storage;
    const OvNode *statement = reduction->region->statement;
    const OvNode *target = reduced->targets->pdata[0];
    const OvNode *lambda = ov_node_enclosing(statement, OV_NODE_LAMBDA);
    g_autofree char *text = ov_span_phrase(reduced->name->span);
    if (!check_unlisted(reduction, storage)) {
        return false;
    }
    if (reduced->name->kind == OV_NODE_MEMBER &&
        reduced->name->children[0]->kind == OV_NODE_SUBSCRIPT &&
        !ov_reduction_is_fixed(reduction, reduced->name, storage)) {
        return ov_refuse(request->refusal, target->span,
                         "a clause cannot name the field `%s` of each element; it would need an "
                         "array of its own",
                         storage->name);
    }
    if (!ov_reduction_is_fixed(reduction, reduced->name, storage) ||
        (lambda && !ov_declared_within(storage, lambda))) {
        return ov_refuse(request->refusal, target->span,
                         "`%s` is not one variable that all threads of the region share", text);
    }
    if (!ov_check_exclusive(request, reduction->patch, storage, target->type, statement)) {
        return false;
    }
    bool is_variable =
        target->kind == OV_NODE_NAME && !storage->owner && g_str_equal(text, storage->name);
    bool stands_still = !is_variable && reduced->op == OV_REDUCE_ADD;
    for (guint i = 0; i < reduced->targets->len; i++) {
        stands_still &= ov_reduction_is_fixed(reduction, reduced->targets->pdata[i], storage);
    }
    if (stands_still || (!is_variable && target == reduced->name)) {
        return ov_reduction_make_room(reduction) &&
               ov_accumulate_locally(request, reduction->patch, statement, reduced->targets,
                                     &reduction->items[OV_REDUCE_ADD]);
    }
    if (target->type->kind == OV_TYPE_REAL && reduced->op <= OV_REDUCE_MULTIPLY) {
        ov_patch_reorders(reduction->patch, text);
    }
    if (!is_variable) {
        return ov_reduce_array(reduction, reduced);
    }
    ov_words_add(&reduction->items[reduced->op], storage->name);
    ov_words_add(&reduction->unshared, storage->name);
    return true;
}

static bool is_alone_on_line(const OvFile *file, guint offset)
{
    const char *line = file->text + ov_file_line_start(file, offset);
    const char *rest = file->text + offset + 1;
    return line + strspn(line, " \t") == file->text + offset &&
           strchr("\r\n", rest[strspn(rest, " \t")]);
}

/* Braces that served only the directive go with it. */
static void remove_guard(OvPatch *patch, const OvConstruct *guard)
{
    const OvNode *block = guard->statement;
    const OvFile *file = block->span.file;
    ov_remove_directive(patch, guard->directive);
    g_ptr_array_add(patch->claims, (gpointer)guard);
    if (block->kind != OV_NODE_BLOCK || block->parent->kind != OV_NODE_BLOCK || block->count == 0 ||
        !is_alone_on_line(file, block->span.begin) ||
        !is_alone_on_line(file, block->span.end - 1)) {
        return;
    }
    g_autofree char *outer = ov_indent_at(file, block->span.begin);
    g_autofree char *inner = ov_indent_at(file, block->children[0]->span.begin);
    ov_remove_text(patch, (OvSpan){file, block->span.begin, block->span.begin + 1});
    ov_remove_text(patch, (OvSpan){file, block->span.end - 1, block->span.end});
    long last = ov_file_line(file, block->span.end - 1);
    for (long line = ov_node_line(block) + 1; line < last; line++) {
        guint start = g_array_index(file->line_starts, guint, line - 1);
        if (g_str_has_prefix(file->text + start, inner)) {
            ov_patch_replace(patch, (OvSpan){file, start, start + strlen(inner)}, "%s", outer);
        }
    }
}

bool ov_reduction_patches(const OvRequest *request, GPtrArray *patches)
{
    const OvConstruct *guard = request->node ? ov_guard_around(request->node) : NULL;
    if (!guard) {
        return ov_refuse(request->refusal, request->loop->node->span,
                         "the loop has no such atomic or critical update");
    }
    const OvConstruct *region = ov_construct_around(guard->statement, "parallel");
    g_auto(OvGuarded) guarded = {0};
    if (!check_region(request, region, guard) ||
        !ov_guarded_updates(request, guard, region->statement, &guarded)) {
        return false;
    }
    g_auto(OvReduction) reduction = {request, region,
                             ov_patch_new("reduction@%ld", ov_node_line(request->node))};
    for (guint i = 0; i < guarded.reduced->len; i++) {
        if (!add_reduced(&reduction, guarded.reduced->pdata[i])) {
            return false;
        }
    }
    for (guint i = 0; i < guarded.guards->len; i++) {
        remove_guard(reduction.patch, guarded.guards->pdata[i]);
    }
    g_auto(GStrv) clauses = NULL;
    for (int op = 0; op < (int)G_N_ELEMENTS(reduction.items); op++) {
        if (reduction.items[op]) {
            g_autofree char *list = g_strjoinv(", ", reduction.items[op]);
            ov_words_addf(&clauses, "reduction(%s:%s)", ov_reduce_operator_name(op), list);
        }
    }
    g_autofree char *text = g_strjoinv(" ", clauses);
    ov_clauses_unlist(reduction.patch, region->directive, "shared", reduction.unshared);
    ov_clauses_add(reduction.patch, region->directive, text);
    if (reduction.has_room) {
        ov_close_room(reduction.patch, region->statement);
    }
    g_ptr_array_add(patches, g_steal_pointer(&reduction.patch));
    return true;
}
