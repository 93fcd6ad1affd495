#include "source/patch/loops/mapping.h"

#include "source/facts/calls.h"
#include "source/facts/dependence.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/overlap.h"

enum {
    DEEPEST_VALUE = 8,
};

/* The statement that gives a thread its own variables: the region, or the function it calls. */
static const OvNode *team_scope(const OvLoopFacts *loop)
{
    const OvConstruct *region = ov_construct_around(loop->node, "parallel");
    return region ? region->statement : loop->function->node;
}

static bool is_thread_own(const OvSourceFacts *facts, const OvSymbol *variable, const OvNode *at)
{
    return variable->kind <= OV_SYMBOL_GLOBAL &&
           ov_variable_sharing(facts, variable, at) == OV_SHARING_PRIVATE;
}

static bool varies_by_thread(const OvSourceFacts *facts, const OvNode *value, const OvNode *scope,
                             int depth);

static bool variable_varies(const OvSourceFacts *facts, const OvSymbol *variable,
                            const OvNode *scope, int depth)
{
    const OvNode *definition = variable->definition;
    if (variable->is_thread_local || depth > DEEPEST_VALUE) {
        return true;
    }
    if (variable->kind == OV_SYMBOL_PARAMETER && definition && definition->parent == scope) {
        const GPtrArray *callers = ov_function_callers(facts, ov_function_at(facts, scope));
        for (guint i = 0; i < callers->len; i++) {
            const OvCall *call = callers->pdata[i];
            const OvNode *argument = ov_call_argument(call->node, variable);
            const OvConstruct *region = ov_construct_around(call->node, "parallel");
            const OvNode *outer = region ? region->statement : call->caller->node;
            if (argument && varies_by_thread(facts, argument, outer, depth + 1)) {
                return true;
            }
        }
    } else if (definition && ov_declared_within(variable, scope) && definition->children[0] &&
               varies_by_thread(facts, definition->children[0], scope, depth + 1)) {
        return true;
    }
    for (guint i = 0; variable->uses && i < variable->uses->len; i++) {
        const OvNode *use = variable->uses->pdata[i];
        use = variable->type->kind == OV_TYPE_POINTER ? use : ov_element_reached(use);
        if (!ov_node_is_target(use) || !ov_node_within(use, scope)) {
            continue;
        }
        const OvNode *value = use->parent->kind == OV_NODE_ASSIGN ? use->parent->children[1] : NULL;
        /* Set from the thread's number, or under a test of it. */
        for (const OvNode *part = use->parent; part && part != scope; part = part->parent) {
            const OvNode *cause = part == use->parent        ? part
                                  : part->kind == OV_NODE_IF ? part->children[0]
                                                             : NULL;
            if (cause && (ov_effects_of_calls(facts, cause) & OV_EFFECT_THREAD_NUMBER)) {
                return true;
            }
        }
        bool is_setup = !ov_construct_around(use, "for");
        if (value && is_setup && !ov_use_within(variable, value) &&
            varies_by_thread(facts, value, scope, depth + 1)) {
            return true;
        }
    }
    return false;
}

static bool varies_by_thread(const OvSourceFacts *facts, const OvNode *value, const OvNode *scope,
                             int depth)
{
    if (ov_effects_of_calls(facts, value) & OV_EFFECT_THREAD_NUMBER) {
        return true;
    }
    OV_EACH_NODE (node, value) {
        if (node->kind == OV_NODE_NAME && node->symbol &&
            is_thread_own(facts, node->symbol, node) &&
            variable_varies(facts, node->symbol, scope, depth)) {
            return true;
        }
    }
    return false;
}

/* Whether the loop only ever folds values into it, so that the threads' shares add up the same. */
static bool is_only_updated(const OvSymbol *variable, const OvNode *loop)
{
    for (guint i = 0; i < variable->uses->len; i++) {
        const OvNode *target = variable->uses->pdata[i];
        if (!ov_node_within(target, loop)) {
            continue;
        }
        while (target->index == 0 && target->parent->kind == OV_NODE_SUBSCRIPT) {
            target = target->parent;
        }
        OvUpdate update;
        if (!ov_update_of(target->parent, &update) || update.target != target ||
            target->parent->parent->type) {
            return false;
        }
    }
    return true;
}

