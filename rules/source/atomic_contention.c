/* An atomic update, critical section or lock that the iterations of a hot parallel loop all pass
 * through. */
#include "base/words.h"
#include "rules/source/regions.h"

#include <string.h>

/* The first update in a statement that holds nothing but updates. */
static bool only_updates(const OvNode *statement, OvUpdate *first)
{
    if (statement->kind != OV_NODE_BLOCK) {
        return ov_update_of(statement, first);
    }
    for (guint i = statement->count; i > 0; i--) {
        if (!only_updates(statement->children[i - 1], first)) {
            return false;
        }
    }
    return statement->count > 0;
}

/* Each thread adds its own partial results to the total once: that is the remedy, not the fault. */
static bool merges_partial_results(OvReview *review, const OvLoopFacts *loop,
                                   const OvUpdate *update)
{
    if (ov_construct_reaching(review->facts, loop->node, "for") ||
        ov_construct_reaching(review->facts, loop->node, "taskloop")) {
        return false;
    }
    const OvAccess *access = update ? ov_access_at(review->facts, update->target) : NULL;
    return access && ov_moves_in_order(access, loop);
}

/* Time in the runtime's locks is no loop's, so the region's is taken for it. */
static double measured_weight(OvReview *review, const OvSite *site, const OvNode *statement)
{
    const OvRegion *region =
        ov_measured_region(review, ov_construct_reaching(review->facts, statement, "parallel"));
    if (!region || !ov_node_directive(statement, "critical")) {
        return site->weight;
    }
    double region_percent = 100 * region->work_seconds / review->profile->cpu_seconds;
    return fmax(site->weight,
                fmin(region_percent, site->weight + fmax(0, review->profile->categories->omp)));
}

static char *remedy_for(const OvUpdate *update)
{
    if (!update) {
        return g_strdup("let each thread collect its own results, and merge them after the loop");
    }
    const char *op = ov_reduce_operator_name(update->op);
    return update->target->kind == OV_NODE_NAME
               ? g_strdup_printf("use `reduction(%s:%s)`", op, update->target->symbol->name)
               : g_strdup_printf("give each thread its own copy, as a `reduction(%s:...)` over an "
                                 "array section does",
                                 op);
}

static void review_guard(OvReview *review, const OvConstruct *construct, GHashTable *reported)
{
    const OvNode *statement = construct->statement;
    const OvSite *site = ov_site_repeating(review->heat, statement->parent);
    OvUpdate found;
    const OvUpdate *update = only_updates(statement, &found) ? &found : NULL;
    bool is_atomic = ov_directive_is(construct->directive, "atomic");
    if (!site || (is_atomic && !update) || ov_directive_clause(construct->directive, "capture")) {
        return;
    }
    const OvLoopFacts *loop = site->loop;
    double weight = measured_weight(review, site, statement);
    /* Behind a test, a running best or an error path is seldom entered; a count may well be. */
    bool is_rare =
        ov_node_is_in_branch(statement, loop->node) && !(update && update->op == OV_REDUCE_ADD);
    if (is_rare || !(review->profile ? weight >= OV_HOT_PERCENT : site->is_hot) ||
        !ov_iteration_is_light(review->heat, loop) ||
        !ov_runs_in_parallel(review->facts, loop->node->children[OV_LOOP_BODY]) ||
        (ov_effects_of_calls(review->facts, statement) & OV_EFFECT_IO) ||
        merges_partial_results(review, loop, update)) {
        return;
    }
    const OvSymbol *target = update ? ov_storage_named(update->target) : NULL;
    if (!g_hash_table_add(reported, g_strdup_printf("%p %p", (void *)loop, (void *)target))) {
        return;
    }
    g_autofree char *remedy = remedy_for(update);
    g_autofree char *what =
        update ? g_strdup_printf("to update `%s`", ov_phrase(review, update->target))
               : g_strdup("at a critical section");
    OvFinding *finding =
        ov_review_add(review, site, ov_node_within(statement, loop->node) ? NULL : statement,
                      "threads queue %s inside a short iteration; %s", what, remedy);
    finding->evidence =
        g_strdup_printf("`omp %s` at line %ld, in %s iteration", construct->directive->name,
                        ov_directive_line(construct->directive),
                        ov_node_is_in_branch(statement, loop->node) ? "a branch of each" : "each");
    ov_review_weigh(review, finding, weight);
    if (update) {
        ov_review_cure(review, (OvCure){finding, {OV_CHANGE_REDUCTION, loop->node, statement}});
    }
}

