/* Profiles of scripted runs, on machines that we do not have. */
#include "model/record_json.h"
#include "model/warning.h"
#include "profile/analysis.h"
#include "profile/category.h"
#include "support/support.h"

#include <string.h>

#define TWO_SOCKETS "pack:2 numa:4 core:24 pu:1"

static OvSampling *new_run(double wall_s)
{
    OvSampling *run = ov_sampling_new(ov_counter_plan_new());
    run->ending.wall_s = wall_s;
    return run;
}

static void add_event(OvSampling *run, OvEventKind kind, int thread, double time_s)
{
    OvEvent event = {.kind = kind, .pid = 1, .tid = 1 + thread, .time_ns = 1 + time_s * 1e9};
    ov_tally_add(run->tally, &event);
}

static void add_threads(OvSampling *run, int count)
{
    for (int thread = 0; thread < count; thread++) {
        add_event(run, OV_EVENT_START, thread, 0);
    }
}

/* `code` is a name in brackets, so that no file is looked for. Stream 0 is the clock. */
static void add_sample(OvSampling *run, const char *code, int thread, int pu, int stream,
                       double amount)
{
    OvEvent event = {.kind = OV_EVENT_MAP, .pid = 1, .tid = 1 + thread, .amount = 1, .path = code};
    ov_tally_add(run->tally, &event);
    event.kind = OV_EVENT_SAMPLE;
    event.time_ns = run->ending.wall_s * 1e9;
    event.cpu = pu;
    event.stream = stream;
    event.amount = amount;
    ov_tally_add(run->tally, &event);
}

static void add_time(OvSampling *run, const char *code, int thread, int pu, double seconds)
{
    add_sample(run, code, thread, pu, 0, seconds * 1e9);
}

static OvProfile *analyse(const OvSampling *run, const char *machine)
{
    g_autoptr(OvTopology) topology = ov_topology_load(machine, NULL);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    return ov_profile_from_sampling(run, topology, warnings);
}

static void assert_near(double value, double expected)
{
    assert_between(value, expected - 1e-6 * (1 + expected), expected + 1e-6 * (1 + expected));
}

static void computes_each_column(G_GNUC_UNUSED void **state)
{
    g_autoptr(OvSampling) run = new_run(5);
    run->ending.user_s = 8.5;
    run->ending.system_s = 1.5;
    add_time(run, "[a]", 0, 0, 4);
    add_time(run, "[a]", 1, 1, 2);
    add_time(run, "[b]", 1, 1, 2);
    g_autoptr(OvProfile) profile = analyse(run, TWO_SOCKETS);
    const OvRow *const *rows = (const OvRow **)profile->functions->pdata;
    assert_int_equal(profile->functions->len, 4);
    assert_near(rows[0]->coverage, 60);
    assert_near(rows[0]->seconds, 3);
    assert_near(rows[0]->max_thread_seconds, 4);
    assert_int_equal(rows[0]->threads, 2);
    assert_near(rows[0]->coverage_deviation, 25);
    assert_near(rows[0]->seconds_deviation, 1);
    assert_int_equal(rows[1]->threads, 1);
    assert_string_equal(rows[2]->name, "[kernel]");
    assert_near(rows[2]->coverage, 15);
    assert_int_equal(rows[2]->threads, OV_UNKNOWN);
    assert_string_equal(rows[3]->name, "[lost]");
    assert_near(profile->lost_seconds, 0.5);
    assert_near(profile->categories->system, 15);
    assert_near(profile->categories->others, 85);
}

static void add_counter(OvSampling *run, OvMetric metric, double weight, double total)
{
    OvCounter counter = {.metric = metric, .weight = weight, .total = total};
    guint index = run->plan->counters->len;
    g_array_append_val(run->plan->counters, counter);
    ov_tally_name_counter(run->tally, 1 + index, index);
}

