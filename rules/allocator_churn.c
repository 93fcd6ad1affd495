/* Memory that is freed and allocated again and again: measured, or seen in a hot loop. */
#include "base/words.h"
#include "rules/source/review.h"

#include <unistd.h>

/* Touching memory once faults each page once. This many times over, it is being given back. */
static const double REPEATED_FAULTS = 3;
static const long LEAST_FAULTS = 5000;
static const double LARGE_ALLOCATOR_PERCENT = 10;
static const double NOTABLE_ALLOCATOR_PERCENT = 1;
/* In nodes of the tree: what allocating, faulting in and freeing a block is guessed to cost. That
 * is as much as one pass over it with some fifty operations on each element. */
static const double ALLOCATION_COST = 5000;

/* Page faults are summed over them, while the peak memory is that of the largest. */
static long count_processes(const OvProfile *profile)
{
    g_autoptr(GHashTable) working = g_hash_table_new(NULL, NULL);
    for (guint i = 0; profile->topology && i < profile->topology->threads->len; i++) {
        const OvThreadView *thread = profile->topology->threads->pdata[i];
        g_hash_table_add(working, GINT_TO_POINTER(thread->pid));
    }
    long seen = MAX(g_hash_table_size(working), profile->ranks->len);
    return MAX(seen, profile->openmp ? profile->openmp->processes : 1);
}

static void apply(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    const OvRun *run = facts->run;
    double peak_pages = (run ? (double)run->peak_kib : NAN) * 1024 / (double)getpagesize() *
                        (double)count_processes(profile);
    double allocator_s = profile->cpu_seconds * profile->categories->memory / 100;
    /* The run's own figure, since the timer books kernel time to whoever entered the kernel. */
    if (run && run->page_faults > LEAST_FAULTS &&
        (double)run->page_faults > REPEATED_FAULTS * peak_pages &&
        run->system_seconds >= OV_NOTABLE_SHARE * profile->seconds) {
        ov_finding_add(
            findings, facts, NULL, OV_UNKNOWN,
            ov_wall_bound_s(profile, run->system_seconds + allocator_s),
            "memory is freed and faulted in again; reuse buffers, or have malloc keep its heap")
            ->evidence = g_strdup_printf(
            "%ld page faults for %.0f pages in use; %.0f%% of the CPU time in the kernel",
            run->page_faults, peak_pages, 100 * run->system_seconds / profile->cpu_seconds);
    } else if (profile->categories->memory >= LARGE_ALLOCATOR_PERCENT) {
        ov_finding_add(findings, facts, NULL, OV_UNKNOWN,
                       ov_share_bound_s(profile, profile->categories->memory),
                       "much time goes to allocating and freeing; move that out of the hot loops")
            ->evidence = g_strdup_printf("%.0f%% of the CPU time is in the allocator",
                                         profile->categories->memory);
    }
}

/* The allocator itself, or a function of the user's that only stands in front of it. */
static bool calls_one_of(const OvSourceFacts *facts, const OvCall *call, char *const *names)
{
    const GPtrArray *inside = call->callee && (call->effects & OV_EFFECT_ALLOCATES)
                                  ? ov_function_calls(facts, call->callee)
                                  : NULL;
    bool found = !inside && ov_words_contain(names, call->name);
    for (guint i = 0; inside && i < inside->len; i++) {
        const OvCall *inner = inside->pdata[i];
        if (inner->kind == OV_CALL_ALLOCATOR && !ov_words_contain(names, inner->name)) {
            return false;
        }
        found |= inner->kind == OV_CALL_ALLOCATOR;
    }
    return found;
}

static const OvNode *above_casts(const OvNode *node)
{
    while (node->parent->kind == OV_NODE_CAST || node->parent->op == OV_OP_ADDRESS) {
        node = node->parent;
    }
    return node->parent;
}

