/* Real programs under both samplers. They spend set amounts of CPU time, which load leaves alone.
 */
#include "model/warning.h"
#include "profile/analysis.h"
#include "profile/profiler.h"
#include "support/support.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NOBODY = 65534,
};

typedef struct {
    OvProfile *profile;
    GPtrArray *warnings;
    OvExit ending;
} Run;

static void run_clear(Run *run)
{
    ov_profile_free(run->profile);
    g_ptr_array_unref(run->warnings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool has_perf_event(void)
{
    g_autoptr(OvProfilerLacks) lacks = ov_profiler_lacks();
    return !lacks->perf_event;
}

#define FOR_EACH_SAMPLER(timer) for (int timer = !has_perf_event(); timer < 2; timer++)

static Run run_command(Fixture *fixture, bool timer, const OvCommand *command)
{
    g_autoptr(OvTopology) topology = ov_topology_load(NULL, NULL);
    OvProfileOptions options = {.topology = topology, .force_timer = timer};
    Run run = {.warnings = g_ptr_array_new_with_free_func(ov_warning_type.free)};
    g_autoptr(GError) error = NULL;
    run.profile =
        ov_profile_run(fixture->host, command, &options, &run.ending, run.warnings, &error);
    assert_no_error(error);
    return run;
}

static Run run_words(Fixture *fixture, bool timer, char *const *argv)
{
    return run_command(fixture, timer, &(OvCommand){.argv = argv});
}

static void build(Fixture *fixture, const char *name, const char *compiler_and_flags)
{
    g_autofree char *source = test_program(name);
    g_auto(GStrv) argv = NULL;
    ov_words_parse(&argv, compiler_and_flags, NULL);
    ov_words_extend(&argv, OV_WORDS(source, "-pthread", "-ldl"));
    g_free(run_tool(fixture, argv));
}

static const OvRow *row_named(const Run *run, const char *module, const char *name)
{
    g_autoptr(GString) seen = g_string_new("");
    for (guint i = 0; i < run->profile->functions->len; i++) {
        const OvRow *row = run->profile->functions->pdata[i];
        if (g_strcmp0(row->module, module) == 0 && g_str_equal(row->name, name)) {
            return row;
        }
        g_string_append_printf(seen, "%s %s %.3f s\n", row->module, row->name, row->cpu_seconds);
    }
    fail_msg("%s has no %s among:\n%s", run->profile->method, name, seen->str);
    g_assert_not_reached();
}

static void assert_took(const Run *run, const char *module, const char *name, double cpu_seconds)
{
    assert_between(row_named(run, module, name)->cpu_seconds, 0.6 * cpu_seconds, 1.4 * cpu_seconds);
}

static long line_of(const char *name, const char *text)
{
    g_autofree char *path = test_program(name);
    g_autofree char *source = read_file(path);
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    long line = 0;
    while (!strstr(lines[line], text)) {
        line++;
    }
    return line + 1;
}

static const OvRow *hottest_loop(const OvProfile *profile)
{
    assert_true(profile->loops->len > 0);
    const OvRow *hottest = profile->loops->pdata[0];
    for (guint i = 1; i < profile->loops->len; i++) {
        const OvRow *loop = profile->loops->pdata[i];
        hottest = loop->coverage > hottest->coverage ? loop : hottest;
    }
    return hottest;
}

static void finds_functions_loops_and_threads(void **state)
{
    build(*state, "sampled.c", "gcc -O3 -g -o program");
    FOR_EACH_SAMPLER(timer)
    {
        g_auto(Run) run = run_words(*state, timer, OV_WORDS("./program", "threads"));
        assert_string_equal(run.profile->method, timer ? "timer" : "perf_event");
        assert_took(&run, "program", "heavy", 0.45);
        assert_took(&run, "program", "light", 0.15);
        const OvRow *heavy = row_named(&run, "program", "heavy");
        assert_int_equal(heavy->threads, 2);
        assert_between(heavy->max_thread_seconds, 0.2, 0.4);
        assert_int_equal(heavy->line, line_of("sampled.c", "void heavy("));
        assert_contains(heavy->compile_options, "-O3");
        assert_between(run.profile->categories->exe, 70, 100.001);
        assert_true(isnan(heavy->flops) == (run.profile->flops_unavailable != NULL));

        const OvRow *loop = hottest_loop(run.profile);
        assert_int_equal(loop->line, line_of("sampled.c", "the hot loop"));
        assert_int_equal(loop->function_id, heavy->id);
        assert_between(loop->vector_ratio, 0.9, 1);
        const OvRow *outer = run.profile->loops->pdata[loop->parent];
        assert_int_equal(outer->line, loop->line - 1);
        assert_between(outer->inclusive_coverage, loop->coverage, heavy->coverage + 1e-6);
        assert_int_equal(run.profile->topology->threads->len, 2);
    }
}

static void follows_fork_dlopen_and_exec_up_to_a_crash(void **state)
{
    build(*state, "sampled.c", "gcc -O2 -g -o first");
    build(*state, "sampled.c", "gcc -O2 -g -no-pie -o second");
    build(*state, "sampled.c", "gcc -O2 -g -shared -fPIC -o one.so");
    g_free(run_tool(*state, OV_WORDS("cp", "one.so", "two.so")));
    OvCommand command = {.argv = OV_WORDS("./first", "fork", "./one.so", "./two.so", "exec",
                                          "./second", "heavy", "crash"),
                         .large_stack = true};
    FOR_EACH_SAMPLER(timer)
    {
        g_auto(Run) run = run_command(*state, timer, &command);
        assert_int_equal(run.ending.signal, SIGSEGV);
        assert_true(ov_warned(run.warnings, "partial_profile"));
        assert_took(&run, "first", "light", 0.15);
        assert_took(&run, "one.so", "heavy", 0.15);
        assert_took(&run, "two.so", "heavy", 0.15);
        assert_took(&run, "second", "heavy", 0.15);
        assert_int_equal(row_named(&run, "second", "heavy")->category, OV_CATEGORY_EXE);
    }
}

static void shows_kernel_and_blocked_time(void **state)
{
    build(*state, "sampled.c", "gcc -O2 -g -o program");
    FOR_EACH_SAMPLER(timer)
    {
        g_auto(Run) run = run_words(*state, timer, OV_WORDS("./program", "kernel", "sleep"));
        assert_between(run.profile->kernel_seconds, 0.15, 0.5);
        assert_between(run.profile->blocked_seconds, 0.25, run.profile->seconds);
        assert_between(run.profile->categories->system + run.profile->categories->io, 60, 100.001);
    }
}

static void a_timeout_leaves_a_profile(void **state)
{
    OvCommand command = {.argv = OV_WORDS("sh", "-c", "while :; do :; done"), .timeout_s = 0.5};
    FOR_EACH_SAMPLER(timer)
    {
        g_auto(Run) run = run_command(*state, timer, &command);
        assert_true(run.ending.timed_out && ov_warned(run.warnings, "partial_profile"));
        assert_true(run.profile->samples > 0);
    }
}

static void says_what_a_file_hides(void **state)
{
    build(*state, "sampled.c", "gcc -O2 -o plain");
    build(*state, "sampled.c", "gcc -O2 -s -o stripped");
    g_free(run_tool(*state, OV_WORDS("cp", "plain", "gone")));
    g_auto(Run) run =
        run_words(*state, false,
                  OV_WORDS("sh", "-c", "./plain heavy; ./stripped heavy; ./gone heavy; rm gone"));
    assert_took(&run, "plain", "heavy", 0.15);
    assert_int_equal(row_named(&run, "plain", "heavy")->line, OV_UNKNOWN);
    assert_contains(hottest_loop(run.profile)->name, "loop at 0x");
    assert_true(ov_warned(run.warnings, "no_debug_info"));
    assert_took(&run, "stripped", "[stripped]", 0.15);
    assert_true(ov_warned(run.warnings, "no_symbols"));
    assert_took(&run, "gone", "[gone]", 0.15);
    assert_true(ov_warned(run.warnings, "unreadable_module"));
}

static void only_the_timer_misses_a_static_program(void **state)
{
    build(*state, "sampled.c", "gcc -O2 -g -static -o program");
    FOR_EACH_SAMPLER(timer)
    {
        g_auto(Run) run = run_words(*state, timer, OV_WORDS("./program", "heavy", "heavy"));
        assert_took(&run, timer ? NULL : "program", timer ? "[lost]" : "heavy", 0.3);
        assert_true(!timer || ov_warned(run.warnings, "lost_samples"));
    }
}

static void the_timer_keeps_errno_and_the_users_preload(void **state)
{
    build(*state, "sampled.c", "gcc -O2 -o program");
    OvCommand command = {
        .argv = OV_WORDS("sh", "-c", "echo $LD_PRELOAD; ulimit -n 64; ./program errno"),
        .env = OV_WORDS("LD_PRELOAD=libm.so.6"),
        .stdout_path = "output"};
    g_auto(Run) run = run_command(*state, true, &command);
    assert_int_equal(run.ending.code, 0);
    g_autofree char *output = read_file("output");
    assert_contains(output, "libm.so.6");
}

static void a_region_has_one_name_under_both_compilers(void **state)
{
    g_autofree char *name =
        g_strdup_printf("main (omp region, line %ld)", line_of("sampled_region.c", "omp parallel"));
    const char *const builds[] = {"gcc -O2 -g -fopenmp -o program",
                                  "clang-19 -O2 -g -fopenmp -o program"};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        build(*state, "sampled_region.c", builds[i]);
        OvCommand command = {.argv = OV_WORDS("./program"),
                             .env = OV_WORDS("OMP_PLACES=threads(1)", "OMP_PROC_BIND=true")};
        g_auto(Run) run = run_command(*state, false, &command);
        assert_took(&run, "program", name, 0.6);
        assert_int_equal(row_named(&run, "program", name)->threads, 2);
        assert_int_equal(run.profile->regions->len, 1);
        assert_int_equal(run.profile->topology->shared_cores, 1);
        const OvThreadView *worker = run.profile->topology->threads->pdata[1];
        assert_int_equal(worker->binding, OV_BINDING_BOUND);
    }
}

/* Software events take the path of hardware ones: page faults stand for cache misses. */
static void counters_reach_the_function_that_caused_them(void **state)
{
    if (!has_perf_event()) {
        skip();
    }
    Fixture *fixture = *state;
    build(fixture, "sampled.c", "gcc -O2 -g -o program");
    const OvCounter counters[] = {
        {OV_METRIC_CACHE_MISSES, 1, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1, NAN},
        {OV_METRIC_FLOPS, 1, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_MAX + 100, 1, NAN},
    };
    g_autoptr(OvSampling) sampling = ov_sampling_new(ov_counter_plan_new());
    g_array_append_vals(sampling->plan->counters, counters, G_N_ELEMENTS(counters));
    g_auto(Run) run = {.warnings = g_ptr_array_new_with_free_func(ov_warning_type.free)};
    OvCommand command = {.argv = OV_WORDS("./program", "pages", "heavy")};
    assert_true(ov_sampling_run(sampling, fixture->host, &command, run.warnings, NULL));
    g_autoptr(OvTopology) topology = ov_topology_load(NULL, NULL);
    run.profile = ov_profile_from_sampling(sampling, topology, run.warnings);
    assert_between(row_named(&run, "program", "touch_pages")->cache_misses, 3920, 4080);
    assert_between(row_named(&run, "program", "heavy")->cache_misses, 0, 20);
    assert_true(isnan(row_named(&run, "program", "heavy")->flops));
    assert_contains(run.profile->flops_unavailable, "no such hardware counters");
}

static void needs_no_privileges(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = test_program("sampled.c");
    g_autofree char *source = read_file(path);
    uid_t user = getuid();
    if (user == 0) {
        assert_int_equal(setresuid(NOBODY, NOBODY, 0), 0);
    }
    void *fixture = NULL;
    assert_int_equal(fixture_set_up(&fixture), 0);
    write_file("sampled.c", source);
    g_free(run_tool(fixture, OV_WORDS("gcc", "-O2", "sampled.c", "-pthread", "-ldl")));
    g_auto(Run) run = run_words(fixture, false, OV_WORDS("./a.out", "heavy"));
    const char *method = has_perf_event() ? "perf_event" : "timer";
    fixture_tear_down(&fixture);
    assert_int_equal(setresuid(user, user, user), 0);
    prctl(PR_SET_DUMPABLE, 1);
    assert_string_equal(run.profile->method, method);
    assert_took(&run, "a.out", "heavy", 0.15);
}

/* As a container does it. The filter stays on this process, so this test comes last. */
static void falls_back_where_perf_event_is_denied(void **state)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {G_N_ELEMENTS(filter), filter};
    assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    assert_int_equal(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
    g_autoptr(OvProfilerLacks) lacks = ov_profiler_lacks();
    assert_contains(lacks->perf_event, "perf_event_paranoid");
    build(*state, "sampled.c", "gcc -O2 -g -o program");
    g_auto(Run) run = run_words(*state, false, OV_WORDS("./program", "heavy"));
    assert_true(ov_warned(run.warnings, "timer_sampling"));
    assert_contains(run.profile->counters_unavailable, "denied");
    assert_took(&run, "program", "heavy", 0.15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(finds_functions_loops_and_threads),
        fixture_test(follows_fork_dlopen_and_exec_up_to_a_crash),
        fixture_test(shows_kernel_and_blocked_time),
        fixture_test(a_timeout_leaves_a_profile),
        fixture_test(says_what_a_file_hides),
        fixture_test(only_the_timer_misses_a_static_program),
        fixture_test(the_timer_keeps_errno_and_the_users_preload),
        fixture_test(a_region_has_one_name_under_both_compilers),
        fixture_test(counters_reach_the_function_that_caused_them),
        cmocka_unit_test(needs_no_privileges),
        fixture_test(falls_back_where_perf_event_is_denied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