static void shares_out_counter_totals_by_their_samples(G_GNUC_UNUSED void **state)
{
    g_autoptr(OvSampling) run = new_run(4.001);
    add_counter(run, OV_METRIC_CYCLES, 1, 8e9);
    add_counter(run, OV_METRIC_INSTRUCTIONS, 1, 10e9);
    add_counter(run, OV_METRIC_FLOPS, 1, 2e9);
    add_counter(run, OV_METRIC_FLOPS, 8, 1e9);
    ov_counter_plan_drop(run->plan, OV_METRIC_CACHE_MISSES, "busy");
    add_time(run, "[a]", 0, 0, 3);
    add_time(run, "[b]", 0, 0, 1);
    add_time(run, "[brief]", 0, 0, 0.001);
    const double in_a[] = {300, 90, 10, 5};
    const double in_b[] = {100, 10, 10, 0};
    for (int i = 0; i < 4; i++) {
        add_sample(run, "[a]", 0, 0, 1 + i, in_a[i]);
        add_sample(run, "[b]", 0, 0, 1 + i, in_b[i]);
    }
    g_autoptr(OvProfile) profile = analyse(run, TWO_SOCKETS);
    const OvRow *const *rows = (const OvRow **)profile->functions->pdata;
    assert_near(rows[0]->flops, 9e9);
    assert_near(rows[0]->gflops, 3);
    assert_near(rows[0]->ipc, 1.5);
    assert_near(rows[1]->flops, 1e9);
    assert_near(rows[1]->ipc, 0.5);
    assert_true(isnan(rows[0]->cache_misses) && isnan(rows[2]->flops));
    assert_string_equal(profile->flops_source, "counters");
    assert_string_equal(profile->counters_unavailable, "busy");
}

static const OvBranch *child(const OvBranch *branch, guint index)
{
    assert_true(index < branch->children->len);
    return branch->children->pdata[index];
}

static void folds_idle_cores_and_marks_migration(G_GNUC_UNUSED void **state)
{
    g_autoptr(OvSampling) run = new_run(1);
    add_time(run, "[a]", 0, 0, 0.8);
    add_time(run, "[a]", 0, 191, 0.2);
    add_time(run, "[a]", 1, 1, 0.99);
    add_time(run, "[a]", 2, 1, 0.01);
    OvThread **threads = (OvThread **)run->tally->threads->pdata;
    const long pus[] = {1, 2};
    threads[0]->allowed = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(long)), pus, 2);
    threads[1]->allowed = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(long)), pus, 1);
    g_autoptr(OvProfile) profile = analyse(run, TWO_SOCKETS);
    const OvTopologyView *view = profile->topology;
    assert_int_equal(view->tree->idle_cores, 189);
    const OvBranch *first_numa = child(child(view->tree, 0), 0);
    assert_int_equal(first_numa->idle_cores, 22);
    assert_int_equal(first_numa->children->len, 2);
    assert_near(first_numa->coverage, 90);
    const OvBranch *visitor = child(child(child(first_numa, 1), 0), 1);
    assert_int_equal(visitor->index, OV_UNKNOWN);
    assert_near(visitor->coverage, 0.5);
    assert_int_equal(child(child(child(view->tree, 1), 0), 0)->index, 191);
    const OvThreadView *main_thread = view->threads->pdata[0];
    assert_true(main_thread->migrated && main_thread->binding == OV_BINDING_UNBOUND);
    assert_near(main_thread->core_share, 0.8);
    assert_int_equal(view->migrated_threads, 1);
    assert_int_equal(view->unbound_threads, 1);
    assert_int_equal(view->other_threads, 1);
    assert_int_equal(view->shared_cores, 0);
}

static long shared_cores(const OvSampling *run, const char *machine)
{
    g_autoptr(OvProfile) profile = analyse(run, machine);
    return profile->topology->shared_cores;
}

