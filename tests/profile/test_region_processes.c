/* Programs that make recording hard: many threads, forks, crashes, plug-ins and static links. */
/* CI: both, since optimization changes how the preload is entered and left. */
#include "probe/openmp/format.h"
#include "profile/regions/journal.h"
#include "support/region_run.h"

#include <signal.h>
#include <string.h>

static const char LIVES[] = "regions_lives.c";

static RegionRun *run_lives(Fixture *fixture, char *mode, char *count)
{
    return run_with_recorder(fixture, (OvCommand){.argv = OV_WORDS("./program", mode, count)});
}

static const OvRegion *assert_plain_region(const RegionRun *run, long calls, long processes)
{
    const OvRegion *region = region_tagged(run, LIVES, "plain");
    assert_int_equal(region->calls, calls);
    assert_int_equal(region->processes, processes);
    assert_int_equal(run->summary->processes, processes);
    assert_int_equal(barrier_tagged(region, "barrier", OV_BARRIER_EXPLICIT)->calls, calls);
    return region;
}

static void check_teams(Fixture *fixture)
{
    g_autoptr(RegionRun) sizes = run_lives(fixture, "sizes", NULL);
    const OvRegion *region = assert_plain_region(sizes, 6, 1);
    assert_int_equal(region->threads, 200);
    assert_int_equal(region->per_thread->len, 200);
    assert_between(((OvThreadTime *)region->per_thread->pdata[199])->work_seconds, 0.004,
                   region->seconds);
    assert_between(region->work_seconds, 412 * 0.002, 200 * region->seconds);

    g_autoptr(RegionRun) threads = run_lives(fixture, "threads", NULL);
    assert_false(assert_plain_region(threads, 60, 1)->is_nested);
    /* Regions that overlap must not be counted twice against the run. */
    const OvOpenmpSummary *summary = threads->summary;
    assert_between(summary->seconds - summary->serial_seconds, 0.04, threads->ending.wall_s);
    assert_between(summary->barrier_share, 0, 1);
    assert_between(summary->speedup_perfect_openmp, 1, summary->speedup_perfect_balance);

    g_autoptr(RegionRun) nest = run_lives(fixture, "nest", "4");
    const OvRegion *inner = assert_plain_region(nest, 8, 1);
    const OvRegion *outer = region_tagged(nest, LIVES, "outer");
    assert_true(inner->is_nested && !inner->has_nested && outer->has_nested && !outer->is_nested);
    assert_int_equal(outer->barriers->len, 1);
    assert_int_equal(inner->threads, 3);
    assert_between(inner->seconds, 0, outer->work_seconds);
    assert_float_equal(nest->summary->seconds - nest->summary->serial_seconds, outer->seconds,
                       1e-5);
}

static void check_processes(Fixture *fixture)
{
    g_autoptr(RegionRun) forked = run_lives(fixture, "fork", NULL);
    assert_plain_region(forked, 21, 2);
    assert_int_equal(forked->warnings->len, 0);

    g_autoptr(RegionRun) replaced = run_lives(fixture, "exec", NULL);
    assert_plain_region(replaced, 15, 2);
    assert_true(ov_warned(replaced->warnings, "regions_unfinished"));

    OvCommand ranks = {
        .argv = OV_WORDS("sh", "-c", "for n in 1 2 3; do ./program repeat $n & done; wait")};
    g_autoptr(RegionRun) several = run_with_recorder(fixture, ranks);
    assert_plain_region(several, 6, 3);

    for (char **signal = OV_WORDS(G_STRINGIFY(SIGSEGV), G_STRINGIFY(SIGKILL)); *signal; signal++) {
        g_autoptr(RegionRun) died = run_lives(fixture, "die", *signal);
        assert_int_not_equal(died->ending.signal, 0);
        assert_plain_region(died, 10, 1);
        const OvRegion *fatal = region_tagged(died, LIVES, "fatal");
        assert_int_equal(fatal->calls, 1);
        assert_int_equal(fatal->barriers->len, 1);
        assert_true(barrier_tagged(fatal, "passed", OV_BARRIER_EXPLICIT)->work_seconds >= 0.002);
        assert_true(ov_warned(died->warnings, "regions_unfinished"));
    }
}

static unsigned journal_sites(const RegionRun *run)
{
    unsigned sites = 0;
    g_autoptr(GDir) directory = g_dir_open(run->journals, 0, NULL);
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(run->journals, name, NULL);
        g_autoptr(OvJournal) journal = ov_journal_read(path, UINT64_MAX);
        sites += journal ? journal->sites->len : 0;
    }
    return sites;
}

static void check_memory(Fixture *fixture)
{
    g_autoptr(RegionRun) often = run_lives(fixture, "repeat", "2000");
    assert_plain_region(often, 2000, 1);
    assert_int_equal(journal_sites(often), 2);
    /* Six threads open the region, but no more than three live at once. */
    g_autoptr(RegionRun) threads =
        run_lives(fixture, "threads", NULL);
    assert_in_range(journal_sites(threads), 2, 3 * 2);
}

static void check_all(Fixture *fixture, char *compiler)
{
    build_with_openmp(fixture, compiler, LIVES, NULL);
    check_teams(fixture);
    check_processes(fixture);
    check_memory(fixture);
}

