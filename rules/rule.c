#include "rules/rule.h"

static const OvRule *const RULES[] = {
    &ov_allocator_churn_rule, &ov_barrier_imbalance_rule, &ov_libm_time_rule,
    &ov_region_overhead_rule, &ov_serial_section_rule,    &ov_thread_binding_rule,
    &ov_thread_count_rule,
};

const OvRule *ov_rule_named(const char *id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
        if (g_str_equal(RULES[i]->id, id)) {
            return RULES[i];
        }
    }
    return NULL;
}

static gboolean is_same(const void *left, const void *right)
{
    const OvFinding *a = left;
    const OvFinding *b = right;
    return g_str_equal(a->rule, b->rule) &&
           (ov_rule_named(a->rule)->remedy ||
            (g_strcmp0(a->file, b->file) == 0 && a->line == b->line));
}

static int largest_gain_first(const void *left, const void *right)
{
    double a = fmax(0, (*(OvFinding *const *)left)->most_gain);
    double b = fmax(0, (*(OvFinding *const *)right)->most_gain);
    return (a < b) - (a > b);
}

void ov_rules_apply(const OvFacts *facts, GPtrArray *findings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(ov_finding_type.free);
        RULES[i]->apply(facts, found);
        for (guint k = 0; k < found->len; k++) {
            OvFinding *finding = found->pdata[k];
            finding->rule = g_strdup(RULES[i]->id);
            if (!g_ptr_array_find_with_equal_func(findings, finding, is_same, NULL)) {
                g_ptr_array_add(findings, g_steal_pointer(&found->pdata[k]));
            }
        }
    }
    g_ptr_array_sort(findings, largest_gain_first);
}

OvFinding *ov_finding_add(GPtrArray *findings, const OvFacts *facts, const char *file, long line,
                          double wall_s, const char *message)
{
    double run_s = facts->trial->profile->seconds;
    OvFinding *finding = ov_finding_new();
    finding->file = g_strdup(file);
    finding->line = line;
    finding->message = g_strdup(message);
    finding->trial = facts->trial->id;
    finding->most_gain = wall_s < run_s ? run_s / (run_s - wall_s) : NAN;
    g_ptr_array_add(findings, finding);
    return finding;
}

double ov_wall_bound_s(const OvFacts *facts, double cpu_s)
{
    const OvProfile *profile = facts->trial->profile;
    double other_s = profile->cpu_seconds * (1 - fmax(0, profile->categories->omp) / 100) - cpu_s;
    double threads = (double)MAX(1, profile->topology->threads->len);
    return CLAMP(profile->seconds - other_s / threads, 0, cpu_s);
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
