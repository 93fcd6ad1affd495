/* The profile-guided build that we time is the one that the offered command makes. */
#include "binary/code_hash.h"
#include "engine/pgo.h"
#include "support/support.h"

static void ignore_progress(void *context, const char *activity, double elapsed_s, double budget_s)
{
}

static void fail_on_warning(void *context, const OvWarning *warning)
{
    fail_msg("%s", warning->message);
}

static void assert_pgo_works(Fixture *fixture, char *compiler, bool as_project)
{
    copy_program("trap_own_threads.c", "main.c");
    g_autoptr(OvWorkload) workload = ov_workload_new();
    workload->directory = g_strdup(fixture->directory);
    if (as_project) {
        write_file("Makefile",
                   "FLAGS = -O1 -fopenmp\n"
                   "main: main.c; @mkdir -p o && cd o && $(CC) $(FLAGS) -c ../main.c && "
                   "$(CC) $(FLAGS) main.o -lm -o ../main\n");
        workload->build = g_strdup("make");
        workload->run = g_strdup("./main");
    } else {
        ov_words_add(&workload->sources, "main.c");
    }
    ov_words_add(&workload->arguments, "{threads}");
    workload->expect_exit = 1;
    g_autoptr(GPtrArray) no_sets = g_ptr_array_new();
    g_autoptr(GArray) no_threads = g_array_new(FALSE, FALSE, sizeof(long));
    OvRequest request = {
        "advise",
        workload,
        OV_WORDS(compiler),
        NULL,
        no_sets,
        no_threads,
        .budget_s = 300,
        .database = "../pgo.sqlite",
        .listener = {.on_progress = ignore_progress, .on_warning = fail_on_warning}};
    g_autoptr(OvWorkspace) workspace = ov_workspace_new(fixture->host, &request, NULL);
    ov_contest_enter(workspace->contest, ov_workspace_baseline(workspace));
    assert_true(ov_workspace_begin(workspace, NULL));
    workspace->builder.cache = NULL;

    OvChoice choice = {workspace->space.compilers->pdata[0], workspace->space.plain_flags, 0, 1};
    OvContender *plain = ov_contest_enter(workspace->contest, choice);
    choice.tweaks = ov_catalog_set(workspace->catalog, "pgo");
    OvContender *guided = ov_contest_enter(workspace->contest, choice);
    g_autoptr(GPtrArray) both = g_ptr_array_new();
    g_ptr_array_add(both, plain);
    g_ptr_array_add(both, guided);
    assert_true(ov_contest_build(workspace->contest, both, 300, NULL));
    assert_true(guided->pgo);
    assert_string_equal(guided->trial->detail ? guided->trial->detail : "", "");
    assert_string_not_equal(guided->code_hash, plain->code_hash);

    g_autofree char *command = ov_pgo_command(workspace, guided);
    g_autofree char *messages = run_tool(fixture, OV_WORDS("sh", "-c", command));
    assert_string_equal(messages, "");
    assert_lacks(command, "wrap");
    g_autofree char *pasted = ov_code_hash("main", NULL);
    assert_string_equal(pasted, guided->code_hash);
}

static void under_gcc(void **state)
{
    assert_pgo_works(*state, "gcc", false);
}

static void under_clang(void **state)
{
    assert_pgo_works(*state, "clang", false);
}

static void in_a_project_under_gcc(void **state)
{
    assert_pgo_works(*state, "gcc", true);
}

static void in_a_project_under_clang(void **state)
{
    assert_pgo_works(*state, "clang", true);
}

int main(void)
{
    g_unsetenv("OMP_NUM_THREADS");
    const struct CMUnitTest tests[] = {fixture_test(under_gcc), fixture_test(under_clang),
                                       fixture_test(in_a_project_under_gcc),
                                       fixture_test(in_a_project_under_clang)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
