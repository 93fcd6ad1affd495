/* A parallel region with too little work for its fork and join: measured, or foreseen. */
#include "rules/source/regions.h"

/* Fewer calls than this, and the overhead is mostly that of creating the threads. */
static const long MANY_CALLS = 100;
static const double LARGE_SHARE_OF_REGION = 0.25;

/* Fork and join take microseconds: in a region longer than this, waits have another cause. */
static const double SHORT_PHASE_S = 200e-6;

/* In nodes of the tree: some microseconds of work. */
static const double SMALL_REGION_COST = 1e5;

static long phases_of(const OvRegion *region)
{
    long phases = 0;
    for (guint i = 0; i < region->barriers->len; i++) {
        phases += ((OvBarrier *)region->barriers->pdata[i])->calls;
    }
    return MAX(phases, region->calls);
}

static void apply(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    for (guint i = 0; i < profile->regions->len; i++) {
        const OvRegion *region = profile->regions->pdata[i];
        double lost_s = ov_region_wall_s(profile, region, region->overhead_seconds);
        long phases = phases_of(region);
        if (region->is_nested || phases < MANY_CALLS ||
            region->seconds > SHORT_PHASE_S * (double)phases ||
            !(region->overhead_seconds >= LARGE_SHARE_OF_REGION * region->seconds) ||
            lost_s < OV_NOTABLE_SHARE * profile->seconds) {
            continue;
        }
        bool many_barriers = phases > 4 * region->calls;
        OvFinding *finding =
            ov_finding_add(findings, facts, region->file, region->line, lost_s,
                           many_barriers ? "too little work lies between barriers; merge loops, or "
                                           "add nowait where it is safe"
                                         : "the region is too small for its fork and join; open it "
                                           "around the calling loop, or run it serially");
        finding->evidence = g_strdup_printf("%ld %s of %.2g us each, %.0f%% of it overhead", phases,
                                            phases > region->calls ? "phases" : "calls",
                                            1e6 * region->seconds / (double)phases,
                                            100 * region->overhead_seconds / region->seconds);
    }
}

/* Whether each pass of `serial` gives the team only another row of the same arrays. */
static bool hands_out_rows(const OvLoopFacts *serial, const OvLoopFacts *shared)
{
    const GPtrArray *accesses = ov_nest_accesses(shared);
    for (guint i = 0; i < accesses->len; i++) {
        if (ov_moves_in_order(accesses->pdata[i], shared) &&
            ov_moves_in_order(accesses->pdata[i], serial)) {
            return true;
        }
    }
    return false;
}

/* Why the region seems small, or NULL: a time step around a sweep of unknown size is no fault. */
static char *sign_of_smallness(OvReview *review, const OvLoopFacts *serial, const OvNode *statement)
{
    const OvLoopFacts *shared = ov_loop_at(review->facts, statement);
    if (shared->node != statement || !ov_loop_is_leaf(shared) || ov_loop_is_short(serial)) {
        return NULL;
    }
    const OvBounds *bounds = ov_loop_bounds(shared);
    if (bounds->counter && bounds->trips != OV_UNKNOWN) {
        return ov_loop_cost(review->heat, shared) < SMALL_REGION_COST
                   ? g_strdup_printf("each has only %ld short iterations", bounds->trips)
                   : NULL;
    }
    return ov_iteration_is_light(review->heat, shared) && hands_out_rows(serial, shared)
               ? g_strdup("each has only one row of its arrays")
               : NULL;
}

static char *hoisting_message(const OvLoopFacts *serial)
{
    return g_strdup_printf("threads fork and join in every iteration of the loop at line %ld; open "
                           "the region once around it, or share out that loop instead",
                           ov_node_line(serial->node));
}

static void review_region(OvReview *review, const OvConstruct *construct, GHashTable *hoisted)
{
    const OvNode *statement = construct->statement;
    const OvSite *site = ov_site_repeating(review->heat, statement->parent);
    OvFinding *finding = ov_region_finding(review, ov_measured_region(review, construct));
    if (!site || ov_construct_reaching(review->facts, site->loop->node, "parallel")) {
        return;
    }
    const OvLoopFacts *serial = site->loop;
    bool is_near = ov_node_within(statement, serial->node);
    g_autofree char *sign = is_near ? sign_of_smallness(review, serial, statement) : NULL;
    if (finding && is_near) {
        ov_finding_explain(finding, hoisting_message(serial), g_steal_pointer(&sign));
    } else if (!finding && sign && site->is_hot && !ov_teams_were_measured(review) &&
               !g_hash_table_contains(hoisted, serial)) {
        g_autofree char *message = hoisting_message(serial);
        finding = ov_review_add(review, site, statement, "%s", message);
        finding->evidence = g_strdup_printf("a region for each iteration, and %s", sign);
    }
    if (finding) {
        g_hash_table_add(hoisted, (void *)serial);
        ov_review_cure(review, (OvCure){finding, {OV_CHANGE_HOIST, serial->node}});
    }
}

static void review_regions(OvReview *review)
{
    g_autoptr(GHashTable) hoisted = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) constructs = ov_constructs_with(review, "parallel");
    for (guint i = 0; i < constructs->len; i++) {
        review_region(review, constructs->pdata[i], hoisted);
    }
}

const OvRule ov_region_overhead_rule = {"region-overhead", NULL, apply, review_regions};
