/* Each rule on a healthy run of ten seconds on four threads, changed so that it fires, and so that
 * it just does not. */
#include "rules/rule.h"
#include "support/support.h"

typedef struct {
    OvMachine *machine;
    OvTrial *trial;
    OvRun *run;
    OvProfile *profile; /* these two are the trial's */
    OvRegion *region;
    long enough_threads;
    bool crowded;
    GPtrArray *findings;
} Case;

static OvProfile *healthy_profile(void)
{
    OvProfile *profile = ov_profile_new();
    profile->seconds = 10;
    profile->cpu_seconds = 40;
    profile->preempted_seconds = 0;
    profile->categories = ov_categories_new();
    *profile->categories = (OvCategories){.exe = 100};
    profile->openmp = ov_openmp_summary_new();
    *profile->openmp = (OvOpenmpSummary){NULL, 1, 4, 10, 0, 0, 0, 1, 1, 1};
    profile->topology = ov_topology_view_new();
    profile->topology->shared_cores = 0;
    for (int i = 0; i < 4; i++) {
        OvThreadView *thread = ov_thread_view_new();
        *thread = (OvThreadView){.seconds = 10, .core_share = 1, .binding = OV_BINDING_UNBOUND};
        g_ptr_array_add(profile->topology->threads, thread);
    }
    return profile;
}

static int set_up(void **state)
{
    Case *c = *state = g_new0(Case, 1);
    c->machine = ov_machine_new();
    c->machine->cores = c->machine->usable_threads = 4;
    c->run = ov_run_new();
    c->run->page_faults = 25000;
    c->run->peak_kib = 100000;
    c->run->system_seconds = 0.1;
    c->trial = ov_trial_new();
    c->trial->variant = ov_variant_new();
    c->trial->variant->threads = 4;
    c->trial->profile = c->profile = healthy_profile();
    OvRegion *region = c->region = ov_region_new();
    region->file = g_strdup("main.c");
    region->line = 7;
    region->calls = region->processes = 1;
    region->threads = 4;
    region->seconds = 10;
    region->work_seconds = 40;
    region->wait_seconds = region->imbalance_seconds = region->overhead_seconds = 0;
    region->load_balance = 1;
    g_ptr_array_add(c->profile->regions, region);
    c->enough_threads = OV_UNKNOWN;
    c->findings = g_ptr_array_new_with_free_func(ov_finding_type.free);
    return 0;
}

static int tear_down(void **state)
{
    Case *c = *state;
    ov_machine_free(c->machine);
    ov_trial_free(c->trial);
    ov_run_free(c->run);
    g_ptr_array_unref(c->findings);
    g_free(c);
    return 0;
}

static void apply_rules(Case *c)
{
    g_ptr_array_set_size(c->findings, 0);
    ov_rules_apply(&(OvFacts){c->machine, c->trial, c->run, c->enough_threads, c->crowded},
                   c->findings);
}

static void assert_silent(Case *c)
{
    apply_rules(c);
    assert_string_equal(c->findings->len > 0 ? ((OvFinding *)c->findings->pdata[0])->rule : "", "");
}

static const OvFinding *assert_finds(Case *c, const char *rule, double most_gain,
                                     const char *evidence)
{
    apply_rules(c);
    assert_int_equal(c->findings->len, 1);
    const OvFinding *finding = c->findings->pdata[0];
    assert_string_equal(finding->rule, rule);
    assert_between(finding->most_gain, most_gain - 0.01, most_gain + 0.01);
    assert_contains(finding->evidence, evidence);
    return finding;
}

static void barrier_imbalance(void **state)
{
    Case *c = *state;
    c->region->load_balance = 0.96;
    c->region->imbalance_seconds = 0.4;
    assert_silent(c);
    c->region->load_balance = 0.6;
    c->region->imbalance_seconds = 4;
    c->region->work_seconds = 24;
    c->region->wait_seconds = 16;
    assert_int_equal(assert_finds(c, "barrier-imbalance", 1.67, "wait 40%")->line, 7);
    c->trial->seconds = 6; /* in all other runs */
    assert_silent(c);
    c->trial->seconds = 10;
    c->profile->preempted_seconds = 15;
    assert_silent(c);
}

/* Two ranks of two threads; the second works all the time, and the first waits for it in MPI. */
static void set_ranks(Case *c, double first_work_s)
{
    OvProfile *profile = c->profile;
    g_ptr_array_set_size(profile->ranks, 0);
    g_ptr_array_set_size(c->region->ranks, 0);
    for (long i = 0; i < 2; i++) {
        double work_s = i == 0 ? first_work_s : 10;
        OvRank *rank = ov_rank_new();
        *rank = (OvRank){
            .rank = i, .sampled = true, .work_seconds = work_s, .mpi_seconds = 10 - work_s};
        g_ptr_array_add(profile->ranks, rank);
        OvRegionRank *part = ov_region_rank_new();
        *part = (OvRegionRank){.rank = i, .seconds = work_s};
        g_ptr_array_add(c->region->ranks, part);
    }
    for (long i = 0; i < 4; i++) {
        ((OvThreadView *)profile->topology->threads->pdata[i])->rank = i / 2;
    }
    double lost_s = (10 - first_work_s) / 2;
    profile->mpi = profile->mpi ? profile->mpi : ov_mpi_summary_new();
    profile->mpi->imbalance_seconds = profile->openmp->serial_seconds = lost_s;
    profile->mpi->share = lost_s / 10;
    profile->mpi->load_balance = 1 - lost_s / 10;
    c->region->seconds = 10 + first_work_s;
    profile->openmp->processes = c->region->processes = 2;
    profile->openmp->threads = c->region->threads = 2;
}

