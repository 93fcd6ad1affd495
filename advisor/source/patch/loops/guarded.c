#include "source/patch/loops/guarded.h"

#include "source/facts/calls.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/accumulate.h"
#include "source/patch/loops/checks.h"

static void free_reduced(gpointer reduced)
{
    g_ptr_array_unref(((OvReduced *)reduced)->targets);
    g_free(reduced);
}

void ov_guarded_clear(OvGuarded *guarded)
{
    g_clear_pointer(&guarded->guards, g_ptr_array_unref);
    g_clear_pointer(&guarded->reduced, g_ptr_array_unref);
}

const OvConstruct *ov_guard_around(const OvNode *node)
{
    const OvConstruct *atomic = ov_construct_around(node, "atomic");
    return atomic ? atomic : ov_construct_around(node, "critical");
}

static OvReduced *reduced_for(OvGuarded *guarded, const OvNode *name, OvReduceOperator op)
{
    for (guint i = 0; i < guarded->reduced->len; i++) {
        OvReduced *reduced = guarded->reduced->pdata[i];
        if (reduced->storage == name->symbol) {
            return reduced;
        }
    }
    OvReduced *reduced = g_new(OvReduced, 1);
    *reduced = (OvReduced){name->symbol, name, op, g_ptr_array_new()};
    g_ptr_array_add(guarded->reduced, reduced);
    return reduced;
}

static bool add_statement(const OvRequest *request, const OvNode *statement, OvGuarded *guarded)
{
    if (statement->kind == OV_NODE_BLOCK) {
        for (guint i = 0; i < statement->count; i++) {
            if (!add_statement(request, statement->children[i], guarded)) {
                return false;
            }
        }
        return true;
    }
    OvUpdate update;
    if (!ov_update_of(statement, &update)) {
        return ov_refuse(request->refusal, statement->span,
                         "this statement is no sum, product, minimum, maximum or logical update");
    }
    const OvNode *name = update.target;
    while (name->kind == OV_NODE_SUBSCRIPT || name->op == OV_OP_DEREFERENCE) {
        name = name->children[0];
    }
    if ((name->kind != OV_NODE_NAME && name->kind != OV_NODE_MEMBER) || !name->symbol) {
        return ov_refuse(request->refusal, statement->span,
                         "what is updated here is no variable, member or element of one");
    }
    OvReduced *reduced = reduced_for(guarded, name, update.op);
    if (reduced->op != update.op || !ov_nodes_equal(reduced->name, name)) {
        return ov_refuse(request->refusal, statement->span,
                         "`%s` is updated here in another way than at line %ld", name->symbol->name,
                         ov_node_line(reduced->name));
    }
    g_ptr_array_add(reduced->targets, (gpointer)update.target);
    return ov_check_update_types(request, &update);
}

/* A critical section also keeps apart whatever its statements do on the way to the update. */
static bool check_only_updates(const OvRequest *request, const OvNode *statement)
{
    OV_EACH_NODE (node, statement) {
        OvUpdate update;
        const OvCall *call = ov_call_at(request->facts, node);
        if ((call && ov_effects_are_lasting(call->effects)) ||
            (node != statement && ov_node_is_target(node) && !ov_update_statement(node, &update))) {
            return ov_refuse(request->refusal, node->span,
                             "the critical section also protects this side effect");
        }
    }
    return true;
}

static bool add_guard(const OvRequest *request, const OvConstruct *guard, OvGuarded *guarded)
{
    if (g_ptr_array_find(guarded->guards, guard, NULL)) {
        return true;
    }
    g_ptr_array_add(guarded->guards, (gpointer)guard);
    return ov_check_directive(request, guard->directive) &&
           ov_check_lacks_clauses(request, guard->directive,
                                  "read write capture seq_cst acq_rel acquire release",
                                  "makes it more than an update") &&
           ov_check_visible(request, guard->statement) &&
           add_statement(request, guard->statement, guarded) &&
           (ov_directive_is(guard->directive, "atomic") ||
            check_only_updates(request, guard->statement));
}

static bool is_in_own_update(const OvReduced *reduced, const OvNode *use)
{
    for (guint i = 0; i < reduced->targets->len; i++) {
        const OvNode *target = reduced->targets->pdata[i];
        OvUpdate update;
        const OvNode *statement = ov_update_statement(target, &update);
        const OvNode *copy = use;
        while (copy->index == 0 && !ov_nodes_equal(copy, target) && copy->parent->type) {
            copy = copy->parent;
        }
        if (ov_node_within(use, statement) && ov_nodes_equal(copy, target)) {
            return true;
        }
    }
    return false;
}

/* A critical section that stays may be changing what the updates read. */
static bool check_other_sections(const OvRequest *request, const OvNode *region,
                                 const OvGuarded *guarded, const OvConstruct *guard)
{
    OV_EACH_NODE (node, ov_directive_is(guard->directive, "critical") ? guard->statement : NULL) {
        const OvSymbol *symbol = node->symbol;
        if (!symbol || symbol->kind > OV_SYMBOL_FIELD ||
            (ov_type_is_number(symbol->type) && ov_declared_within(symbol, region))) {
            continue;
        }
        for (guint i = 0; symbol->uses && i < symbol->uses->len; i++) {
            const OvNode *use = symbol->uses->pdata[i];
            const OvConstruct *other = ov_construct_around(use, "critical");
            const OvNode *element = ov_element_reached(use);
            bool may_change = ov_node_is_target(element) || !ov_type_is_number(element->type) ||
                              element->parent->op == OV_OP_ADDRESS ||
                              element->parent->kind == OV_NODE_CALL;
            if (other && may_change && !g_ptr_array_find(guarded->guards, other, NULL) &&
                ov_variable_sharing(request->facts, symbol, node) == OV_SHARING_SHARED) {
                return ov_refuse(request->refusal, use->span,
                                 "this critical section may change `%s`, which the update reads",
                                 symbol->name);
            }
        }
    }
    return true;
}

bool ov_guarded_updates(const OvRequest *request, const OvConstruct *guard, const OvNode *region,
                        OvGuarded *guarded)
{
    *guarded = (OvGuarded){g_ptr_array_new(), g_ptr_array_new_with_free_func(free_reduced)};
    if (!add_guard(request, guard, guarded)) {
        return false;
    }
    for (guint i = 0; i < guarded->reduced->len; i++) {
        const OvReduced *reduced = guarded->reduced->pdata[i];
        const GPtrArray *uses = reduced->storage->uses;
        for (guint k = 0; k < uses->len; k++) {
            const OvNode *use = uses->pdata[k];
            bool asks_size = use->parent->is_sizeof || ov_is_library_call(use->parent, "size");
            if (!ov_node_within(use, region) || asks_size) {
                continue;
            }
            const OvConstruct *other = ov_guard_around(use);
            if (other && !add_guard(request, other, guarded)) {
                return false;
            }
            if (!is_in_own_update(reduced, use)) {
                return ov_refuse(request->refusal, use->span,
                                 "the region also uses `%s` here, before the reduction is complete",
                                 reduced->storage->name);
            }
        }
    }
    for (guint i = 0; i < guarded->guards->len; i++) {
        if (!check_other_sections(request, region, guarded, guarded->guards->pdata[i])) {
            return false;
        }
    }
    return guarded->reduced->len > 0 ||
           ov_refuse(request->refusal, guard->directive->span, "the critical section is empty");
}
