#include "rules/rule.h"

#include <unistd.h>

/* Touching memory once faults each page once. This many times over, it is being given back. */
static const double REPEATED_FAULTS = 3;
static const long LEAST_FAULTS = 5000;
static const double LARGE_ALLOCATOR_PERCENT = 10;

static void apply(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    const OvRun *run = facts->run;
    double peak_pages = (double)run->peak_kib * 1024 / (double)getpagesize() *
                        (double)(profile->openmp ? profile->openmp->processes : 1);
    double allocator_s = profile->cpu_seconds * profile->categories->memory / 100;
    /* The run's own figure, since the timer books kernel time to whoever entered the kernel. */
    if (run->page_faults > LEAST_FAULTS &&
        (double)run->page_faults > REPEATED_FAULTS * peak_pages &&
        run->system_seconds >= OV_NOTABLE_SHARE * profile->seconds) {
        ov_finding_add(
            findings, facts, NULL, OV_UNKNOWN,
            ov_wall_bound_s(facts, run->system_seconds + allocator_s),
            "memory is freed and faulted in again; reuse buffers, or have malloc keep its heap")
            ->evidence = g_strdup_printf(
            "%ld page faults for %.0f pages in use; %.0f%% of the CPU time in the kernel",
            run->page_faults, peak_pages, 100 * run->system_seconds / profile->cpu_seconds);
    } else if (profile->categories->memory >= LARGE_ALLOCATOR_PERCENT) {
        ov_finding_add(findings, facts, NULL, OV_UNKNOWN, ov_wall_bound_s(facts, allocator_s),
                       "much time goes to allocating and freeing; move that out of the hot loops")
            ->evidence = g_strdup_printf("%.0f%% of the CPU time is in the allocator",
                                         profile->categories->memory);
    }
}

const OvRule ov_allocator_churn_rule = {"allocator-churn", "keep-heap", apply};
