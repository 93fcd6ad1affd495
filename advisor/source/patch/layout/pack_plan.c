#include "source/patch/layout/pack_plan.h"

#include "source/facts/accesses.h"
#include "source/facts/calls.h"
#include "source/patch/layout/accessors.h"
#include "source/patch/layout/nest.h"
#include "source/patch/loops/checks.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

void ov_pack_plan_clear(OvPackPlan *plan)
{
    g_clear_pointer(&plan->reads, g_ptr_array_unref);
    g_clear_pointer(&plan->aliases, g_ptr_array_unref);
}

const OvNode *ov_pack_outermost(const OvPackPlan *plan, const OvNode *read)
{
    while (read->symbol->owner != plan->record) {
        read = read->children[0];
    }
    return read;
}

static bool is_plain_struct(const OvStruct *record)
{
    return record && record->definition && !record->is_union && !record->is_template;
}

/* The number that is read of `element` through its fields, if only its value is used. */
static const OvNode *number_read(const OvNode *element)
{
    const OvNode *node = element->parent->op == OV_OP_DEREFERENCE ? element->parent : element;
    while (node->parent->kind == OV_NODE_MEMBER && node->parent->symbol &&
           node->parent->symbol->kind == OV_SYMBOL_FIELD &&
           is_plain_struct(node->parent->symbol->owner) &&
           (node == element || node->type->record)) {
        node = node->parent;
    }
    const OvNode *parent = node->parent;
    const OvType *type = node->type;
    const OvNode *receiver = parent->kind == OV_NODE_VARIABLE ? parent : ov_parameter_for(node);
    bool is_value = parent->kind == OV_NODE_BINARY || parent->op == OV_OP_NEGATE ||
                    parent->op == OV_OP_NOT || parent->kind == OV_NODE_IF ||
                    (parent->kind == OV_NODE_ASSIGN && node->index == 1) ||
                    (parent->kind == OV_NODE_SUBSCRIPT && node->index == 1) ||
                    (parent->kind == OV_NODE_CAST && !ov_span_find(parent->span, "&", NULL)) ||
                    (receiver && receiver->type->kind != OV_TYPE_REFERENCE) ||
                    ov_is_library_call(parent, "sqrt sqrtf fabs fabsf pow powf exp expf sin cos");
    bool is_number = ov_type_is_number(type) && !type->is_volatile &&
                     node->kind == OV_NODE_MEMBER && !node->symbol->is_bit_field &&
                     !g_str_has_suffix(type->spelling, "bool") && !node->symbol->type->element;
    return is_number && is_value && parent->op != OV_OP_COMMA &&
                   !ov_node_enclosing(node, OV_NODE_LAMBDA)
               ? node
               : NULL;
}

static bool is_changed_in(const OvLoopFacts *nest, const OvStruct *record, const OvSymbol *field)
{
    const GPtrArray *accesses = ov_nest_accesses(nest);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        if (access->is_written && access->element && access->element->record == record &&
            (!access->field || access->field == field)) {
            return true;
        }
    }
    /* The same for a lone object, which a pointer to an element looks like. */
    OV_EACH_NODE (node, nest->node) {
        bool is_part = node->kind == OV_NODE_MEMBER && node->symbol == field;
        bool is_whole =
            node->kind != OV_NODE_VARIABLE && node->type && node->type->record == record;
        if ((is_part || (is_whole && node->parent->kind != OV_NODE_MEMBER)) &&
            ov_may_be_written(node)) {
            return true;
        }
    }
    return false;
}

static const OvNode *unchanged_read(const OvPackPlan *plan, const OvNode *element)
{
    const OvNode *read = number_read(element);
    bool has_own_text =
        read &&
        (read->in_macro ? element->kind == OV_NODE_SUBSCRIPT &&
                              ov_is_accessor_use(plan->loop->facts->syntax, read, plan->nest->node)
                        : !element->in_macro || element->kind != OV_NODE_SUBSCRIPT);
    return has_own_text &&
                   !is_changed_in(plan->nest, plan->record, ov_pack_outermost(plan, read)->symbol)
               ? read
               : NULL;
}

