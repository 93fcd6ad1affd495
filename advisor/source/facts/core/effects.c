#include "source/facts/core/effects.h"

#include "source/facts/core/library.h"
#include "source/facts/core/usage.h"

static const OvEffects ANYTHING = OV_EFFECT_UNKNOWN | OV_EFFECT_READS | OV_EFFECT_WRITES;

const OvNode *ov_lvalue_owner(const OvNode *lvalue)
{
    const OvNode *node = lvalue;
    while (node && (node->kind == OV_NODE_MEMBER || node->kind == OV_NODE_SUBSCRIPT)) {
        if (node->symbol && (node->symbol->kind == OV_SYMBOL_GLOBAL ||
                             ov_kind_of(node->symbol->type) == OV_TYPE_REFERENCE)) {
            return NULL;
        }
        node = ov_child(node, 0);
        if (node && node->kind != OV_NODE_THIS && ov_kind_of(node->type) != OV_TYPE_STRUCT &&
            !ov_type_holds_elements(node->type)) {
            return NULL;
        }
    }
    return node && (node->kind == OV_NODE_THIS ||
                    (node->kind == OV_NODE_NAME && node->symbol &&
                     ov_kind_of(node->symbol->type) != OV_TYPE_REFERENCE))
               ? node
               : NULL;
}

static bool is_own(const OvSourceFacts *facts, const OvRoutine *routine, const OvNode *lvalue)
{
    const OvNode *owner = ov_lvalue_owner(lvalue);
    if (!owner || owner->kind == OV_NODE_THIS) {
        return owner && routine->node->symbol && routine->node->symbol->is_constructor;
    }
    if (owner->symbol->kind == OV_SYMBOL_GLOBAL) {
        return owner->symbol->type && owner->symbol->type->is_const;
    }
    const OvSpot *home =
        routine == routine->whole ? NULL : ov_spot(facts, owner->symbol->definition);
    return !home || ov_spot_holds(ov_spot(facts, routine->node), home);
}

/* The tree shows no calls of destructors, so one that does anything is unknown code. */
static bool has_destructor(const OvType *type)
{
    while (type && (type->kind == OV_TYPE_ARRAY || type->kind == OV_TYPE_POINTER ||
                    type->kind == OV_TYPE_CONTAINER)) {
        type = type->element;
    }
    const OvStruct *record = type ? type->record : NULL;
    const OvNode *definition = record && record->has_special_members ? record->definition : NULL;
    for (guint i = 0; definition && i < definition->count; i++) {
        const OvSymbol *member = definition->children[i] ? definition->children[i]->symbol : NULL;
        if (member && member->name[0] == '~') {
            const OvNode *function = member->definition;
            const OvNode *body = function && function->count ? function->children[0] : NULL;
            return !function || (body && body->count);
        }
    }
    return false;
}

static void describe_library_call(const OvSourceFacts *facts, OvCallSite *site)
{
    const OvNode *node = site->call.node;
    OvLibraryCall library = ov_library_call(node);
    site->call.kind = library.kind;
    site->call.effects = library.effects | (library.binds_arguments ? OV_EFFECT_WRITES : 0);
    const OvType *container = ov_container_call(node, "front back at");
    if (container) {
        ov_keys_of_type(facts, container, ov_mask_add, &site->reads);
    } else if (library.kind == OV_CALL_PURE && node->has_target) {
        ov_mask_add(ov_type_key(&(OvType){OV_TYPE_CONTAINER}), &site->reads);
    } else if (library.effects & OV_EFFECT_READS) {
        ov_mask_add(ov_any_key(), &site->reads);
    }
}