static bool is_written_through(const OvLoopFacts *loop, const OvSymbol *variable)
{
    const GPtrArray *accesses = ov_nest_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        if (access->is_written && ov_use_within(variable, access->node) &&
            (access->storage == variable || variable->type->kind == OV_TYPE_STRUCT)) {
            return true;
        }
    }
    return false;
}

/* Whether a call in the loop is handed the variable, and may change it or what it points to. */
static bool is_handed_over(const OvLoopFacts *loop, const OvSymbol *variable)
{
    bool is_value = ov_type_is_number(variable->type);
    for (guint i = 0; i < variable->uses->len; i++) {
        const OvNode *use = variable->uses->pdata[i];
        const OvNode *call = ov_node_enclosing(use, OV_NODE_CALL);
        if (call && ov_node_within(call, loop->node) &&
            (!is_value || ov_variable_escapes(loop->facts, variable)) &&
            (ov_effects_of_calls(loop->facts, call) & (OV_EFFECT_WRITES | OV_EFFECT_UNKNOWN))) {
            return true;
        }
    }
    return false;
}

/* Of a variable that each thread has for itself at `at`. A copy of a pointer leads to what they
 * share, unless a caller passes something of the thread's own. */
static bool has_own_memory(const OvSourceFacts *facts, const OvSymbol *variable, const OvNode *at,
                           int depth)
{
    const OvConstruct *region = ov_construct_around(at, "parallel");
    const OvSourceFunction *function = ov_function_at(facts, at);
    if ((variable->type->kind != OV_TYPE_POINTER && variable->type->kind != OV_TYPE_REFERENCE) ||
        depth > DEEPEST_VALUE) {
        return true;
    }
    if (region && ov_directive_listing(region->directive, "firstprivate", variable->name)) {
        return false;
    }
    if (variable->kind != OV_SYMBOL_PARAMETER) {
        return true;
    }
    const GPtrArray *callers = ov_function_callers(facts, function);
    for (guint i = 0; !region && i < callers->len; i++) {
        const OvNode *argument =
            ov_call_argument(((const OvCall *)callers->pdata[i])->node, variable);
        OV_EACH_NODE (node, argument) {
            bool is_index = ov_type_is_number(node->type) && node != argument &&
                            node->parent->op != OV_OP_ADDRESS;
            if (node->kind == OV_NODE_NAME && node->symbol && !is_index &&
                is_thread_own(facts, node->symbol, node) &&
                has_own_memory(facts, node->symbol, node, depth + 1)) {
                return true;
            }
        }
    }
    return false;
}

static bool keeps_state(const OvWorksharing *sharing, const OvSymbol *variable)
{
    const OvLoopFacts *loop = sharing->loop;
    const OvScalar *scalar = ov_loop_scalar(loop, variable);
    if (ov_directive_listing(sharing->directive, "private lastprivate linear", variable->name)) {
        return false; /* it starts without a value, so no iteration can count on an earlier one */
    }
    if (scalar && (scalar->role == OV_SCALAR_CARRIED || scalar->role == OV_SCALAR_INDUCTION)) {
        return true;
    }
    if (scalar && scalar->role == OV_SCALAR_PRIVATE) {
        return ov_variable_live_after(loop->facts, variable, loop->node);
    }
    return has_own_memory(loop->facts, variable, loop->node, 0) &&
           (is_handed_over(loop, variable) ||
            (is_written_through(loop, variable) && !is_only_updated(variable, loop->node)));
}

/* A function that tells threads apart, and that a call with unknown effects may reach by a pointer
 * or as a virtual one; else NULL. */