/* Takes `const P &q = a[j];` and `P *q = &a[j];` if all their uses can be packed. */
static void add_alias(OvPackPlan *plan, const OvNode *variable)
{
    const GPtrArray *uses = variable->symbol->uses;
    const OvNode *statement = variable->parent;
    if (!uses || statement->count != 1 || statement->parent->kind != OV_NODE_BLOCK ||
        statement->in_macro || statement->construct || variable->symbol->kind != OV_SYMBOL_LOCAL) {
        return;
    }
    g_autoptr(GPtrArray) reads = g_ptr_array_new();
    for (guint i = 0; i < uses->len; i++) {
        const OvNode *read = unchanged_read(plan, uses->pdata[i]);
        if (!read) {
            return;
        }
        g_ptr_array_add(reads, (gpointer)read);
    }
    if (!ov_span_find(statement->parent->span, "#", NULL)) {
        g_ptr_array_extend(plan->reads, reads, NULL, NULL);
        g_ptr_array_add(plan->aliases, (gpointer)statement);
    }
}

static void find_reads(OvPackPlan *plan)
{
    const OvSymbol *counter = ov_loop_bounds(plan->loop)->counter;
    const OvNode *body = plan->loop->node->children[OV_LOOP_BODY];
    g_ptr_array_set_size(plan->reads, 0);
    g_ptr_array_set_size(plan->aliases, 0);
    OV_EACH_NODE (node, body) {
        if (node->kind != OV_NODE_SUBSCRIPT || node->type->record != plan->record ||
            node->children[1]->kind != OV_NODE_NAME || node->children[1]->symbol != counter ||
            (plan->reads->len > 0 && !ov_nodes_equal(plan->array, node->children[0]))) {
            continue;
        }
        /* Of equal arrays, keep one whose text is its own. */
        plan->array = plan->reads->len > 0 && node->in_macro ? plan->array : node->children[0];
        const OvNode *parent =
            node->parent->op == OV_OP_ADDRESS ? node->parent->parent : node->parent;
        const OvNode *read = unchanged_read(plan, node);
        if (read) {
            g_ptr_array_add(plan->reads, (gpointer)read);
        } else if (!node->in_macro && parent->kind == OV_NODE_VARIABLE &&
                   parent->parent->kind == OV_NODE_DECLARATIONS &&
                   (ov_type_referred(parent->type)->record == plan->record ||
                    parent->type->kind == OV_TYPE_POINTER) &&
                   !plan->record->has_special_members) {
            add_alias(plan, parent);
        }
    }
}

/* A constant, or `i` or `i + 1` where `i` counts up from one within the nest. */
static bool lowest_value(const OvLoopFacts *loop, const OvLoopFacts *nest, long *lowest)
{
    const OvBounds *bounds = ov_loop_bounds(loop);
    const OvNode *start = bounds->start;
    long added = 0;
    if (!start || bounds->step < 1 || !bounds->is_canonical) {
        return false;
    }
    if (ov_node_constant(start, lowest)) {
        /* A macro or a constant may have another value in another build. */
        *lowest = start->kind == OV_NODE_INTEGER && !start->in_macro ? *lowest : -1;
        return *lowest >= 0;
    }
    if (start->op == OV_OP_ADD && ov_node_constant(start->children[1], &added) && added >= 0) {
        start = start->children[0];
    }
    while (loop != nest) {
        loop = loop->parent;
        if (start->kind == OV_NODE_NAME && ov_loop_bounds(loop)->counter == start->symbol) {
            return lowest_value(loop, nest, lowest);
        }
    }
    return false;
}

static bool has_jump(const OvNode *nest)
{
    OV_EACH_NODE (node, nest) {
        if (node->kind == OV_NODE_RETURN || node->kind == OV_NODE_GOTO) {
            return true;
        }
    }
    return false;
}

/* Whether a pointer or reference of another type may lead to the fields that are read. */
static const OvNode *find_leak(const OvPackPlan *plan)
{
    const GPtrArray *roots = plan->loop->facts->syntax->declarations;
    for (guint i = 0; i < roots->len; i++) {
        const OvNode *root = roots->pdata[i];
        OV_EACH_NODE (node, root) {
            const OvType *from = node->kind == OV_NODE_CAST ? node->children[0]->type : NULL;
            if (from && from->element && from->element->record == plan->record &&
                node->type->kind == OV_TYPE_POINTER && node->type->element->kind != OV_TYPE_VOID &&
                node->type->element->record != plan->record) {
                return node;
            }
            const OvNode *top = node;
            while (node->kind == OV_NODE_MEMBER && top->parent->kind == OV_NODE_MEMBER) {
                top = top->parent;
            }
            if (node->kind == OV_NODE_MEMBER && node->symbol &&
                node->symbol->owner == plan->record && ov_is_borrowed(top)) {
                return node;
            }
        }
    }
    return NULL;
}