static bool is_freed_within(const OvSourceFacts *facts, const OvSymbol *pointer,
                            const OvNode *scope)
{
    for (guint i = 0; pointer->uses && i < pointer->uses->len; i++) {
        const OvCall *call = ov_call_at(facts, above_casts(pointer->uses->pdata[i]));
        if (call && ov_node_within(call->node, scope) &&
            calls_one_of(facts, call, OV_WORDS("free", "delete", "_mm_free"))) {
            return true;
        }
    }
    return false;
}

/* Whether another container may take its memory over. */
static bool is_handed_over(const OvSourceFacts *facts, const OvSymbol *container)
{
    for (guint i = 0; container->uses && i < container->uses->len; i++) {
        const OvCall *call = ov_call_at(facts, ((OvNode *)container->uses->pdata[i])->parent);
        if (call && ov_words_contain(OV_WORDS("move", "swap"), call->name)) {
            return true;
        }
    }
    return false;
}

/* The local container that `call` makes grow. */
static const OvSymbol *container_grown(const OvSourceFacts *facts, const OvCall *call)
{
    const OvNode *object = call->node->has_target ? call->node->children[0] : NULL;
    const OvSymbol *variable = object && object->kind == OV_NODE_NAME ? object->symbol : NULL;
    return variable && variable->kind == OV_SYMBOL_LOCAL && variable->definition &&
                   variable->type->kind == OV_TYPE_CONTAINER &&
                   ov_words_contain(
                       OV_WORDS("push_back", "emplace_back", "resize", "reserve", "assign"),
                       call->name) &&
                   !call->is_conditional && !is_handed_over(facts, variable)
               ? variable
               : NULL;
}

/* The local variable that holds what `call` allocates, if that is freed again in the same pass. */
static const OvSymbol *temporary_of(const OvSourceFacts *facts, const OvCall *call)
{
    const OvNode *holder = above_casts(call->node);
    const OvSymbol *variable = holder->kind == OV_NODE_VARIABLE ? holder->symbol
                               : holder->kind == OV_NODE_ASSIGN ? holder->children[0]->symbol
                                                                : NULL;
    if (!variable || variable->kind != OV_SYMBOL_LOCAL || call->is_conditional) {
        return NULL;
    }
    if (call->node->kind == OV_NODE_CONSTRUCT) {
        bool is_filled = call->kind == OV_CALL_ALLOCATOR && call->node->count > 0 &&
                         variable->type->kind == OV_TYPE_CONTAINER;
        return is_filled && holder->kind == OV_NODE_VARIABLE && !is_handed_over(facts, variable)
                   ? variable
                   : NULL;
    }
    return calls_one_of(facts, call,
                        OV_WORDS("malloc", "calloc", "aligned_alloc", "_mm_malloc", "new")) &&
                   is_freed_within(facts, variable,
                                   call->loop ? call->loop->node : call->caller->node)
               ? variable
               : NULL;
}

/* The temporaries of one loop's body, or of one function outside its loops. */
typedef struct {
    const OvNode *first;
    bool is_in_loop;
    const OvSite *site;
    GPtrArray *names;
    double weight;
} Churn;

static void free_churn(void *churn)
{
    g_ptr_array_unref(((Churn *)churn)->names);
    g_free(churn);
}