static bool is_atomic_addition(const OvCall *call)
{
    const OvNode *node = call->node;
    /* One whose result is used hands out work or places, which no reduction can do. */
    if (node->parent->kind >= OV_NODE_RETURN || node->parent->kind == OV_NODE_VARIABLE) {
        return false;
    }
    return g_str_has_prefix(call->name, "__sync_fetch_and_add") ||
           g_str_has_prefix(call->name, "__sync_add_and_fetch") ||
           (strstr(node->children[0]->type->spelling, "atomic") &&
            ov_words_contain(OV_WORDS("operator+=", "operator-=", "operator++", "operator--",
                                      "fetch_add", "fetch_sub"),
                             call->name));
}

static bool takes_lock(const OvCall *call)
{
    return ov_words_contain(OV_WORDS("omp_set_lock", "omp_set_nest_lock", "pthread_mutex_lock",
                                     "lock_guard", "scoped_lock", "unique_lock"),
                            call->name) ||
           (g_str_equal(call->name, "lock") &&
            strstr(call->node->children[0]->type->spelling, "mutex"));
}

/* Whether all threads mean the same lock or counter. With one for each bin, few meet. */
static bool is_one_for_all(OvReview *review, const OvLoopFacts *loop, const OvNode *object)
{
    OV_EACH_NODE (node, object) {
        bool is_own = node->kind == OV_NODE_NAME && node->symbol &&
                      ov_variable_sharing(review->facts, node->symbol, node) != OV_SHARING_SHARED;
        if (is_own || node->kind == OV_NODE_SUBSCRIPT || node->kind == OV_NODE_CALL ||
            (node->kind == OV_NODE_THIS && !ov_node_within(node, loop->node))) {
            return false;
        }
    }
    return true;
}

static void review_call(OvReview *review, const OvCall *call, GHashTable *reported)
{
    if (call->kind == OV_CALL_USER || call->node->count == 0 || !call->node->children[0]) {
        return;
    }
    bool is_lock = takes_lock(call);
    const OvSite *site =
        is_lock || is_atomic_addition(call) ? ov_site_repeating(review->heat, call->node) : NULL;
    if (!site || !site->is_hot) {
        return;
    }
    const OvLoopFacts *loop = site->loop;
    const OvNode *object = call->node->children[0];
    object = object->op == OV_OP_ADDRESS ? object->children[0] : object;
    if ((is_lock && ov_node_is_in_branch(call->node, loop->node)) ||
        !ov_iteration_is_light(review->heat, loop) ||
        !ov_construct_reaching(review->facts, loop->node, "for") ||
        !ov_runs_in_parallel(review->facts, loop->node->children[OV_LOOP_BODY]) ||
        !is_one_for_all(review, loop, object) || !ov_review_first_sight(review, call->node) ||
        !g_hash_table_add(reported, g_strdup_printf("%p", (void *)loop))) {
        return;
    }
    g_autofree char *remedy =
        is_lock ? remedy_for(NULL) : g_strdup("count in a plain variable under `reduction(+:...)`");
    ov_review_add(review, site, ov_node_within(call->node, loop->node) ? NULL : call->node,
                  "threads queue %s `%s` inside a short iteration; %s",
                  is_lock ? "for the lock" : "to update", ov_phrase(review, object), remedy)
        ->evidence = g_strdup_printf("`%s` at line %ld", call->name, ov_node_line(call->node));
}

static void review_guards(OvReview *review)
{
    g_autoptr(GHashTable) reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) guards = ov_constructs_with(review, "critical");
    g_ptr_array_extend_and_steal(guards, ov_constructs_with(review, "atomic"));
    for (guint i = 0; i < guards->len; i++) {
        review_guard(review, guards->pdata[i], reported);
    }
    for (guint i = 0; i < review->reached->len; i++) {
        const GPtrArray *calls = ov_function_calls(review->facts, review->reached->pdata[i]);
        for (guint k = 0; k < calls->len; k++) {
            review_call(review, calls->pdata[k], reported);
        }
    }
}

const OvRule ov_atomic_contention_rule = {"atomic-contention", .review = review_guards};
