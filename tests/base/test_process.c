#include "base/process.h"
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static OvExit run_shell(Fixture *fixture, char *script, double timeout_s)
{
    OvExit ending = {0};
    g_autoptr(GError) error = NULL;
    OvCommand command = {.argv = OV_WORDS("sh", "-c", script), .timeout_s = timeout_s};
    ov_process_run(fixture->host, &command, &ending, &error);
    assert_no_error(error);
    return ending;
}

static void assert_gone(const char *pid_file)
{
    g_autofree char *pid = read_file(pid_file);
    assert_true(atoi(pid) > 0);
    assert_int_equal(kill(atoi(pid), 0), -1);
}

static void tells_exit_from_crash_from_timeout(void **state)
{
    assert_int_equal(run_shell(*state, "exit 3", 0).code, 3);
    OvExit crash = run_shell(*state, "kill -SEGV $$", 0);
    assert_int_equal(crash.signal, SIGSEGV);
    assert_int_equal(crash.code, -1);
    assert_true(run_shell(*state, "sleep 600", 0.05).timed_out);
}

static void ends_a_child_that_detached(void **state)
{
    run_shell(*state,
              "setsid sh -c 'echo $$ > p; mv p pid; exec sleep 600' &"
              "while [ ! -e pid ]; do sleep 0.01; done",
              0);
    assert_gone("pid");
}

static void stops_a_flood_on_either_stream(void **state)
{
    Fixture *fixture = *state;
    char *const floods[] = {"while echo more and more; do :; done",
                            "while echo more >&2; do :; done",
                            "while echo more; do :; done > ranks/0"};
    write_file("ranks/0", "");
    for (size_t i = 0; i < G_N_ELEMENTS(floods); i++) {
        OvExit ending = {0};
        OvCommand command = {.argv = OV_WORDS("sh", "-c", floods[i]),
                             .stdout_path = "out",
                             .stderr_path = "err",
                             .most_output_bytes = 100000,
                             .more_output = "ranks",
                             .timeout_s = 20};
        assert_true(ov_process_run(fixture->host, &command, &ending, NULL));
        assert_int_equal(ending.limit, OV_LIMIT_OUTPUT);
        assert_int_equal(ending.code, -1);
        g_autofree char *kept = run_tool(fixture, OV_WORDS("cat", "out", "err"));
        assert_between(strlen(kept), 0, 64 << 10);
    }
}

static void a_program_is_the_first_to_go_when_memory_ends(void **state)
{
    g_autofree char *score = run_tool(*state, OV_WORDS("cat", "/proc/self/oom_score_adj"));
    assert_string_equal(score, "1000\n");
}

static void a_stop_signal_ends_the_program(void **state)
{
    Fixture *fixture = *state;
    g_autofree char *script = g_strdup_printf("echo $$ > pid; kill %d; exec sleep 600", getpid());
    OvExit ending;
    g_autoptr(GError) error = NULL;
    OvCommand command = {.argv = OV_WORDS("sh", "-c", script)};
    assert_false(ov_process_run(fixture->host, &command, &ending, &error));
    assert_true(g_error_matches(error, OV_ERROR, OV_ERROR_INTERRUPTED));
    assert_int_equal(ov_host_stop_signal(fixture->host), SIGTERM);
    assert_gone("pid");
}

static void *stop_just_after_the_program(void *unused)
{
    while (!g_file_test("ended", G_FILE_TEST_EXISTS)) {
        g_usleep(1000);
    }
    g_usleep(30000);
    kill(getpid(), SIGTERM);
    return NULL;
}

static void a_script_whose_child_is_stopped_just_before_us_has_not_crashed(void **state)
{
    Fixture *fixture = *state;
    GThread *scheduler = g_thread_new(NULL, stop_just_after_the_program, NULL);
    OvExit ending;
    g_autoptr(GError) error = NULL;
    OvCommand command = {.argv = OV_WORDS("sh", "-c", "sh -c ': >ended; kill $$'; exit")};
    ov_process_run(fixture->host, &command, &ending, &error);
    g_thread_join(scheduler);
    assert_true(g_error_matches(error, OV_ERROR, OV_ERROR_INTERRUPTED));
}

static void passes_directory_environment_and_input(void **state)
{
    Fixture *fixture = *state;
    write_file("inner/marker", "");
    write_file("input", "typed");
    OvCommand command = {.argv = OV_WORDS("sh", "-c", "ls; echo $A ${HOME-unset} >&2; cat"),
                         .env = OV_WORDS("A=b=c", "HOME"),
                         .directory = "inner",
                         .stdin_path = "input"};
    OvExit ending;
    g_autofree char *output = ov_process_capture(fixture->host, &command, &ending, NULL);
    assert_string_equal(output, "marker\nb=c unset\ntyped");
}

static void passes_no_other_descriptor(void **state)
{
    int inherited = fcntl(STDERR_FILENO, F_DUPFD, 20);
    assert_true(inherited >= 20);
    g_autofree char *open_ones = run_tool(*state, OV_WORDS("sh", "-c", "ls /proc/$$/fd; true"));
    close(inherited);
    assert_string_equal(open_ones, "0\n1\n2\n");
}

static void names_a_program_that_cannot_start(void **state)
{
    Fixture *fixture = *state;
    OvExit ending;
    g_autoptr(GError) error = NULL;
    OvCommand command = {.argv = OV_WORDS("no-such-tool")};
    assert_false(ov_process_run(fixture->host, &command, &ending, &error));
    assert_string_equal(error->message, "cannot start no-such-tool: No such file or directory");
}

static void peak_memory_is_the_programs_own(void **state)
{
    g_autofree char *ballast = g_strnfill(64 << 20, 'x');
    assert_between(run_shell(*state, "true", 0).peak_kib, 1, 32 << 10);
    assert_int_equal(ballast[0], 'x');
}

static void quoted_words_survive_a_shell(void **state)
{
    static const char alphabet[] = "ab '\"\\$`*?~#;&|<>(){}!=-\n\t\xe9";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(GStrv) words = NULL;
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 300; i++) {
        char word[7] = "";
        for (int k = g_rand_int_range(random, 0, sizeof word) - 1; k >= 0; k--) {
            word[k] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        }
        ov_words_add(&words, word);
        g_string_append_printf(expected, "[%s]", word);
    }
    g_autofree char *quoted = ov_words_quote(words);
    g_autofree char *script = g_strconcat("printf '[%s]' ", quoted, NULL);
    g_autofree char *output = run_tool(*state, OV_WORDS("sh", "-c", script));
    assert_string_equal(output, expected->str);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(tells_exit_from_crash_from_timeout),
        fixture_test(ends_a_child_that_detached),
        fixture_test(stops_a_flood_on_either_stream),
        fixture_test(a_program_is_the_first_to_go_when_memory_ends),
        fixture_test(a_stop_signal_ends_the_program),
        fixture_test(a_script_whose_child_is_stopped_just_before_us_has_not_crashed),
        fixture_test(passes_directory_environment_and_input),
        fixture_test(passes_no_other_descriptor),
        fixture_test(names_a_program_that_cannot_start),
        fixture_test(peak_memory_is_the_programs_own),
        fixture_test(quoted_words_survive_a_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