/* Whether the place is reached through a pointer or reference to something other than `record`. */
static bool is_foreign(const OvNode *place, const OvStruct *record)
{
    if (place->type->record == record) {
        return false;
    }
    if (place->kind == OV_NODE_NAME) {
        return !place->symbol || place->symbol->type->kind == OV_TYPE_REFERENCE;
    }
    bool is_inside =
        place->kind == OV_NODE_SUBSCRIPT || (place->kind == OV_NODE_MEMBER && place->symbol &&
                                             place->symbol->type->kind != OV_TYPE_REFERENCE);
    const OvType *outer = is_inside ? place->children[0]->type : NULL;
    if (!outer || outer->kind == OV_TYPE_POINTER || !g_strcmp0(outer->library_name, "span")) {
        return !outer || outer->element->record != record;
    }
    return g_strcmp0(outer->library_name, "vector") && is_foreign(place->children[0], record);
}

static bool check_other_writes(OvPackPlan *plan, OvRefusal *refusal)
{
    plan->may_overlap = false;
    OV_EACH_NODE (node, plan->nest->node) {
        plan->may_overlap |=
            node->kind >= OV_NODE_NAME && ov_is_written(node) && is_foreign(node, plan->record);
    }
    const OvNode *leak = plan->may_overlap ? find_leak(plan) : NULL;
    return !leak || ov_refuse(refusal, leak->span,
                              "a pointer from here may write the fields while they are packed");
}

static bool plan_nest(OvPackPlan *plan, const OvLoopFacts *nest, OvRefusal *refusal)
{
    const OvNode *node = nest->node;
    const OvBounds *bounds = ov_loop_bounds(plan->loop);
    plan->nest = nest;
    if (ov_effects_of_calls(nest->facts, node) & (OV_EFFECT_WRITES | OV_EFFECT_UNKNOWN)) {
        return ov_refuse(refusal, node->span, "the nest calls code that may change the fields");
    }
    const OvDirective *directive = ov_hindering_directive(nest);
    if (directive) {
        return ov_refuse(refusal, directive->span, "`omp %s` is in the way of packing",
                         directive->name);
    }
    if (!ov_place_before(node, &plan->place) || has_jump(node) ||
        ov_inactive_block(node->span, NULL).file) {
        return ov_refuse(refusal, node->span, "no code can be put before and after this loop");
    }
    find_reads(plan);
    if (plan->reads->len == 0) {
        return ov_refuse(refusal, plan->loop->node->span,
                         "the loop reads no field by its counter that the nest leaves unchanged");
    }
    if (!lowest_value(plan->loop, nest, &plan->first) || !ov_is_known_before(nest, bounds->bound) ||
        !ov_loop_invariant(nest, bounds->bound) || !ov_is_known_before(nest, plan->array)) {
        return ov_refuse(refusal, plan->loop->node->span,
                         "which elements the loop reads is not known before the nest");
    }
    return check_other_writes(plan, refusal);
}

/* Whether running the nest at all reads each element up to the bound. */
static bool reads_all(const OvPackPlan *plan)
{
    const OvNode *bound = ov_loop_bounds(plan->loop)->bound;
    if (ov_is_library_call(bound, "size") && ov_nodes_equal(bound->children[0], plan->array)) {
        return true;
    }
    long count = 0;
    return plan->array->type->kind == OV_TYPE_ARRAY && ov_node_constant(bound, &count) &&
           count <= plan->array->type->count;
}

bool ov_pack_plan(const OvLoopFacts *loop, const OvStruct *record, OvPackPlan *plan,
                  OvRefusal *refusal)
{
    const OvBounds *bounds = ov_loop_bounds(loop);
    *plan = (OvPackPlan){
        .loop = loop, .record = record, .reads = g_ptr_array_new(), .aliases = g_ptr_array_new()};
    if (!loop->parent) {
        return ov_refuse(refusal, loop->node->span, "no loop around this one reuses the data");
    }
    if (!bounds->counter || bounds->counter->type->kind != OV_TYPE_INTEGER || bounds->step != 1 ||
        bounds->comparison != OV_OP_LESS || !is_plain_struct(record) ||
        loop->function->node->symbol->is_instance) {
        return ov_refuse(refusal, loop->node->span, "the loop does not count through the array");
    }
    if (!plan_nest(plan, loop->parent, refusal)) {
        return false;
    }
    /* Further out the copy is made less often, as long as it serves all the same reads. */
    const OvLoopFacts *best = plan->nest;
    guint reads = plan->reads->len;
    while (best->parent && plan_nest(plan, best->parent, NULL) && plan->reads->len == reads) {
        best = best->parent;
    }
    plan_nest(plan, best, NULL);
    plan->may_read_more = !reads_all(plan);
    return true;
}
