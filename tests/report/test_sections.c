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

/* On a curve of its own. */
static OvTrial *add_point(OvStudy *study, const char *binding, long threads, OvSpeedup speedup)
{
    add_version(study, "gcc", 1 / speedup.median, NAN);
    OvTrial *trial = study->trials->pdata[study->trials->len - 1];
    trial->output = OV_MATCH_IDENTICAL;
    trial->speedup = ov_speedup_copy(&speedup);
    trial->variant = ov_variant_new();
    trial->variant->threads = threads;
    OvScaling *curve = ov_scaling_new();
    OvScalingPoint *point = ov_scaling_point_new();
    point->trial = trial->id;
    curve->binding = g_strdup(binding);
    curve->knee_threads = threads;
    g_ptr_array_add(curve->points, point);
    g_ptr_array_add(study->scaling, curve);
    return trial;
}

static void assert_headline(const OvStudy *study, const char *expected)
{
    g_autofree char *headline = ov_report_headline(study);
    assert_string_equal(headline, expected);
}

static void scaling_states_only_a_gain_that_is_shown(void **state)
{
    g_autoptr(OvStudy) study = ov_study_start("scale");
    study->program = ov_workload_new();
    study->program->name = g_strdup("a.c");
    study->baseline = ov_trial_copy(add_point(study, "default", 1, (OvSpeedup){1, 1, 1}));
    add_point(study, "default", 2, (OvSpeedup){1.6, 0.9, 2});
    assert_headline(study, "a.c: no gain is shown over 1 thread");
    OvTrial *bound = add_point(study, "close", 4, (OvSpeedup){1.5, 1.25, 1.75});
    assert_headline(study, "a.c: 1.50x (1.25 to 1.75) on 4 threads bound close against 1 thread; "
                           "the knee is at 4");

    bound->output = OV_MATCH_UNCHECKED;
    study->result_check = ov_result_check_new();
    study->result_check->unchecked_reason = g_strdup("it prints only timings");
    g_autofree char *text = ov_report_study(study, (OvStyle){OV_FORMAT_MARKDOWN});
    assert_contains(text, "against 1 thread, results unchecked;");
    assert_contains(text, "Unchecked: it prints only timings");
    g_autofree char *table = ov_report_study(study, (OvStyle){OV_FORMAT_CSV});
    assert_true(g_str_has_suffix(table, ",ok,unchecked\n"));
}

static void a_bench_gives_the_rates_of_its_fastest_set(void **state)
{
    g_autoptr(OvStudy) study = ov_study_start("bench");
    study->machine = ov_machine_new();
    for (char **set = OV_WORDS("-O1", "-O2", "-O3"); *set; set++) {
        add_version(study, *set, 4.0 - study->trials->len, NAN);
        OvTrial *trial = study->trials->pdata[study->trials->len - 1];
        trial->output = set[1] ? OV_MATCH_IDENTICAL : OV_MATCH_DIFFERENT;
        trial->variant = ov_variant_new();
        trial->variant->compiler = g_strdup("gcc");
        trial->variant->threads = 1;
        trial->kernel = ov_kernel_cell_new();
        *trial->kernel = (OvKernelCell){g_strdup("copy"), g_strdup("base"), g_strdup(*set),
                                        .gflops = NAN, .gbytes = 12 / trial->seconds};
    }
    OvPage page = ov_page_start((OvStyle){OV_FORMAT_TEXT});
    ov_section_bench(&page, study);
    g_autofree char *text = ov_page_finish(&page);
    assert_true(g_regex_match_simple("base gcc 1t +B +- +4.00 ", text, 0, 0));
}

static void a_plain_build_that_was_not_tried_is_not_called_useless(void **state)
{
    g_autoptr(OvStudy) study = ov_study_new();
    OvAdvice *advice = study->recommendation = ov_advice_new();
    advice->verdict = OV_VERDICT_FASTER;
    advice->variant = ov_variant_new();
    advice->build_command = g_strdup("gcc -ffast-math main.c");
    advice->run_command = g_strdup("./a.out");
    OvPage page = ov_page_start((OvStyle){OV_FORMAT_TEXT});
    ov_section_advice(&page, study);
    g_autofree char *text = ov_page_finish(&page);
    assert_contains(text, "With no relaxed maths: not known, for lack of time");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_build_that_was_not_tried_is_not_called_useless),
        cmocka_unit_test(many_cores_fold_and_the_odd_one_stands_out),
        cmocka_unit_test(the_version_that_waits_least_is_not_the_winner),
        cmocka_unit_test(scaling_states_only_a_gain_that_is_shown),
        cmocka_unit_test(a_bench_gives_the_rates_of_its_fastest_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
