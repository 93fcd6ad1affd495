#include "rules/source_rule.h"

#include "rules/source/review.h"

/* Constructors, destructors, operators and what the system's templates call leave no call here. */
static bool is_entry(const OvSourceFacts *facts, const OvSourceFunction *function)
{
    const OvSymbol *symbol = function->node->symbol;
    bool is_callable_outside = !facts->syntax->has_main || facts->syntax->has_fortran;
    return !symbol || g_str_equal(symbol->name, "main") ||
           (is_callable_outside && symbol->is_external) ||
           ov_function_address_taken(facts, function) || symbol->is_constructor ||
           symbol->name[0] == '~' || g_str_has_prefix(symbol->name, "operator");
}

/* A global's initial value may call it. */
static bool is_called_outside_functions(const OvSourceFunction *function)
{
    const GPtrArray *uses = function->node->symbol->uses;
    for (guint i = 0; uses && i < uses->len; i++) {
        if (!ov_node_enclosing(uses->pdata[i], OV_NODE_FUNCTION)) {
            return true;
        }
    }
    return false;
}

static GPtrArray *reached_functions(const OvSourceFacts *facts)
{
    const GPtrArray *functions = facts->syntax->functions;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (guint i = 0; i < functions->len; i++) {
        OvSourceFunction *function = functions->pdata[i];
        if (is_entry(facts, function) || is_called_outside_functions(function)) {
            g_hash_table_add(seen, function);
            g_ptr_array_add(queue, function);
        }
    }
    for (guint i = 0; i < queue->len; i++) {
        const GPtrArray *calls = ov_function_calls(facts, queue->pdata[i]);
        for (guint k = 0; k < calls->len; k++) {
            void *callee = (void *)((OvCall *)calls->pdata[k])->callee;
            if (callee && g_hash_table_add(seen, callee)) {
                g_ptr_array_add(queue, callee);
            }
        }
    }
    GPtrArray *reached = g_ptr_array_new();
    for (guint i = 0; i < functions->len; i++) {
        OvSourceFunction *function = functions->pdata[i];
        if (!function->is_broken && g_hash_table_contains(seen, function)) {
            g_ptr_array_add(reached, function);
        }
    }
    return reached;
}

static int heaviest_first(const void *left, const void *right, void *weights)
{
    const double *of_left = g_hash_table_lookup(weights, *(OvFinding *const *)left);
    const double *of_right = g_hash_table_lookup(weights, *(OvFinding *const *)right);
    double a = of_left ? *of_left : 0;
    double b = of_right ? *of_right : 0;
    return (a < b) - (a > b);
}

static int earliest_finding_first(const void *left, const void *right, void *slots)
{
    void **a = g_hash_table_lookup(slots, ((const OvCure *)left)->finding);
    void **b = g_hash_table_lookup(slots, ((const OvCure *)right)->finding);
    return (a > b) - (a < b);
}

static void put_in_order(OvReview *review)
{
    GPtrArray *findings = review->findings;
    if (review->profile) {
        ov_findings_sort(findings);
    } else {
        g_ptr_array_sort_with_data(findings, heaviest_first, review->weights);
    }
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < findings->len; i++) {
        g_hash_table_insert(slots, findings->pdata[i], &findings->pdata[i]);
    }
    g_array_sort_with_data(review->cures, earliest_finding_first, slots);
}

GArray *ov_source_rules_apply(const OvSourceEvidence *evidence, GPtrArray *findings)
{
    g_autoptr(OvHeat) heat = ov_heat_new(evidence);
    g_autoptr(GPtrArray) reached = reached_functions(evidence->source);
    g_autoptr(GHashTable) weights = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStringChunk) phrases = g_string_chunk_new(1024);
    OvReview review = {
        .evidence = evidence,
        .facts = evidence->source,
        .profile = evidence->trial ? evidence->trial->profile : NULL,
        .heat = heat,
        .hot = ov_hot_sites(heat),
        .reached = reached,
        .findings = findings,
        .cures = g_array_new(FALSE, FALSE, sizeof(OvCure)),
        .weights = weights,
        .seen = seen,
        .phrases = phrases,
    };
    for (const OvRule *const *rule = ov_rules; *rule; rule++) {
        review.rule = *rule;
        if ((*rule)->review) {
            (*rule)->review(&review);
        }
    }
    put_in_order(&review);
    return review.cures;
}
