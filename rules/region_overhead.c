#include "rules/rule.h"

/* Fewer calls than this, and the overhead is mostly that of creating the threads. */
static const long MANY_CALLS = 100;
static const double LARGE_SHARE_OF_REGION = 0.25;

/* Fork and join take microseconds: in a region longer than this, waits have another cause. */
static const double SHORT_PHASE_S = 200e-6;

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

const OvRule ov_region_overhead_rule = {"region-overhead", NULL, apply};
