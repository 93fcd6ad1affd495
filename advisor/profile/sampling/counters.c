#include "profile/sampling/counters.h"

#include "base/embedded.h"

#include <math.h>

#ifdef OV_HAVE_LIBPFM
#include <perfmon/pfmlib_perf_event.h>
#else
#include <linux/perf_event.h>
#endif

OvCounterPlan *ov_counter_plan_new(void)
{
    OvCounterPlan *plan = g_new0(OvCounterPlan, 1);
    plan->counters = g_array_new(FALSE, FALSE, sizeof(OvCounter));
    return plan;
}

void ov_counter_plan_free(OvCounterPlan *plan)
{
    if (plan) {
        for (int metric = 0; metric < OV_METRIC_COUNT; metric++) {
            g_free(plan->unavailable[metric]);
        }
        g_array_unref(plan->counters);
        g_free(plan);
    }
}

void ov_counter_plan_drop(OvCounterPlan *plan, OvMetric metric, const char *reason)
{
    if (!plan->unavailable[metric]) {
        plan->unavailable[metric] = g_strdup(reason);
    }
}

const char *ov_counter_plan_why_no_generic(const OvCounterPlan *plan)
{
    for (int metric = OV_METRIC_CYCLES; metric <= OV_METRIC_CACHE_MISSES; metric++) {
        if (plan->unavailable[metric]) {
            return plan->unavailable[metric];
        }
    }
    return NULL;
}

static uint64_t period_of(GKeyFile *keys, const char *name)
{
    return g_key_file_get_uint64(keys, "periods", name, NULL);
}

#ifdef OV_HAVE_LIBPFM
/* Appends the counter for `term`, which is "WEIGHT EVENT". Fails if libpfm4 did not find that PMU
 * in this machine. */
static bool encode_term(const char *pmu, const char *term, uint64_t period, GArray *counters)
{
    char *event = NULL;
    double weight = g_ascii_strtod(term, &event);
    g_autofree char *name = g_strdup_printf("%s::%s", pmu, event + 1);
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t encoding = {.attr = &attributes, .size = sizeof encoding};
    if (pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) != PFM_SUCCESS) {
        return false;
    }
    /* Odd, so that it does not keep step with a loop. */
    uint64_t events = (uint64_t)(period / weight) | 1;
    OvCounter counter = {OV_METRIC_FLOPS, weight, attributes.type, attributes.config, events, NAN};
    g_array_append_val(counters, counter);
    return true;
}

static bool encode_formula(GKeyFile *keys, const char *group, GArray *counters)
{
    g_auto(
    GStrv) pmus = g_key_file_get_string_list(keys, group, "pmus", NULL, NULL);
    g_auto(
    GStrv) terms = g_key_file_get_string_list(keys, group, "flops", NULL, NULL);
    guint length_before = counters->len;
    for (char **pmu = pmus; pmu && *pmu; pmu++) {
        char **term = terms;
        while (*term && encode_term(*pmu, *term, period_of(keys, "flops"), counters)) {
            term++;
        }
        if (!*term) {
            return true;
        }
        g_array_set_size(counters, length_before);
    }
    return false;
}

static void plan_flops(OvCounterPlan *plan, GKeyFile *keys)
{
    bool encoded = false;
    if (pfm_initialize() == PFM_SUCCESS) {
        g_auto(
        GStrv) groups = g_key_file_get_groups(keys, NULL);
        for (char **group = groups; *group && !encoded; group++) {
            encoded = encode_formula(keys, *group, plan->counters);
        }
        pfm_terminate();
    }
    if (!encoded) {
        ov_counter_plan_drop(plan, OV_METRIC_FLOPS,
                             "this processor's floating-point events are unknown; it needs a "
                             "libpfm4 that knows it and a formula in rules/counters.ini");
    }
}
#else
static void plan_flops(OvCounterPlan *plan, G_GNUC_UNUSED GKeyFile *keys)
{
    ov_counter_plan_drop(plan, OV_METRIC_FLOPS,
                         "ovadvise was built without libpfm4; install libpfm4-dev or "
                         "libpfm-devel and build it again");
}
#endif

OvCounterPlan *ov_counter_plan_for_this_cpu(void)
{
    g_autoptr(GKeyFile) keys = ov_embedded_key_file("rules/counters.ini");
    const OvCounter generic[] = {
        {OV_METRIC_CYCLES, 1, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
         period_of(keys, "cycles"), NAN},
        {OV_METRIC_INSTRUCTIONS, 1, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS,
         period_of(keys, "instructions"), NAN},
        {OV_METRIC_CACHE_MISSES, 1, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES,
         period_of(keys, "cache_misses"), NAN},
    };
    OvCounterPlan *plan = ov_counter_plan_new();
    g_array_append_vals(plan->counters, generic, G_N_ELEMENTS(generic));
    plan_flops(plan, keys);
    return plan;
}
