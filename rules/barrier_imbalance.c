#include "rules/rule.h"

static const double EVEN_ENOUGH = 0.9;

static const OvBarrier *worst_barrier(const OvRegion *region)
{
    const OvBarrier *worst = NULL;
    for (guint i = 0; i < region->barriers->len; i++) {
        const OvBarrier *barrier = region->barriers->pdata[i];
        worst = !worst || barrier->imbalance_seconds > worst->imbalance_seconds ? barrier : worst;
    }
    return worst;
}

static void apply(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    for (guint i = 0; i < profile->regions->len; i++) {
        const OvRegion *region = profile->regions->pdata[i];
        double lost_s = ov_region_wall_s(profile, region, region->imbalance_seconds);
        /* A thread that waits for a CPU is late too, and no schedule would mend that. */
        double preempted_s = fmax(0, profile->preempted_seconds) / (double)region->threads *
                             ov_region_wall_s(profile, region, region->seconds) / profile->seconds;
        if (region->is_nested || !(region->load_balance < EVEN_ENOUGH) ||
            lost_s - fmax(preempted_s, ov_disturbance_s(facts)) <
                OV_NOTABLE_SHARE * profile->seconds) {
            continue;
        }
        OvFinding *finding = ov_finding_add(findings, facts, region->file, region->line, lost_s,
                                            "threads get uneven work; try schedule(dynamic) or "
                                            "schedule(guided), or split it by cost");
        const OvBarrier *worst = worst_barrier(region);
        g_autofree char *where =
            region->barriers->len > 1 && worst->line > 0 && worst->kind != OV_BARRIER_CLOSING
                ? g_strdup_printf(", most at line %ld", worst->line)
                : g_strdup("");
        finding->evidence = g_strdup_printf(
            "threads wait %.0f%% of the region%s; load balance %.2f",
            100 * region->wait_seconds / (region->wait_seconds + region->work_seconds), where,
            region->load_balance);
    }
}

const OvRule ov_barrier_imbalance_rule = {"barrier-imbalance", NULL, apply};