static void a_core_is_shared_only_by_threads_that_want_it_at_once(G_GNUC_UNUSED void **state)
{
    g_autoptr(OvSampling) siblings = new_run(1);
    add_threads(siblings, 2);
    add_time(siblings, "[a]", 0, 0, 1);
    add_time(siblings, "[a]", 1, 1, 1);
    assert_int_equal(shared_cores(siblings, "core:96 pu:2"), 1);
    assert_int_equal(shared_cores(siblings, "core:96 pu:1"), 0);

    g_autoptr(OvSampling) in_turn = new_run(1);
    add_threads(in_turn, 2);
    add_event(in_turn, OV_EVENT_BLOCK, 0, 0.5);
    add_event(in_turn, OV_EVENT_RESUME, 0, 1);
    add_event(in_turn, OV_EVENT_BLOCK, 1, 0);
    add_event(in_turn, OV_EVENT_RESUME, 1, 0.5);
    add_time(in_turn, "[a]", 0, 0, 0.5);
    add_time(in_turn, "[a]", 1, 0, 0.5);
    assert_int_equal(shared_cores(in_turn, TWO_SOCKETS), 0);

    g_autoptr(OvSampling) swapping = new_run(1);
    add_threads(swapping, 2);
    for (int thread = 0; thread < 2; thread++) {
        add_time(swapping, "[a]", thread, 0, 0.5);
        add_time(swapping, "[a]", thread, 1, 0.49);
    }
    assert_int_equal(shared_cores(swapping, TWO_SOCKETS), 0);
}

static void assert_adds_up(const OvBranch *branch)
{
    double sum = 0;
    for (guint i = 0; i < branch->children->len; i++) {
        assert_int_equal(child(branch, i)->level, branch->level + 1);
        assert_adds_up(child(branch, i));
        sum += child(branch, i)->coverage;
    }
    assert_near(sum, branch->level == OV_LEVEL_THREAD ? 0 : branch->coverage);
}

/* Some samples fall on CPUs that the topology lacks. */
static void a_scattered_run_adds_up_and_stays_small(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(OvSampling) run = new_run(1);
    for (int i = 0; i < 20000; i++) {
        g_autofree char *code = g_strdup_printf("[%d]", g_rand_int_range(random, 0, 500));
        add_time(run, code, i % 192, g_rand_int_range(random, 0, 196), 0.01);
    }
    g_autoptr(OvProfile) profile = analyse(run, TWO_SOCKETS);
    assert_near(profile->topology->tree->coverage, 100);
    assert_adds_up(profile->topology->tree);
    assert_int_equal(profile->topology->migrated_threads, 192);
    double coverage = 0;
    for (guint i = 0; i < profile->functions->len; i++) {
        coverage += ((OvRow *)profile->functions->pdata[i])->coverage;
    }
    assert_near(coverage, 100);
    g_autoptr(json_t) json = ov_record_to_json(&ov_profile_type, profile);
    assert_in_range(json_dumpb(json, NULL, 0, JSON_COMPACT), 1, 250000);
}

static void sorts_code_into_categories(G_GNUC_UNUSED void **state)
{
    const char *const cases[][3] = {
        {"libgomp.so.1.0.0", NULL, "omp"},
        {"libomp.so.5", "__kmp_fork_call", "omp"},
        {"libmpi.so.40", NULL, "mpi"},
        {"libm.so.6", "exp", "math"},
        {"libmine.so", "free_list", "others"},
        {"libc.so.6", NULL, "system"},
        {"[vdso]", NULL, "system"},
        {"libc.so.6", "_int_free", "memory"},
        {"libstdc++.so.6", "operator new", "memory"},
        {"libc.so.6", "__memmove_avx_unaligned_erms", "string"},
        {"libc.so.6", "__vfprintf_internal", "io"},
        {"libc.so.6", "___pthread_mutex_lock", "pthread"},
        {"program", "stream_triad", "exe"},
        {"program", "gomp_barrier_wait_end", "omp"},
        {"program", "__kmp_fork_call", "omp"},
        {"program", "kmp_search", "exe"},
        {"program", "__sin_fma", "math"},
        {"program", "_ZGVdN4v_sin_avx2", "math"},
        {"program", "_ZGVdN4v_log_density", "exe"}, /* of `omp declare simd` */
    };
    g_autoptr(OvCategorizer) categorizer = ov_categorizer_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        bool is_program = g_str_equal(cases[i][0], "program");
        OvCategory category = ov_categorize(categorizer, cases[i][0], is_program, cases[i][1]);
        assert_string_equal(ov_category_names[category], cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_each_column),
        cmocka_unit_test(shares_out_counter_totals_by_their_samples),
        cmocka_unit_test(folds_idle_cores_and_marks_migration),
        cmocka_unit_test(a_core_is_shared_only_by_threads_that_want_it_at_once),
        cmocka_unit_test(a_scattered_run_adds_up_and_stays_small),
        cmocka_unit_test(sorts_code_into_categories),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
