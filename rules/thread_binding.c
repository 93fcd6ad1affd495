#include "rules/rule.h"

/* A thread with less of its time than this on one core keeps losing its caches. */
static const double SETTLED_SHARE = 0.8;
static const double LEAST_RUN_S = 0.1;

static void apply(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    const OvTopologyView *view = profile->topology;
    /* OMP_PROC_BIND would put the threads of all unbound ranks on the same cores. */
    if (profile->ranks->len > 1 || facts->crowded || !view || view->threads->len < 2 ||
        profile->seconds < LEAST_RUN_S) {
        return;
    }
    long wanderers = 0;
    double away_s = 0;
    double queued_s = 0;
    for (guint i = 0; i < view->threads->len; i++) {
        const OvThreadView *thread = view->threads->pdata[i];
        if (thread->binding != OV_BINDING_BOUND && thread->core_share < SETTLED_SHARE) {
            wanderers++;
            away_s = fmax(away_s, thread->seconds * (1 - thread->core_share));
        }
        if (thread->shares_core) {
            queued_s = fmax(queued_s, fmax(thread->preempted_seconds, thread->seconds / 2));
        }
    }
    if (view->shared_cores > 0 && view->threads->len <= facts->machine->cores &&
        queued_s >= OV_NOTABLE_SHARE * profile->seconds) {
        ov_finding_add(findings, facts, NULL, OV_UNKNOWN, queued_s,
                       "threads share a core although each could have its own; set "
                       "OMP_PROC_BIND=close OMP_PLACES=cores")
            ->evidence =
            g_strdup_printf("%u threads on %ld cores, %ld of them shared", view->threads->len,
                            facts->machine->cores, view->shared_cores);
    } else if (away_s - ov_disturbance_s(facts) >= OV_NOTABLE_SHARE * profile->seconds) {
        ov_finding_add(
            findings, facts, NULL, OV_UNKNOWN, away_s,
            "unbound threads move between cores; set OMP_PROC_BIND=close OMP_PLACES=cores")
            ->evidence =
            g_strdup_printf("%ld of %u threads ran up to %.2g s away from their main core",
                            wanderers, view->threads->len, away_s);
    }
}

const OvRule ov_thread_binding_rule = {"thread-binding", "bind-close", apply};
