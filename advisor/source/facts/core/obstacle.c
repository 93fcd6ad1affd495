#include "source/facts/core/obstacle.h"

#include "base/words.h"
#include "source/facts/core/conflict.h"
#include "source/facts/core/effects.h"
#include "source/facts/core/library.h"
#include "source/facts/core/usage.h"
#include "source/facts/core/value.h"

typedef struct {
    const OvLoopFacts *loop;
    OvRoutine *whole;
    OvMask writes; /* but for those of its own variables */
} Search;

/* Whether the accesses in the loop show all that an accessor reads. */
static bool is_transparent(const OvFrame *frame, const OvNode *call)
{
    OvFrame inner;
    const OvNode *result = ov_enter_accessor(frame, call, &inner);
    OV_EACH_NODE (node, result) {
        const OvCall *nested = ov_node_is_call(node) ? ov_call_at(frame->facts, node) : NULL;
        if (nested && nested->effects & OV_EFFECT_READS && !is_transparent(&inner, node)) {
            return false;
        }
    }
    return result ||
           ov_container_call(call, "size empty data get begin end cbegin cend at front back");
}

static const char *call_reason(const Search *search, const OvCallSite *site)
{
    const OvCall *call = &site->call;
    OvEffects effects = call->effects;
    if (call->kind == OV_CALL_OPENMP && effects & OV_EFFECT_THREAD_NUMBER) {
        return NULL;
    }
    if (effects & OV_EFFECT_UNKNOWN) {
        return "calls a function whose effects are not known";
    }
    if (ov_effects_are_lasting(effects)) {
        return effects & OV_EFFECT_IO          ? "does input or output"
               : effects & OV_EFFECT_ALLOCATES ? "allocates or frees memory"
                                               : "calls a function with side effects";
    }
    if (ov_masks_meet(&site->reads, &search->writes) &&
        !is_transparent(&(OvFrame){search->loop->facts}, call->node)) {
        return "calls a function that may read what the loop writes";
    }
    return NULL;
}

static bool orders_iterations(const OvConstruct *construct)
{
    for (; construct; construct = construct->next) {
        const OvDirective *directive = construct->directive;
        if (!ov_word_among(directive->name, "simd atomic critical") &&
            !ov_directive_is(directive, "for")) {
            return true;
        }
    }
    return false;
}

static const char *node_reason(const Search *search, const OvNode *node)
{
    const OvSpot *spot = ov_spot(search->loop->facts, node);
    if (!spot || !ov_loop_repeats(search->loop, spot)) {
        return NULL;
    }
    if (ov_node_is_unread(node)) {
        return "has code that cannot be analysed";
    }
    if (node->kind == OV_NODE_GOTO) {
        return "has a goto";
    }
    if (orders_iterations(node->construct)) {
        return "has an OpenMP construct inside it";
    }
    if (node->kind >= OV_NODE_INTEGER && node->type && node->type->is_volatile) {
        return "uses a volatile";
    }
    bool is_data = node->kind == OV_NODE_SUBSCRIPT || node->kind == OV_NODE_MEMBER ||
                   (node->kind == OV_NODE_NAME && ov_symbol_is_variable(node->symbol));
    if (is_data && ov_kind_of(node->type) == OV_TYPE_UNKNOWN) {
        return "uses a type that is not known";
    }
    if (node->kind == OV_NODE_RANGE_FOR &&
        !ov_loop_bounds(ov_loop_at(search->loop->facts, node))->counter) {
        return "goes through a container that is no array";
    }
    bool copies_container = node->kind == OV_NODE_ASSIGN &&
                            ov_kind_of(node->type) == OV_TYPE_CONTAINER &&
                            !ov_type_holds_elements(node->type);
    return copies_container ? "copies a container"
           : spot->site     ? call_reason(search, spot->site)
                            : NULL;
}

static void find_writes(Search *search)
{
    const OvLoopFacts *loop = search->loop;
    const GPtrArray *events = search->whole->events;
    guint last = ov_spots_ended(events, loop->memo->end);
    for (guint i = ov_spots_ended(events, loop->memo->begin); i < last; i++) {
        const OvNode *node = ((const OvSpot *)events->pdata[i])->node;
        if (node->kind != OV_NODE_ASSIGN && !ov_node_is_increment(node)) {
            continue;
        }
        const OvNode *owner = ov_lvalue_owner(node->children[0]);
        const OvSymbol *variable = owner ? owner->symbol : NULL;
        bool is_hidden =
            variable && variable->kind != OV_SYMBOL_GLOBAL &&
            (ov_loop_declares(loop, variable) ||
             (ov_type_is_scalar(variable->type) && !ov_variable_escapes(loop->facts, variable)));
        if (!is_hidden) {
            ov_keys_of(loop->facts, node->children[0], ov_mask_add, &search->writes);
        }
    }
}

/* A variable that is reached both by its name and by a pointer falls between scalars and accesses.
 */
static OvObstacle twice_reached_variable(const Search *search)
{
    const OvLoopFacts *loop = search->loop;
    const GPtrArray *accesses = ov_nest_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        const OvAtom *base = ov_outermost_base(access->place->address);
        const OvSymbol *variable = base->kind == OV_ATOM_OBJECT ? base->symbol : NULL;
        if (!variable || !ov_type_is_scalar(variable->type) || ov_loop_declares(loop, variable)) {
            continue;
        }
        const GPtrArray *mentions = ov_mentions(loop->facts, search->whole, variable);
        bool is_named =
            ov_spots_begun(mentions, loop->memo->end) > ov_spots_begun(mentions, loop->memo->begin);
        if (is_named && (access->is_written || ov_loop_scalar(loop, variable) ||
                         variable == ov_loop_bounds(loop)->counter)) {
            return (OvObstacle){access->node,
                                "reaches a variable both by its name and in another way"};
        }
    }
    return (OvObstacle){0};
}

OvObstacle ov_loop_obstacle(const OvLoopFacts *loop)
{
    const OvBounds *bounds = ov_loop_bounds(loop);
    if (loop->function->is_broken) {
        return (OvObstacle){loop->node, "is in a function that did not parse"};
    }
    ov_effects_find(loop->facts);
    Search search = {loop, ov_spot(loop->facts, loop->node)->routine->whole};
    find_writes(&search);
    OV_EACH_NODE (node, loop->node) {
        const char *reason = node_reason(&search, node);
        if (reason) {
            return (OvObstacle){node, reason};
        }
    }
    if (!bounds->counter) {
        return (OvObstacle){loop->node, "has no counter"};
    }
    if (loop->node->kind != OV_NODE_RANGE_FOR && !ov_loop_invariant(loop, bounds->bound)) {
        return (OvObstacle){bounds->bound, "may change its own bound"};
    }
    const OvConstruct *lone = ov_lone_directive(loop->function, loop->node->span);
    return lone ? (OvObstacle){lone->block, "has an OpenMP construct inside it"}
                : twice_reached_variable(&search);
}