static const OvSourceFunction *thread_aware_target(const OvSourceFacts *facts, const OvNode *call)
{
    const GPtrArray *functions = facts->syntax->functions;
    bool is_library = call->symbol && !call->symbol->is_virtual && !call->symbol->definition;
    for (guint i = 0; !is_library && i < functions->len; i++) {
        const OvSourceFunction *function = functions->pdata[i];
        if ((ov_function_effects(facts, function) & OV_EFFECT_THREAD_NUMBER) &&
            ov_function_address_taken(facts, function)) {
            return function;
        }
    }
    return NULL;
}

static bool check_call(const OvRequest *request, const OvCall *call)
{
    if (call->effects & OV_EFFECT_THREAD_NUMBER) {
        return ov_refuse(request->refusal, call->node->span,
                         "what `%s` does depends on which thread calls it", call->name);
    }
    const OvSourceFunction *target =
        call->effects & OV_EFFECT_UNKNOWN ? thread_aware_target(request->facts, call->node) : NULL;
    return !target ||
           ov_refuse(request->refusal, call->node->span,
                     "this call may lead to `%s`, which depends on which thread calls it",
                     target->name);
}

static bool check_thread_state(const OvRequest *request, const OvWorksharing *sharing)
{
    const OvSourceFacts *facts = request->facts;
    const OvNode *loop = sharing->loop->node;
    const OvNode *scope = team_scope(sharing->loop);
    OV_EACH_NODE (node, loop) {
        const OvCall *call = ov_call_at(facts, node);
        if (call && !check_call(request, call)) {
            return false;
        }
        const OvSymbol *variable = node->kind == OV_NODE_NAME ? node->symbol : NULL;
        if (!variable || ov_declared_within(variable, loop) ||
            variable == ov_loop_bounds(sharing->loop)->counter ||
            ov_use_within(variable, loop) != node || !is_thread_own(facts, variable, node)) {
            continue;
        }
        bool is_threadprivate = ov_is_threadprivate(facts->syntax, variable);
        bool is_fresh = ov_directive_listing(sharing->directive, "private", variable->name);
        if (is_threadprivate || (!is_fresh && variable_varies(facts, variable, scope, 0))) {
            return ov_refuse(request->refusal, node->span,
                             "`%s` differs between threads, so results may depend on which "
                             "thread runs an iteration",
                             variable->name);
        }
        if (keeps_state(sharing, variable)) {
            return ov_refuse(request->refusal, node->span,
                             "each thread may keep state in `%s` beyond one iteration",
                             variable->name);
        }
    }
    return true;
}

static bool has_nowait(const OvConstruct *construct)
{
    return ov_directive_clause(construct->directive, "nowait");
}

/* Whether all threads meet between the end of `first` and the start of `second`. */
static bool is_barrier_between(const OvSourceFunction *function, const OvConstruct *first,
                               const OvConstruct *second, bool wraps)
{
    guint from = first->statement->span.end;
    guint to = second->directive->span.begin;
    for (guint i = 0; i < function->constructs->len; i++) {
        const OvConstruct *construct = function->constructs->pdata[i];
        const OvDirective *directive = construct->directive;
        guint at = directive->span.begin;
        bool waits = ov_directive_is(directive, "barrier") ||
                     ((ov_directive_is(directive, "for") || ov_directive_is(directive, "single")) &&
                      !has_nowait(construct));
        bool follows_first = construct->block == first->block && at >= from;
        bool precedes_second = construct->block == second->block && at < to;
        if (waits && (wraps ? follows_first || precedes_second
                            : (follows_first && at < to) || (precedes_second && at >= from))) {
            return true;
        }
    }
    return false;
}

static bool may_run_into(const OvLoopFacts *loop, const OvConstruct *first,
                         const OvConstruct *second)
{
    if (!has_nowait(first)) {
        return false;
    }
    if (first->directive->span.begin < second->directive->span.begin) {
        return !is_barrier_between(loop->function, first, second, false);
    }
    const OvNode *scope = team_scope(loop);
    for (const OvNode *around = first->statement->parent; ov_node_within(around, scope);
         around = around->parent) {
        if (ov_node_is_loop(around) && ov_node_within(second->statement, around)) {
            return !is_barrier_between(loop->function, first, second, true);
        }
    }
    return false;
}

