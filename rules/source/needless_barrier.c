/* A barrier that keeps nothing apart. */
#include "rules/source/regions.h"

enum {
    MOST_ACCESSES = 200, /* beyond which the pairs are not compared */
};

/* In nodes of the tree, for ranking. */
static const double BARRIER_COST = 1000;

static const OvDirective *closing_barrier(const OvNode *statement)
{
    const OvConstruct *construct = statement ? statement->construct : NULL;
    const OvDirective *directive = construct ? construct->directive : NULL;
    return directive && !ov_directive_is(directive, "parallel") &&
                   !ov_directive_clause(directive, "nowait") &&
                   (ov_directive_is(directive, "for") || ov_directive_is(directive, "single") ||
                    ov_directive_is(directive, "sections"))
               ? directive
               : NULL;
}

/* Adds the finding if the barrier is passed often enough to matter. Takes `evidence`. */
static OvFinding *add_if_costly(OvReview *review, const OvConstruct *barrier, char *evidence,
                                const char *message)
{
    g_autofree char *why = evidence;
    const OvNode *place = barrier->statement ? barrier->statement : barrier->block;
    const OvSite *site = ov_site_repeating(review->heat, barrier->block);
    const OvRegion *region =
        ov_measured_region(review, ov_construct_reaching(review->facts, place, "parallel"));
    const OvBarrier *timed = ov_barrier_of(region, barrier->directive, barrier->statement);
    double percent = timed ? 100 * timed->wait_seconds /
                                 (review->profile->seconds * (double)region->threads *
                                  (double)ov_profile_concurrency(review->profile))
                           : 0;
    if (review->profile ? !(percent >= OV_HOT_PERCENT) : !site || !site->is_hot) {
        return NULL;
    }
    OvFinding *finding = ov_review_add(review, NULL, place, "%s", message);
    finding->line = ov_directive_line(barrier->directive);
    finding->evidence =
        timed ? g_strdup_printf("threads wait %.0f%% of the run here; %s", percent, why)
              : g_steal_pointer(&why);
    ov_review_weigh(review, finding,
                    timed ? percent : BARRIER_COST * ov_loop_frequency(site->loop));
    return finding;
}

