/* Rules turn what was measured into findings. They do no I/O. docs/rules.md lists them. */
#pragma once

#include "model/finding.h"
#include "model/machine.h"

typedef struct {
    const OvMachine *machine;
    const OvTrial *trial; /* with a profile */
    const OvRun *run;     /* the profiled one; NULL for an imported profile */
    long enough_threads;  /* the fewest that were timed as no slower; unknown if none were timed */
    bool crowded; /* by other processes, which makes any team look too large and unsettled */
} OvFacts;

struct OvReview;

/* A rule reads the profile, the source, or both. */
typedef struct {
    const char *id;
    /* The tweaks of flags.ini that may cure it; "none" if another thread count may; NULL if it
     * takes a change to the source. */
    const char *remedy;
    void (*apply)(const OvFacts *facts, GPtrArray *findings);
    void (*review)(struct OvReview *review);
} OvRule;

/* All of them, and then NULL. Of two findings that touch the same time, the earlier rule's leads.
 */
extern const OvRule *const ov_rules[];

/* Adds each rule's OvFinding items, unless one for that rule and place is there, and puts the list
 * in order of what each could gain. */
void ov_rules_apply(const OvFacts *facts, GPtrArray *findings);

const OvRule *ov_rule_named(const char *id);

/* For the rules themselves. */

void ov_findings_sort(GPtrArray *findings);

/* Sets `trial`, `coverage` and `most_gain` for a cause that takes `wall_s` of the trial's run. */
void ov_finding_weigh(OvFinding *finding, const OvTrial *trial, double wall_s);

extern const OvRule ov_aliasing_rule;
extern const OvRule ov_allocator_churn_rule;
extern const OvRule ov_aos_to_soa_rule;
extern const OvRule ov_atomic_contention_rule;
extern const OvRule ov_barrier_imbalance_rule;
extern const OvRule ov_costly_maths_rule;
extern const OvRule ov_false_sharing_rule;
extern const OvRule ov_first_touch_rule;
extern const OvRule ov_float_promotion_rule;
extern const OvRule ov_fp_reduction_rule;
extern const OvRule ov_libm_time_rule;
extern const OvRule ov_loop_order_rule;
extern const OvRule ov_manual_unrolling_rule;
extern const OvRule ov_math_errno_rule;
extern const OvRule ov_needless_barrier_rule;
extern const OvRule ov_rank_imbalance_rule;
extern const OvRule ov_region_overhead_rule;
extern const OvRule ov_serial_section_rule;
extern const OvRule ov_thread_binding_rule;
extern const OvRule ov_thread_count_rule;
extern const OvRule ov_unsafe_fast_math_rule;

/* What costs less than this share of the run is not worth a finding. */
#define OV_NOTABLE_SHARE 0.05

/* Adds a finding that could save `wall_s` at most. The caller sets its evidence. */
OvFinding *ov_finding_add(GPtrArray *findings, const OvFacts *facts, const char *file, long line,
                          double wall_s, const char *message);

/* The most wall time that removing this much CPU time could save: all of it may be on the critical
 * path, but the other work still has to be done. */
double ov_wall_bound_s(const OvProfile *profile, double cpu_s);

/* The same for a percentage of the CPU time. Without that time, it is that share of the run. */
double ov_share_bound_s(const OvProfile *profile, double percent);

/* For an imported profile: the time in functions that one thread alone ran while no other can have
 * been at work. 0 if it does not tell. */
double ov_sampled_serial_s(const OvProfile *profile);

/* How much longer the profiled run took than the timed ones. What a hiccup of the machine may have
 * caused is no finding. */
double ov_disturbance_s(const OvFacts *facts);

/* A region's time that is summed over processes, as wall time. */
double ov_region_wall_s(const OvProfile *profile, const OvRegion *region, double summed_s);

/* The hottest named function of a category, or NULL. */
const OvRow *ov_hottest_function(const OvProfile *profile, OvCategory category);
