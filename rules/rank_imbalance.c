/* Ranks that wait in MPI for one with more work. */
#include "rules/rule.h"

static const double EVEN_ENOUGH = 0.9;

/* Less than this lies between the starts of any two processes. */
static const double LEAST_LOST_S = 0.03;

/* The region in which this rank takes longest beyond the mean, if that is much of `lost_s`. */
static const OvRegion *region_to_blame(const OvProfile *profile, long rank, double lost_s)
{
    const OvRegion *worst = NULL;
    double most_s = lost_s / 2;
    for (guint i = 0; i < profile->regions->len; i++) {
        const OvRegion *region = profile->regions->pdata[i];
        for (guint k = 0; !region->is_nested && k < region->ranks->len; k++) {
            const OvRegionRank *part = region->ranks->pdata[k];
            double excess_s = part->seconds - region->seconds / profile->ranks->len;
            if (part->rank == rank && excess_s > most_s) {
                worst = region;
                most_s = excess_s;
            }
        }
    }
    return worst;
}

/* A rank that waits for a CPU is late too, and no decomposition would mend that. */
static double preempted_s(const OvProfile *profile, long rank)
{
    double most_s = 0;
    for (guint i = 0; profile->topology && i < profile->topology->threads->len; i++) {
        const OvThreadView *thread = profile->topology->threads->pdata[i];
        most_s = thread->rank == rank ? fmax(most_s, thread->preempted_seconds) : most_s;
    }
    return most_s;
}

static void apply(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    const OvMpiSummary *mpi = profile->mpi;
    if (!mpi || profile->ranks->len < 2 || !(mpi->load_balance < EVEN_ENOUGH)) {
        return;
    }
    const OvRank *busiest = profile->ranks->pdata[0];
    for (guint i = 1; i < profile->ranks->len; i++) {
        const OvRank *rank = profile->ranks->pdata[i];
        busiest = rank->work_seconds > busiest->work_seconds ? rank : busiest;
    }
    /* The timer cannot see waits for a CPU. */
    bool may_have_queued = facts->crowded && isnan(profile->preempted_seconds);
    double lost_s = mpi->imbalance_seconds;
    double sure_s = lost_s - fmax(preempted_s(profile, busiest->rank), ov_disturbance_s(facts));
    if (may_have_queued || sure_s < fmax(LEAST_LOST_S, OV_NOTABLE_SHARE * profile->seconds)) {
        return;
    }
    const OvRegion *region = region_to_blame(profile, busiest->rank, lost_s);
    ov_finding_add(findings, facts, region ? region->file : NULL,
                   region ? region->line : OV_UNKNOWN, lost_s,
                   "ranks get uneven work; split the domain by cost, or use fewer ranks with more "
                   "threads")
        ->evidence = g_strdup_printf(
        "rank %ld works %.2g s and the mean rank %.2g s; ranks spend %.0f%% of their time in MPI",
        busiest->rank, busiest->work_seconds, busiest->work_seconds - lost_s, 100 * mpi->share);
}

const OvRule ov_rank_imbalance_rule = {"rank-imbalance", NULL, apply};
