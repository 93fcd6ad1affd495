/* libpfm4 picks its processor once, so each is tried in a run of this program of its own. */
#include "profile/sampling/counters.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

static int print_formula(void)
{
    g_autoptr(OvCounterPlan) plan = ov_counter_plan_for_this_cpu();
    for (guint i = 0; i < plan->counters->len; i++) {
        const OvCounter *counter = &g_array_index(plan->counters, OvCounter, i);
        if (counter->metric == OV_METRIC_FLOPS) {
            /* The event and its unit mask; the kernel sets the other bits. */
            printf("%g*%04x ", counter->weight, (unsigned)counter->config & 0xffff);
        }
    }
    const char *reason = plan->unavailable[OV_METRIC_FLOPS];
    return fputs(reason ? reason : "", stdout) < 0;
}

static char *formula_of(Fixture *fixture, const char *pmu)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *setting = g_strconcat("LIBPFM_FORCE_PMU=", pmu, NULL);
    return run_tool(fixture, OV_WORDS("env", setting, self, "print"));
}

static void says_why_a_processor_has_no_formula(void **state)
{
    g_autofree char *formula = formula_of(*state, "nhm");
    assert_contains(formula, "libpfm4");
    assert_lacks(formula, "*");
}

static void encodes_each_formula(void **state)
{
    const char *const cases[][2] = {
#ifdef __aarch64__
        {"arm_v2", "1*80c1 1*80c0 "},
        {"arm_n2", "1*80c1 1*80c0 "},
#else
        {"amd64_fam17h_zen2", "1*0f03 "},
        {"amd64_fam19h_zen3", "1*0f03 "},
        {"amd64_fam19h_zen4", "1*1f03 "},
        {"bdw", "1*03c7 2*04c7 4*18c7 8*20c7 "},
        {"bdw_ep", "1*03c7 2*04c7 4*18c7 8*20c7 "},
        {"skl", "1*03c7 2*04c7 4*18c7 8*20c7 "},
        {"skx", "1*03c7 2*04c7 4*18c7 8*60c7 16*80c7 "},
        {"clx", "1*03c7 2*04c7 4*18c7 8*60c7 16*80c7 "},
        {"icl", "1*03c7 2*04c7 4*18c7 8*60c7 16*80c7 "},
        {"icx", "1*03c7 2*04c7 4*18c7 8*60c7 16*80c7 "},
        {"spr", "1*03c7 2*04c7 4*18c7 8*60c7 16*80c7 "},
#endif
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *formula = formula_of(*state, cases[i][0]);
        if (strstr(formula, "built without libpfm4")) {
            g_clear_pointer(&formula, g_free);
            skip();
        }
        assert_string_equal(formula, cases[i][1]);
    }
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    if (argc > 1) {
        return print_formula();
    }
    const struct CMUnitTest tests[] = {
        fixture_test(says_why_a_processor_has_no_formula),
        fixture_test(encodes_each_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