static void collect_churn(OvReview *review, const OvSourceFunction *function, GPtrArray *churns)
{
    g_autoptr(GHashTable) by_loop = g_hash_table_new(NULL, NULL);
    const GPtrArray *calls = ov_function_calls(review->facts, function);
    for (guint i = 0; i < calls->len; i++) {
        const OvCall *call = calls->pdata[i];
        if (!(call->effects & OV_EFFECT_ALLOCATES)) {
            continue;
        }
        const OvSymbol *grown = container_grown(review->facts, call);
        const OvSymbol *variable = grown ? grown : temporary_of(review->facts, call);
        if (!variable) {
            continue;
        }
        const OvNode *place =
            variable->type->kind == OV_TYPE_CONTAINER ? variable->definition : call->node;
        const OvLoopFacts *loop = ov_loop_at(review->facts, place);
        const OvSite *site = ov_site_repeating(review->heat, place);
        /* The allocator's time is not its caller's, so a profile cannot show a loop to be cold. */
        if (!site || !(site->is_hot || review->profile) || ov_loop_is_short(site->loop) ||
            (grown && ov_node_is_in_branch(place, loop ? loop->node : NULL)) ||
            !ov_review_first_sight(review, place)) {
            continue;
        }
        Churn *churn = g_hash_table_lookup(by_loop, loop);
        if (!churn) {
            churn = g_new(Churn, 1);
            *churn = (Churn){place, loop != NULL, site, g_ptr_array_new()};
            g_hash_table_insert(by_loop, (void *)loop, churn);
            g_ptr_array_add(churns, churn);
        }
        g_ptr_array_add(churn->names, (void *)variable->name);
        churn->weight += ALLOCATION_COST * ov_loop_frequency(site->loop);
    }
}

static char *churn_message(OvReview *review, const Churn *churn)
{
    bool is_one = churn->names->len == 1;
    return g_strdup_printf("%s %s allocated and freed in every %s; allocate %s once and reuse %s",
                           ov_name_list(review, churn->names), is_one ? "is" : "are",
                           churn->is_in_loop ? "iteration" : "call", is_one ? "it" : "them",
                           is_one ? "it" : "them");
}

static char *churn_evidence(const Churn *churn)
{
    const OvLoopFacts *loop = churn->site->loop;
    return g_strdup_printf("%u %s in each iteration of the loop at line %ld of `%s`",
                           churn->names->len, churn->names->len == 1 ? "allocation" : "allocations",
                           ov_node_line(loop->node), loop->function->name);
}

/* The profile tells what all of them cost together, so it makes one finding, at the likeliest. */
static void explain_measured(OvReview *review, const GPtrArray *churns)
{
    const Churn *likeliest = NULL;
    for (guint i = 0; i < churns->len; i++) {
        const Churn *churn = churns->pdata[i];
        likeliest = !likeliest || churn->weight > likeliest->weight ? churn : likeliest;
    }
    OvFinding *finding = ov_review_measured(review, review->rule->id);
    double percent = review->profile->categories->memory;
    if (!likeliest || !(finding || percent >= NOTABLE_ALLOCATOR_PERCENT)) {
        return;
    }
    if (!finding) {
        finding = ov_review_add(review, NULL, likeliest->first, "%s", "");
        finding->evidence = g_strdup_printf("%.0f%% of the CPU time is in the allocator", percent);
        ov_review_weigh(review, finding, percent);
    }
    g_autofree char *here = churn_evidence(likeliest);
    ov_finding_move(finding, likeliest->first);
    ov_finding_explain(
        finding, churn_message(review, likeliest),
        churns->len > 1 ? g_strdup_printf("%s, the likeliest of %u such places", here, churns->len)
                        : g_strdup(here));
}

static void review_allocations(OvReview *review)
{
    g_autoptr(GPtrArray) churns = g_ptr_array_new_with_free_func(free_churn);
    for (guint i = 0; i < review->reached->len; i++) {
        collect_churn(review, review->reached->pdata[i], churns);
    }
    if (review->profile) {
        explain_measured(review, churns);
        return;
    }
    for (guint i = 0; i < churns->len; i++) {
        const Churn *churn = churns->pdata[i];
        g_autofree char *message = churn_message(review, churn);
        OvFinding *finding = ov_review_add(review, NULL, churn->first, "%s", message);
        finding->evidence = churn_evidence(churn);
        ov_review_weigh(review, finding, churn->weight);
    }
}

const OvRule ov_allocator_churn_rule = {"allocator-churn", "keep-heap", apply, review_allocations};