static void follows_libgomp(void **state)
{
    check_all(*state, "gcc");
}

static void follows_libomp(void **state)
{
    check_all(*state, "clang-19");
    /* libomp's helper threads are in a region of its own until the program ends. */
    g_autoptr(RegionRun) run =
        run_lives(*state, "offload", NULL);
    assert_int_equal(run->regions->len, 1);
    assert_true(run->summary->serial_seconds >= 0.05);
}

static void counts_once_when_gcc_code_runs_on_libomp(void **state)
{
    build_with_openmp(*state, "gcc", LIVES, NULL);
    OvCommand command = {.argv = OV_WORDS("./program", "nest", "4"),
                         .env = OV_WORDS("LD_PRELOAD=libomp.so.5")};
    g_autoptr(RegionRun) run = run_with_recorder(*state, command);
    assert_string_equal(run->summary->runtime, "libomp");
    assert_int_equal(run->regions->len, 2);
    assert_plain_region(run, 8, 1);
}

static void gives_each_plugin_its_own_runtime(void **state)
{
    const char *source = "regions_plugin.c";
    build_with_openmp(*state, "gcc", source, OV_WORDS("-shared", "-fPIC", "-o", "gcc.so"));
    build_with_openmp(*state, "clang-19", source, OV_WORDS("-shared", "-fPIC", "-o", "clang.so"));
    build_with_openmp(*state, "gcc", "regions_loader.c", OV_WORDS("-fno-openmp"));
    OvCommand command = {.argv = OV_WORDS("./program", "./clang.so", "./gcc.so")};
    g_autoptr(RegionRun) run = run_with_recorder(*state, command);
    assert_string_equal(run->output, "3\n3\n");
    assert_string_equal(run->summary->runtime, "libomp, libgomp");
    assert_int_equal(region_tagged(run, source, "plugin")->calls, 4);
}

static void assert_nothing_but(Fixture *fixture, char *const *argv, const char *code,
                               const char *text)
{
    g_autoptr(RegionRun) run = run_with_recorder(fixture, (OvCommand){.argv = argv});
    assert_int_equal(run->ending.code, 0);
    assert_null(run->summary);
    assert_int_equal(run->regions->len, 0);
    assert_int_equal(run->warnings->len, 1);
    const OvWarning *warning = run->warnings->pdata[0];
    assert_string_equal(warning->code, code);
    assert_contains(warning->message, text);
}

static void says_why_it_saw_nothing(void **state)
{
    char **direct = OV_WORDS("./program", "repeat", "2");
    char **through_shell = OV_WORDS("sh", "-c", "./program repeat 2");
    assert_nothing_but(*state, OV_WORDS("true"), "regions_none", "-fopenmp");
    build_with_openmp(*state, "gcc", LIVES, OV_WORDS("-static"));
    assert_nothing_but(*state, direct, "regions_static", "without -static");
    assert_nothing_but(*state, through_shell, "regions_none", "link it dynamically");
    build_with_openmp(*state, "gcc", LIVES, OV_WORDS("-s", "-Wl,--as-needed", "-l:libgomp.a"));
    assert_nothing_but(*state, through_shell, "regions_static", "libgomp.a");
    build_with_openmp(*state, "clang-19", LIVES, NULL);
    assert_nothing_but(*state, OV_WORDS("env", "OMP_TOOL=disabled", "./program", "repeat", "2"),
                       "regions_no_events", "OMPT");
}

static void times_a_stripped_program_without_lines(void **state)
{
    build_with_openmp(*state, "gcc", LIVES, OV_WORDS("-s"));
    g_autoptr(RegionRun) run = run_lives(*state, "nest", "2");
    assert_true(ov_warned(run->warnings, "regions_no_lines"));
    assert_int_equal(run->regions->len, 2);
    const OvRegion *region = run->regions->pdata[0];
    assert_null(region->file);
    assert_int_equal(region->line, OV_UNKNOWN);
    assert_string_equal(region->module, "program");
}

static void runs_a_program_built_with_address_sanitizer(void **state)
{
    build_with_openmp(*state, "gcc", LIVES, OV_WORDS("-fsanitize=address"));
    g_autoptr(RegionRun) run = run_lives(*state, "repeat", "2");
    assert_string_equal(run->output, "");
    assert_plain_region(run, 2, 1);
}

static void exports_only_what_runtimes_define(void **state)
{
    Fixture *fixture = *state;
    g_autofree char *library = ov_host_helper_path(fixture->host, "libov-openmp.so");
    g_autofree char *symbols = run_tool(fixture, OV_WORDS("nm", "-D", "--defined-only", library));
    assert_true(g_regex_match_simple(
        "\\A(\\w+ T (GOMP_\\w+|ompt_start_tool|__kmpc_fork_call)\\n)+\\z", symbols, 0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(follows_libgomp),
        fixture_test(follows_libomp),
        fixture_test(counts_once_when_gcc_code_runs_on_libomp),
        fixture_test(gives_each_plugin_its_own_runtime),
        fixture_test(says_why_it_saw_nothing),
        fixture_test(times_a_stripped_program_without_lines),
        fixture_test(runs_a_program_built_with_address_sanitizer),
        fixture_test(exports_only_what_runtimes_define),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
