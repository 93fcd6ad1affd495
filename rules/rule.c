#include "rules/rule.h"

const OvRule *const ov_rules[] = {
    &ov_atomic_contention_rule, &ov_false_sharing_rule,
    &ov_allocator_churn_rule,   &ov_rank_imbalance_rule,
    &ov_barrier_imbalance_rule, &ov_region_overhead_rule,
    &ov_loop_order_rule,        &ov_aos_to_soa_rule,
    &ov_fp_reduction_rule,      &ov_math_errno_rule,
    &ov_aliasing_rule,          &ov_manual_unrolling_rule,
    &ov_libm_time_rule,         &ov_costly_maths_rule,
    &ov_float_promotion_rule,   &ov_needless_barrier_rule,
    &ov_first_touch_rule,       &ov_serial_section_rule,
    &ov_thread_binding_rule,    &ov_thread_count_rule,
    &ov_unsafe_fast_math_rule,  NULL,
};

const OvRule *ov_rule_named(const char *id)
{
    const OvRule *const *rule = ov_rules;
    while (*rule && !g_str_equal((*rule)->id, id)) {
        rule++;
    }
    return *rule;
}

static gboolean is_same(const void *left, const void *right)
{
    const OvFinding *a = left;
    const OvFinding *b = right;
    return g_str_equal(a->rule, b->rule) &&
           (ov_rule_named(a->rule)->remedy ||
            (g_strcmp0(a->file, b->file) == 0 && a->line == b->line));
}

/* What touches the whole run has no bound on its gain. */
static double share_at_stake(const OvFinding *finding)
{
    return isnan(finding->most_gain) ? fmax(0, finding->coverage / 100)
                                     : 1 - 1 / finding->most_gain;
}

static int largest_gain_first(const void *left, const void *right)
{
    double a = share_at_stake(*(OvFinding *const *)left);
    double b = share_at_stake(*(OvFinding *const *)right);
    return (a < b) - (a > b);
}

void ov_findings_sort(GPtrArray *findings)
{
    g_ptr_array_sort(findings, largest_gain_first);
}

void ov_rules_apply(const OvFacts *facts, GPtrArray *findings)
{
    for (const OvRule *const *rule = ov_rules; *rule; rule++) {
        if (!(*rule)->apply) {
            continue;
        }
        g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(ov_finding_type.free);
        (*rule)->apply(facts, found);
        for (guint k = 0; k < found->len; k++) {
            OvFinding *finding = found->pdata[k];
            finding->rule = g_strdup((*rule)->id);
            if (!g_ptr_array_find_with_equal_func(findings, finding, is_same, NULL)) {
                g_ptr_array_add(findings, g_steal_pointer(&found->pdata[k]));
            }
        }
    }
    ov_findings_sort(findings);
}

void ov_finding_weigh(OvFinding *finding, const OvTrial *trial, double wall_s)
{
    double run_s = trial->profile->seconds;
    finding->trial = trial->id;
    finding->coverage = 100 * fmin(1, wall_s / run_s);
    finding->most_gain = wall_s < run_s ? run_s / (run_s - wall_s) : NAN;
}

OvFinding *ov_finding_add(GPtrArray *findings, const OvFacts *facts, const char *file, long line,
                          double wall_s, const char *message)
{
    OvFinding *finding = ov_finding_new();
    finding->file = g_strdup(file);
    finding->line = line;
    finding->message = g_strdup(message);
    ov_finding_weigh(finding, facts->trial, wall_s);
    g_ptr_array_add(findings, finding);
    return finding;
}

double ov_wall_bound_s(const OvProfile *profile, double cpu_s)
{
    double other_s = profile->cpu_seconds * (1 - fmax(0, profile->categories->omp) / 100) - cpu_s;
    double threads = (double)MAX(1, profile->topology->threads->len);
    return CLAMP(profile->seconds - other_s / threads, 0, cpu_s);
}

double ov_share_bound_s(const OvProfile *profile, double percent)
{
    return profile->topology && !isnan(profile->cpu_seconds)
               ? ov_wall_bound_s(profile, profile->cpu_seconds * percent / 100)
               : profile->seconds * percent / 100;
}

double ov_disturbance_s(const OvFacts *facts)
{
    return fmax(0, facts->trial->profile->seconds - facts->trial->seconds);
}

double ov_region_wall_s(const OvProfile *profile, const OvRegion *region, double summed_s)
{
    return summed_s / (double)MIN(region->processes, ov_profile_concurrency(profile));
}

const OvRow *ov_hottest_function(const OvProfile *profile, OvCategory category)
{
    for (guint i = 0; i < profile->functions->len; i++) {
        const OvRow *row = profile->functions->pdata[i];
        if (row->category == category && row->name[0] != '[') {
            return row;
        }
    }
    return NULL;
}
