#include "report/sections.h"
#include "support/support.h"

static OvBranch *add_branch(OvBranch *parent, OvLevel level, long index, double coverage)
{
    OvBranch *branch = ov_branch_new();
    branch->level = level;
    branch->index = index;
    branch->coverage = coverage;
    if (parent) {
        g_ptr_array_add(parent->children, branch);
    }
    return branch;
}

static void many_cores_fold_and_the_odd_one_stands_out(void **state)
{
    g_autoptr(OvProfile) profile = ov_profile_new();
    OvTopologyView *view = profile->topology = ov_topology_view_new();
    view->tree = add_branch(NULL, OV_LEVEL_NODE, 0, 100);
    view->tree->idle_cores = 12;
    OvBranch *numa =
        add_branch(add_branch(view->tree, OV_LEVEL_PACKAGE, 0, 100), OV_LEVEL_NUMA, 0, 100);
    for (long core = 0; core < 180; core++) {
        double coverage = core == 0 ? 10.5 : 0.5;
        add_branch(add_branch(add_branch(numa, OV_LEVEL_CORE, core, coverage), OV_LEVEL_PU, core,
                              coverage),
                   OV_LEVEL_THREAD, core, coverage);
        OvThreadView *thread = ov_thread_view_new();
        *thread = (OvThreadView){
            .index = core, .rank = OV_UNKNOWN, .tid = 1000 + core, .migrated = core == 100};
        g_ptr_array_add(view->threads, thread);
    }
    OvPage page = ov_page_start((OvStyle){OV_FORMAT_TEXT});
    ov_section_topology(&page, "Topology", profile);
    g_autofree char *text = ov_page_finish(&page);
    assert_string_equal(
        text, "Topology\n"
              "  time %  where\n"
              "  100.00  node > package 0 > NUMA 0; 12 idle cores\n"
              "   10.50    core 0 > PU 0 > thread 0 (TID 1000)\n"
              "   49.50    99 cores from 1 to 99, one thread and 0.50 to 0.50% each\n"
              "    0.50    core 100 > PU 100 > thread 100 (TID 1100, MIGRATED)\n"
              "   39.50    79 cores from 101 to 179, one thread and 0.50 to 0.50% each\n");
}

static void add_version(OvStudy *study, const char *label, double seconds, double barrier_share)
{
    OvTrial *trial = ov_trial_new();
    trial->id = study->trials->len;
    trial->label = g_strdup(label);
    trial->seconds = seconds;
    trial->runs = 1;
    trial->profile = ov_profile_new();
    trial->profile->openmp = ov_openmp_summary_new();
    trial->profile->openmp->barrier_share = barrier_share;
    g_ptr_array_add(study->trials, trial);
}

static void the_version_that_waits_least_is_not_the_winner(void **state)
{
    g_autoptr(OvStudy) study = ov_study_start("compare");
    study->program = ov_workload_new();
    add_version(study, "soa", 14.2, 0.36);
    add_version(study, "unbuilt", NAN, NAN);
    add_version(study, "base", 12.3, 0.48);
    study->baseline = ov_trial_copy(study->trials->pdata[0]);
    g_autofree char *text = ov_report_study(study, (OvStyle){OV_FORMAT_TEXT});
    assert_contains(text, "12.3 s, with base");
    assert_true(g_regex_match_simple("48.0 .* base\n.* 36.0 .* soa\n.* unbuilt\n", text, 0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_cores_fold_and_the_odd_one_stands_out),
        cmocka_unit_test(the_version_that_waits_least_is_not_the_winner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