/* The child of `block` that ends last before `offset`, or NULL. */
static const OvNode *statement_before(const OvNode *block, guint offset)
{
    guint low = 0;
    guint high = block->count;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (block->children[middle]->span.end <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? block->children[low - 1] : NULL;
}

static void review_explicit(OvReview *review, const OvConstruct *barrier)
{
    const OvNode *block = barrier->block;
    if (block->kind != OV_NODE_BLOCK || block->in_macro || barrier->directive->in_macro) {
        return;
    }
    const OvNode *before = statement_before(block, barrier->directive->span.begin);
    const OvDirective *implied = closing_barrier(before);
    bool is_last = before && before->index + 1 == block->count;
    if (implied) {
        add_if_costly(review, barrier,
                      g_strdup_printf("`omp %s` at line %ld has no `nowait`", implied->name,
                                      ov_directive_line(implied)),
                      "the construct before this barrier ends in one already; remove it");
    } else if (is_last && ov_node_directive(block, "parallel")) {
        add_if_costly(review, barrier, g_strdup("nothing follows it in the region"),
                      "the region ends in a barrier right after this one; remove it");
    }
}

/* For code that is in no loop's list of accesses. */
static bool may_read_an_array(const OvSourceFacts *facts, const OvNode *root)
{
    OV_EACH_NODE (node, root) {
        const OvCall *call = ov_call_at(facts, node);
        if ((call && call->callee && !call->is_accessor) || node->kind == OV_NODE_SUBSCRIPT ||
            node->op == OV_OP_DEREFERENCE) {
            return true;
        }
    }
    return false;
}

/* A shared-out loop all of whose effects are accesses to arrays that have names. */
static const OvLoopFacts *plain_shared_loop(OvReview *review, const OvNode *statement)
{
    const OvDirective *directive = ov_node_directive(statement, "for");
    if (!directive || !ov_node_is_loop(statement) || !closing_barrier(statement) ||
        ov_directive_clause(directive, "reduction") ||
        ov_directive_clause(directive, "lastprivate") || ov_directive_clause(directive, "linear")) {
        return NULL;
    }
    const OvLoopFacts *loop = ov_loop_at(review->facts, statement);
    const GPtrArray *accesses = ov_nest_accesses(loop);
    const GPtrArray *scalars = ov_loop_scalars(loop);
    bool is_plain =
        accesses->len <= MOST_ACCESSES &&
        !may_read_an_array(review->facts, statement->children[OV_LOOP_START]) &&
        !(ov_effects_of_calls(review->facts, statement->children[OV_LOOP_BODY]) & ~OV_EFFECT_ERRNO);
    for (guint i = 0; is_plain && i < accesses->len; i++) {
        is_plain = ((OvAccess *)accesses->pdata[i])->storage != NULL;
    }
    for (guint i = 0; is_plain && i < scalars->len; i++) {
        const OvScalar *scalar = scalars->pdata[i];
        is_plain = ov_variable_sharing(review->facts, scalar->variable, scalar->write) ==
                   OV_SHARING_PRIVATE;
    }
    return is_plain ? loop : NULL;
}

/* Adds the names of the arrays that they write. */
static bool touch_different_arrays(const OvLoopFacts *first, const OvLoopFacts *second,
                                   GPtrArray *written)
{
    const GPtrArray *before = ov_nest_accesses(first);
    const GPtrArray *after = ov_nest_accesses(second);
    for (guint i = 0; i < before->len; i++) {
        const OvAccess *a = before->pdata[i];
        for (guint k = 0; k < after->len; k++) {
            const OvAccess *b = after->pdata[k];
            if (a->storage == b->storage && (a->is_written || b->is_written)) {
                return false;
            }
        }
        if (a->is_written) {
            g_ptr_array_add(written, (void *)a->storage->name);
        }
    }
    return written->len > 0;
}

/* What ran before the first loop is in flight too, unless a barrier or the fork precedes it. */
static bool starts_a_phase(const OvSourceFacts *facts, const OvNode *statement, GHashTable *relaxed)
{
    const OvNode *block = statement->parent;
    bool is_region = ov_node_directive(statement, "parallel");
    if (is_region || block->kind != OV_NODE_BLOCK) {
        return is_region;
    }
    for (guint i = statement->index; i-- > 0;) {
        const OvNode *before = block->children[i];
        if (before->kind != OV_NODE_DECLARATIONS || may_read_an_array(facts, before)) {
            return closing_barrier(before) && !g_hash_table_contains(relaxed, before);
        }
    }
    /* The top of a loop is reached from its bottom, and from above. */
    return ov_node_directive(block, "parallel") ||
           (ov_node_is_loop(block->parent) && closing_barrier(block->children[block->count - 1]) &&
            starts_a_phase(facts, block->parent, relaxed));
}

static void review_implied(OvReview *review, const OvConstruct *construct, GHashTable *relaxed)
{
    const OvNode *statement = construct->statement;
    const OvNode *block = statement->parent;
    if (block->kind != OV_NODE_BLOCK || statement->index + 1 == block->count ||
        !starts_a_phase(review->facts, statement, relaxed)) {
        return;
    }
    const OvLoopFacts *first = plain_shared_loop(review, statement);
    const OvLoopFacts *second =
        first ? plain_shared_loop(review, block->children[statement->index + 1]) : NULL;
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    if (second && touch_different_arrays(first, second, written) &&
        add_if_costly(review, construct,
                      g_strdup_printf("it writes %s, which the loop at line %ld leaves alone",
                                      ov_name_list(review, written), ov_node_line(second->node)),
                      "the next loop needs nothing from this one; add `nowait`, if their arrays "
                      "do not overlap")) {
        g_hash_table_add(relaxed, (void *)statement);
    }
}

static void review_barriers(OvReview *review)
{
    g_autoptr(GPtrArray) barriers = ov_constructs_with(review, "barrier");
    g_autoptr(GPtrArray) loops = ov_constructs_with(review, "for");
    g_autoptr(GHashTable) relaxed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < barriers->len; i++) {
        const OvConstruct *barrier = barriers->pdata[i];
        review_explicit(review, barrier);
        /* Of two barriers in a row, only one may go. */
        if (barrier->block->kind == OV_NODE_BLOCK) {
            g_hash_table_add(
                relaxed, (void *)statement_before(barrier->block, barrier->directive->span.begin));
        }
    }
    for (guint i = 0; i < loops->len; i++) {
        const OvConstruct *construct = loops->pdata[i];
        if (!g_hash_table_contains(relaxed, construct->statement)) {
            review_implied(review, construct, relaxed);
        }
    }
}

const OvRule ov_needless_barrier_rule = {"needless-barrier", .review = review_barriers};