static void rank_imbalance(void **state)
{
    Case *c = *state;
    set_ranks(c, 8.2);
    assert_silent(c);
    set_ranks(c, 2); /* and the wait in MPI is no serial section */
    assert_int_equal(assert_finds(c, "rank-imbalance", 1.67, "rank 1 works 10 s")->line, 7);
    c->trial->seconds = 6; /* in all other runs */
    assert_silent(c);
    c->trial->seconds = 10;
    ((OvThreadView *)c->profile->topology->threads->pdata[2])->preempted_seconds = 8;
    assert_silent(c);
}

static void steps_of_a_script_are_not_ranks(void **state)
{
    Case *c = *state;
    c->profile->openmp->processes = c->region->processes = 4;
    c->profile->openmp->seconds = 2.5;
    assert_silent(c);
    c->region->load_balance = 0.6;
    c->region->imbalance_seconds = 4;
    assert_finds(c, "barrier-imbalance", 1.67, "balance 0.60");
    c->profile->openmp->seconds = 9.5;
    c->machine->usable_threads = 16;
    assert_finds(c, "barrier-imbalance", 1.11, "balance 0.60");
}

static void region_overhead(void **state)
{
    Case *c = *state;
    c->region->overhead_seconds = 5;
    c->region->calls = 50;
    assert_silent(c);
    c->region->calls = 5000000;
    assert_finds(c, "region-overhead", 2, "5000000 calls of 2 us each, 50%");
}

static void serial_section(void **state)
{
    Case *c = *state;
    OvRow *row = ov_row_new();
    *row = (OvRow){g_strdup("read_mesh"), NULL,        g_strdup("io.c"), 12, OV_CATEGORY_EXE,
                   .cpu_seconds = 3,      .threads = 1};
    g_ptr_array_add(c->profile->functions, row);
    c->profile->openmp->serial_seconds = 1.5;
    assert_silent(c);
    c->profile->openmp->serial_seconds = 4;
    c->region->work_seconds = 24;
    assert_silent(c); /* all four CPUs were busy, with threads that are not OpenMP's */
    c->profile->cpu_seconds = 28;
    assert_string_equal(assert_finds(c, "serial-section", 1.43, "3 s of it in read_mesh")->file,
                        "io.c");
    c->profile->openmp->threads = 1;
    assert_silent(c);
}

static void thread_count(void **state)
{
    Case *c = *state;
    c->profile->openmp->speedup_perfect_openmp = 1.25;
    c->profile->openmp->speedup_perfect_distribution = 1.5;
    assert_silent(c);
    c->profile->openmp->speedup_perfect_distribution = 2.5;
    assert_finds(c, "thread-count", 1.25, "1.6 of 4 threads work");
    c->enough_threads = 4; /* timed, and all four help after all */
    assert_silent(c);
    c->enough_threads = 2;
    assert_finds(c, "thread-count", 1.25, "on 2 instead of 4");
    c->crowded = true;
    assert_silent(c);
    c->machine->usable_threads = 2;
    c->profile->cpu_seconds = 20;
    c->profile->categories->omp = 50;
    assert_finds(c, "thread-count", 2, "4 threads share 2 CPUs");
}

static void thread_binding(void **state)
{
    Case *c = *state;
    OvThreadView *thread = c->profile->topology->threads->pdata[2];
    thread->core_share = 0.9;
    assert_silent(c);
    thread->core_share = 0.6;
    assert_finds(c, "thread-binding", 1.67, "1 of 4 threads");
    c->crowded = true;
    assert_silent(c);
    c->crowded = false;
    thread->core_share = 1;
    thread->shares_core = true;
    c->profile->topology->shared_cores = 1;
    assert_finds(c, "thread-binding", 2, "1 of them shared");
    c->machine->cores = 2; /* with SMT, sharing is what was asked for */
    assert_silent(c);
}

static void allocator_churn(void **state)
{
    Case *c = *state;
    c->run->system_seconds = 8;
    c->run->peak_kib = 4000000; /* much memory, touched once */
    c->run->page_faults = 60000;
    assert_silent(c);
    c->run->peak_kib = 10000;
    assert_finds(c, "allocator-churn", 1.25, "60000 page faults");
    c->run->peak_kib = 60000;
    for (long i = 0; i < 4; i++) {
        ((OvThreadView *)c->profile->topology->threads->pdata[i])->pid = i;
    }
    assert_silent(c); /* four processes touch as much each */
    c->run->page_faults = 100;
    c->profile->categories->memory = 50;
    assert_finds(c, "allocator-churn", 2, "50% of the CPU time is in the allocator");
}

static void libm_time(void **state)
{
    Case *c = *state;
    c->profile->categories->math = 8;
    assert_silent(c);
    c->profile->categories->math = 75;
    assert_finds(c, "libm-time", 4, "75%");
}

#define case_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        case_test(barrier_imbalance),
        case_test(region_overhead),
        case_test(serial_section),
        case_test(thread_count),
        case_test(thread_binding),
        case_test(allocator_churn),
        case_test(libm_time),
        case_test(rank_imbalance),
        case_test(steps_of_a_script_are_not_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
