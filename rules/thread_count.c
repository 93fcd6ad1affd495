#include "rules/rule.h"

static const double MOSTLY_IDLE = 0.6;
static const double LEAST_RUN_S = 0.05;

static void apply(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    const OvOpenmpSummary *openmp = profile->openmp;
    if (!openmp || openmp->threads < 2) {
        return;
    }
    long threads = openmp->threads * (profile->ranks->len > 0 ? ov_profile_sampled_ranks(profile)
                                                              : ov_profile_concurrency(profile));
    double busy_threads = (double)openmp->threads / openmp->speedup_perfect_distribution;
    const char *message = "more threads run than help; use fewer";
    g_autofree char *evidence = NULL;
    bool too_many = facts->machine->usable_threads > 0 && threads > facts->machine->usable_threads;
    if (too_many) {
        message = "there are more threads than CPUs; use fewer";
        evidence =
            g_strdup_printf("%ld threads share %ld CPUs", threads, facts->machine->usable_threads);
    } else if (!facts->crowded && facts->enough_threads > 0 &&
               facts->enough_threads < openmp->threads) {
        evidence = g_strdup_printf("timed on %ld instead of %ld, it is no slower",
                                   facts->enough_threads, openmp->threads);
    } else if (!facts->crowded && busy_threads < MOSTLY_IDLE * (double)openmp->threads &&
               profile->seconds > LEAST_RUN_S && facts->enough_threads == OV_UNKNOWN &&
               ov_profile_mpi_wall_s(profile) < OV_NOTABLE_SHARE * profile->seconds) {
        message = "threads are mostly idle, so fewer may do as well; `ovadvise scale` tells";
        evidence =
            g_strdup_printf("on average %.1f of %ld threads work", busy_threads, openmp->threads);
    } else {
        return;
    }
    /* Fewer threads can save what the runtime costs, and the waits for a CPU. */
    double saved_s = profile->seconds * (1 - 1 / openmp->speedup_perfect_openmp);
    if (too_many) {
        saved_s = fmax(saved_s, profile->seconds - profile->cpu_seconds *
                                                       (1 - profile->categories->omp / 100) /
                                                       (double)facts->machine->usable_threads);
    }
    ov_finding_add(findings, facts, NULL, OV_UNKNOWN, saved_s, message)->evidence =
        g_steal_pointer(&evidence);
}

const OvRule ov_thread_count_rule = {"thread-count", "none", apply};