/* Whether one of the loops may write memory that the other uses. */
static bool may_share_data(const OvLoopFacts *a, const OvLoopFacts *b)
{
    OvEffects effects =
        ov_effects_of_calls(a->facts, a->node) | ov_effects_of_calls(a->facts, b->node);
    if (effects & (OV_EFFECT_READS | OV_EFFECT_WRITES | OV_EFFECT_UNKNOWN)) {
        return true;
    }
    const GPtrArray *left = ov_nest_accesses(a);
    const GPtrArray *right = ov_nest_accesses(b);
    for (guint i = 0; i < left->len; i++) {
        for (guint j = 0; j < right->len; j++) {
            const OvAccess *x = left->pdata[i];
            const OvAccess *y = right->pdata[j];
            if ((x->is_written || y->is_written) &&
                ov_storage_relation(a->facts, x->storage, y->storage).kind != OV_MEMORY_APART) {
                return true;
            }
        }
    }
    return false;
}

/* Loops in other functions of the same region are not compared, so any nowait there counts. */
static bool check_distant_nowait(const OvRequest *request, const OvLoopFacts *loop)
{
    const OvSourceFacts *facts = request->facts;
    const OvConstruct *region = ov_construct_reaching(facts, loop->node, "parallel");
    bool has_orphan = false;
    const OvWorksharing *nowait = NULL;
    for (guint i = 0; region && i < facts->loops->len; i++) {
        const OvLoopFacts *other = facts->loops->pdata[i];
        const OvWorksharing *sharing = ov_loop_worksharing(other);
        if (sharing && sharing->loop == other &&
            ov_construct_reaching(facts, other->node, "parallel") == region) {
            has_orphan |= !ov_construct_around(other->node, "parallel");
            nowait = sharing->is_nowait ? sharing : nowait;
        }
    }
    return !has_orphan || !nowait ||
           ov_refuse(request->refusal, nowait->directive->span,
                     "the region's loops lie in several functions, and with nowait one may count "
                     "on the static schedule of another");
}

static bool check_nowait(const OvRequest *request, const OvLoopFacts *loop)
{
    const OvConstruct *own = ov_construct_around(loop->node, "for");
    const GPtrArray *constructs = loop->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        const OvConstruct *other = constructs->pdata[i];
        if (!other->statement || !ov_directive_is(other->directive, "for") ||
            !ov_node_within(other->statement, team_scope(loop))) {
            continue;
        }
        bool leads = may_run_into(loop, own, other);
        const OvLoopFacts *neighbour = ov_loop_at(request->facts, other->statement);
        if ((leads || may_run_into(loop, other, own)) &&
            (!neighbour || may_share_data(loop, neighbour))) {
            return ov_refuse(request->refusal, (leads ? own : other)->directive->span,
                             "after this nowait, the loop at line %ld may count on a static "
                             "schedule to find its data ready",
                             ov_node_line((leads ? other : own)->statement));
        }
    }
    return check_distant_nowait(request, loop);
}

static bool check_inactive(const OvRequest *request, const OvLoopFacts *loop)
{
    static const char *const words[] = {"omp", "omp_get_thread_num"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        OvSpan block = ov_inactive_block(team_scope(loop)->span, words[i]);
        if (block.file) {
            return ov_refuse(
                request->refusal, block,
                "an inactive #if block in the region uses OpenMP, and may count on the schedule");
        }
    }
    return true;
}

static bool is_dealt_freely(const OvWorksharing *sharing)
{
    return sharing->schedule == OV_SCHEDULE_DYNAMIC || sharing->schedule == OV_SCHEDULE_GUIDED;
}

bool ov_check_any_mapping(const OvRequest *request, const OvWorksharing *sharing)
{
    return is_dealt_freely(sharing) ||
           (check_inactive(request, sharing->loop) && check_thread_state(request, sharing) &&
            check_nowait(request, sharing->loop));
}

bool ov_check_own_mapping(const OvRequest *request, const OvWorksharing *sharing)
{
    return is_dealt_freely(sharing) || check_nowait(request, sharing->loop);
}