static void add_site(const OvSourceFacts *facts, OvSpot *spot)
{
    const OvNode *node = spot->node;
    OvCallSite *site = spot->site = OV_FACTS_NEW(facts, OvCallSite);
    site->spot = spot;
    site->target = ov_routine(facts, ov_call_body(node));
    site->call = (OvCall){.node = node,
                          .name = node->kind == OV_NODE_NEW      ? "new"
                                  : node->kind == OV_NODE_DELETE ? "delete"
                                  : node->symbol                 ? node->symbol->name
                                                                 : "",
                          .kind = OV_CALL_USER,
                          .caller = spot->routine->function,
                          .loop = spot->loop,
                          .is_conditional = ov_spot_is_conditional(spot)};
    if (site->target) {
        site->call.callee = site->target == site->target->whole ? site->target->function : NULL;
        g_ptr_array_add(site->target->callers, site);
    } else {
        describe_library_call(facts, site);
    }
    const OvNode *deleted = node->kind == OV_NODE_DELETE ? ov_child(node, 0) : NULL;
    if (has_destructor(deleted                           ? deleted->type
                       : node->kind == OV_NODE_CONSTRUCT ? node->type
                                                         : NULL)) {
        site->call.effects |= ANYTHING;
    }
    if (site->call.effects & OV_EFFECT_UNKNOWN) {
        ov_mask_add(ov_any_key(), &site->writes);
    }
    g_ptr_array_add(spot->routine->whole->calls, site);
    if (spot->loop) {
        g_ptr_array_add(spot->loop->memo->calls, site);
    }
}

static bool is_lvalue(const OvNode *node)
{
    switch (node->kind) {
    case OV_NODE_NAME:
        return ov_symbol_is_variable(node->symbol);
    case OV_NODE_MEMBER:
        return !node->symbol || node->symbol->kind != OV_SYMBOL_FUNCTION;
    case OV_NODE_UNARY:
        return node->op == OV_OP_DEREFERENCE;
    default:
        return node->kind == OV_NODE_SUBSCRIPT;
    }
}

static void add_own_effects(const OvSourceFacts *facts, OvRoutine *routine, const OvNode *node)
{
    if (ov_node_is_unread(node) || (node->type && node->type->is_volatile)) {
        routine->effects |= ANYTHING;
    } else if (node->kind == OV_NODE_ASSIGN || ov_node_is_increment(node)) {
        if (!is_own(facts, routine, node->children[0])) {
            routine->effects |= OV_EFFECT_WRITES;
            ov_keys_of(facts, node->children[0], ov_mask_add, &routine->writes);
        }
    } else if (is_lvalue(node) && !is_own(facts, routine, node)) {
        OvUsage usage = ov_usage(node);
        if (usage == OV_USAGE_PART && ov_kind_of(node->type) == OV_TYPE_CONTAINER) {
            ov_mask_add(ov_type_key(node->type), &routine->reads);
        } else if (usage != OV_USAGE_PART && usage != OV_USAGE_WRITE) {
            routine->effects |= OV_EFFECT_READS;
            ov_keys_of(facts, node, ov_mask_add, &routine->reads);
        }
        if (node->symbol && ov_is_threadprivate(facts->syntax, node->symbol)) {
            routine->effects |= OV_EFFECT_THREAD_NUMBER;
        }
    }
}

static void summarise(const OvSourceFacts *facts, OvRoutine *routine)
{
    const OvNode *root = routine->node;
    for (const OvNode *node = root; node;) {
        if (node->is_sizeof || node->kind == OV_NODE_STRUCT) {
            node = ov_node_after(node, root);
            continue;
        }
        add_own_effects(facts, routine, node);
        const OvSpot *spot = ov_node_is_call(node) ? ov_spot(facts, node) : NULL;
        if (spot && spot->site) {
            routine->effects |= spot->site->call.effects;
            ov_mask_merge(&routine->reads, &spot->site->reads);
            if (!spot->site->target) {
                ov_keys_of_arguments(facts, node, ov_mask_add, &routine->writes);
            }
        }
        node = ov_node_next(node, root);
    }
    const GPtrArray *constructs = routine->function->constructs;
    routine->effects |= constructs && constructs->len ? OV_EFFECT_OPENMP : 0;
    routine->effects |= routine->function->is_broken ? ANYTHING : 0;
    if (routine->effects & OV_EFFECT_UNKNOWN) {
        ov_mask_add(ov_any_key(), &routine->reads);
        ov_mask_add(ov_any_key(), &routine->writes);
    }
}

static void inherit(OvRoutine *caller, const OvRoutine *callee, GPtrArray *changed)
{
    bool grew = (callee->effects & ~caller->effects) != 0;
    caller->effects |= callee->effects;
    grew |= ov_mask_merge(&caller->reads, &callee->reads);
    grew |= ov_mask_merge(&caller->writes, &callee->writes);
    if (grew) {
        g_ptr_array_add(changed, caller);
    }
}

static const OvNode *returned_expression(const OvRoutine *routine)
{
    const OvNode *node = routine->node;
    const OvNode *body = node->count ? node->children[node->count - 1] : NULL;
    const OvNode *only =
        body && body->kind == OV_NODE_BLOCK && body->count == 1 ? body->children[0] : NULL;
    const OvNode *result = only && only->kind == OV_NODE_RETURN ? ov_child(only, 0) : NULL;
    return ov_effects_are_lasting(routine->effects) ? NULL : result;
}

/* Large ones would multiply the work of every caller. */
static bool is_accessor(const OvRoutine *routine)
{
    enum {
        MOST_NODES = 64
    };
    const OvNode *result = returned_expression(routine);
    guint count = 0;
    OV_EACH_NODE (node, result) {
        if (++count > MOST_NODES || node->kind == OV_NODE_ASSIGN || ov_node_is_increment(node) ||
            node->kind == OV_NODE_LAMBDA || ov_call_body(node) == routine->node) {
            return false;
        }
    }
    return result != NULL;
}

void ov_effects_find(const OvSourceFacts *facts)
{
    if (facts->memo->has_effects) {
        return;
    }
    facts->memo->has_effects = true;
    const GPtrArray *routines = facts->memo->routines;
    for (guint i = 0; i < routines->len; i++) {
        const GPtrArray *events = ((OvRoutine *)routines->pdata[i])->events;
        for (guint k = 0; events && k < events->len; k++) {
            OvSpot *spot = events->pdata[k];
            if (ov_node_is_call(spot->node)) {
                add_site(facts, spot);
            }
        }
    }
    /* A function that nothing calls is summarised too: callers ask for its effects. */
    g_autoptr(GPtrArray)
        changed = g_ptr_array_new();
    for (guint i = routines->len; i-- > 0;) {
        summarise(facts, routines->pdata[i]);
        g_ptr_array_add(changed, routines->pdata[i]);
    }
    while (changed->len) {
        const OvRoutine *callee = g_ptr_array_steal_index(changed, changed->len - 1);
        for (guint k = 0; k < callee->callers->len; k++) {
            OvRoutine *caller = ((OvCallSite *)callee->callers->pdata[k])->spot->routine;
            inherit(caller, callee, changed);
            inherit(caller->whole, callee, changed);
        }
    }
    for (guint i = 0; i < routines->len; i++) {
        const OvRoutine *callee = routines->pdata[i];
        bool reads_in_place = is_accessor(callee);
        for (guint k = 0; k < callee->callers->len; k++) {
            OvCallSite *site = callee->callers->pdata[k];
            site->call.effects |= callee->effects;
            site->call.is_accessor = reads_in_place && site->call.node->kind == OV_NODE_CALL;
            ov_mask_merge(&site->reads, &callee->reads);
            ov_mask_merge(&site->writes, &callee->writes);
        }
    }
}

const OvNode *ov_accessor_result(const OvSourceFacts *facts, const OvNode *call)
{
    ov_effects_find(facts);
    const OvSpot *spot = call->kind == OV_NODE_CALL ? ov_spot(facts, call) : NULL;
    return spot && spot->site->call.is_accessor ? returned_expression(spot->site->target) : NULL;
}

OvEffects ov_spot_effects(const OvSpot *spot)
{
    return (spot->site ? spot->site->call.effects : 0) |
           (ov_node_is_unread(spot->node) ? ANYTHING : 0) |
           (spot->node->construct ? OV_EFFECT_OPENMP : 0);
}

/* Constructs are in order, and one function may have thousands. */
const OvConstruct *ov_lone_directive(const OvSourceFunction *function, OvSpan span)
{
    const GPtrArray *constructs = function->constructs;
    guint low = 0;
    for (guint high = constructs->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (((OvConstruct *)constructs->pdata[middle])->directive->span.begin < span.begin) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < constructs->len; low++) {
        const OvConstruct *construct = constructs->pdata[low];
        if (!ov_span_holds(span, construct->directive->span)) {
            break;
        }
        if (!construct->statement) {
            return construct;
        }
    }
    return NULL;
}
