/* Studies through a real Slurm. The program starts itself again inside cluster.sh. */
#include "support/cli.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define TWO_SETS "--flag-set", "-O1", "--flag-set", "-O2 -ffast-math"

enum {
    NO_CLUSTER = 77,
};

/* Its name holds what a shell, or sbatch's file name patterns, would act on. */
static char *mailboxes(const Fixture *fixture)
{
    return g_strconcat(fixture->directory, ".jobs %j \\'$x", NULL);
}

static Result submit(Fixture *fixture, char *const *env, char *const *arguments)
{
    g_autofree char *directory = mailboxes(fixture);
    g_auto(GStrv) changes = NULL;
    ov_words_addf(&changes, "OVADVISE_SLURM_DIR=%s", directory);
    ov_words_addf(&changes, "PATH=%s.bin:%s", fixture->directory, g_getenv("PATH"));
    ov_words_extend(&changes, env);
    Result result = run_ovadvise(fixture, changes, arguments);
    g_autoptr(GDir) left = g_dir_open(directory, 0, NULL);
    assert_null(left ? g_dir_read_name(left) : NULL);
    return result;
}
#define SUBMIT(fixture, ...) submit(fixture, NULL, OV_WORDS(__VA_ARGS__))

/* A script ahead on the PATH, in which $real is the tool that it hides. */
static void wrap_tool(const Fixture *fixture, const char *name, const char *body)
{
    g_autofree char *path = g_strdup_printf("%s.bin/%s", fixture->directory, name);
    g_autofree char *real = g_find_program_in_path(name);
    g_autofree char *script =
        g_strdup_printf("real=%s here=%s\n%s", real ? real : "", fixture->directory, body);
    write_script(path, script);
}

/* $submitter is ovadvise, whose launcher started sbatch. */
static void after_sbatch(const Fixture *fixture, const char *action)
{
    g_autofree char *body = g_strdup_printf("submitter=$(cut -d' ' -f4 /proc/$PPID/stat)\n"
                                            "job=$($real \"$@\")\n%s\necho $job",
                                            action);
    wrap_tool(fixture, "sbatch", body);
}

static char *note_named(const Fixture *fixture, const char *name)
{
    g_autofree char *path = g_strconcat(fixture->directory, ".", name, NULL);
    return read_file(path);
}

static void an_advice_from_a_job_is_the_users_own(void **state)
{
    copy_program("planted_imbalance.c", "main.c");
    write_file("ovadvise.ini", "sources = main.c\nslurm = -p spare\ncompiler = gcc\nthreads = 2\n"
                               "budget = 35s\nformat = json\n");
    wrap_tool(*state, "gcc", "uname -n >>$here.hosts\nexec $real \"$@\"");
    g_auto(Result) result = SUBMIT(*state, "advise");
    assert_int_equal(result.code, 0);
    assert_contains(result.err, "runs on spare");
    assert_contains(text_at(result.json, "machine.host"), "spare");
    assert_string_equal(text_at(result.json, "jobs.0.state"), "completed");
    assert_string_equal(text_at(result.json, "recommendation.verdict"), "faster");
    assert_true(json_is_null(at(result.json, "origin")));
    g_autofree char *hosts = note_named(*state, "hosts");
    assert_contains(hosts, "spare");
    assert_lacks(hosts, "login");
    g_autofree char *tree = run_tool(*state, OV_WORDS("ls", "-A"));
    assert_string_equal(tree, "main.c\novadvise.ini\n");

    g_auto(Result) again = ovadvise(*state, "report", "--format", "json");
    assert_string_equal(again.out, result.out);
    g_autofree char *database = database_path(*state);
    g_autofree char *runs = query(database, "SELECT count(*) FROM run");
    assert_true(g_ascii_strtod(runs, NULL) == number_at(result.json, "runs"));
    g_auto(Result) history = ovadvise(*state, "history", "--machine", "spare");
    assert_contains(history.out, "main.c");
    g_auto(Result) applied = ovadvise(*state, "apply");
    assert_int_equal(applied.code, 0);
    g_autofree char *patched = read_file("main.c");
    assert_lacks(patched, "schedule(static)");
}

static void the_users_words_stay_text(void **state)
{
    wrap_tool(*state, "app", "printf '[%s]' \"$@\" \"$OVADVISE_JOB\" >$here.words");
    write_file("a 'b' %x/input", "");
    assert_int_equal(chdir("a 'b' %x"), 0);
    g_auto(
        Result) result = SUBMIT(*state, "profile", "--run", "app", "--slurm=--comment 'two words'", "--",
                           ":", "", "it's \"$HOME\" `id` %j \\", "a\r\n#SBATCH --hold\n\xe9");
    assert_int_equal(result.code, 0);
    g_autofree char *seen = note_named(*state, "words");
    assert_string_equal(seen, "[:][][it's \"$HOME\" `id` %j \\][a\r\n#SBATCH --hold\n\xe9][]");
}

static void a_study_that_cannot_be_stored_can_be_imported(void **state)
{
    g_auto(Result) result =
        run_ovadvise(*state, OV_WORDS("OVADVISE_SLURM_DIR=kept"),
                     OV_WORDS("profile", "--run", "true", "--slurm", "--db", "/dev/null/none"));
    assert_contains(result.err, " stay in ");
    const char *start = strstr(result.err, " stay in ") + strlen(" stay in ");
    g_autofree char *file = g_strdup_printf("%.*s/0.json", (int)strcspn(start, " "), start);
    g_auto(Result) imported = ovadvise(*state, "import", file);
    assert_int_equal(imported.code, 0);
}

static void srun_starts_the_ranks_inside_the_job(void **state)
{
    write_script("app", "echo $SLURM_PROCID");
    g_auto(Result) result = SUBMIT(*state, "profile", "--run", "./app", "--launcher",
                           "srun --overcommit -n 2", "--slurm", "--format", "json");
    assert_int_equal(result.code, 0);
    assert_string_equal(text_at(result.json, "baseline.profile.ranks.1.host"), "node1");
}

static void each_job_of_a_projects_comparison_has_its_own_baseline(void **state)
{
    write_file(
        "main.c",
        "#include <stdio.h>\n#ifdef N\nint n = N;\n#endif\nint main(void) { puts(\"sum 7\"); }\n");
    write_file("Makefile", "app: main.c\n\tgcc main.c -o app\n");
    g_auto(
        Result) result = SUBMIT(*state, "compare", "--build", "make", "--run", "./app", BRIEFLY,
                           "--flag-set", "-DN=0", "--flag-set", "-DN=1", "--flag-set", "-DN=2",
                           "--budget", "2s", "--slurm=-p twins --array 1-5");
    assert_int_equal(result.code, 0);
    assert_int_equal(json_array_size(at(result.json, "jobs")), 2);
    assert_int_equal(json_array_size(at(result.json, "trials")), 4);
    assert_true(number_at(result.json, "jobs.1.first_trial") == 2);
    assert_contains(text_at(result.json, "trials.2.label"), "-DN=0");
    assert_contains(text_at(result.json, "trials.3.label"), "-DN=2");
    assert_false(g_file_test("app", G_FILE_TEST_EXISTS));
    g_autofree char *database = database_path(*state);
    g_autofree char *rounds_across_jobs =
        query(database, "SELECT count(*) FROM run a JOIN run b USING (round) WHERE a.trial / 2 != "
                        "b.trial / 2");
    assert_string_equal(rounds_across_jobs, "0");
    g_auto(Result) text = ovadvise(*state, "report");
    assert_contains(text.out, "seconds from different jobs cannot be compared");
}

static void unlike_nodes_give_separate_studies(void **state)
{
    if (g_get_num_processors() < 2) {
        skip();
    }
    copy_program("planted_gain.c", "main.c");
    /* Each job holds its node until the other has one too. */
    wrap_tool(*state, "gcc",
              "touch $here.$(uname -n)\nuntil [ -e $here.node1 ] && [ -e $here.small ]; do sleep "
              "0.1; done\nexec $real \"$@\"");
    g_auto(
        Result) result = SUBMIT(*state, "compare", "main.c", "-DQUICK", BRIEFLY, TWO_SETS, "--flag-set",
                           "-Os", "--budget", "2s", "--slurm=-p mixed -a0-1");
    assert_int_equal(result.code, 0);
    assert_int_equal(json_array_size(at(result.json, "trials")), 2);
    assert_contains(warning_of(&result, "unlike_nodes"), "what ran there is study 1");
    g_auto(Result) other = ovadvise(*state, "report", "1", "--format", "json");
    assert_true(number_at(other.json, "machine.cores") != number_at(result.json, "machine.cores"));
    assert_string_equal(text_at(other.json, "trials.1.label"), "gcc -Os");
}

static void a_bench_keeps_the_jobs_that_finish_and_lends_its_roofs(void **state)
{
    after_sbatch(*state, "scancel ${job}_2; scontrol release $job");
    g_auto(
        Result) bench = SUBMIT(*state, "bench", "triad-memory", "fma-double", "barrier", "--quick",
                          BRIEFLY, "--budget", "6s", "--slurm=--hold -p twins");
    assert_int_equal(bench.code, 1);
    assert_contains(bench.err, "_2 (barrier) was cancelled");
    assert_string_equal(text_at(bench.json, "jobs.2.state"), "cancelled");
    json_t *cell = json_array_get(at(bench.json, "trials"),
                                  (size_t)number_at(bench.json, "jobs.1.first_trial"));
    assert_string_equal(text_at(cell, "kernel.name"), "fma-double");
    assert_true(number_at(cell, "kernel.reference") == number_at(cell, "id"));
    assert_true(number_at(bench.json, "roofs.1.bench") == 1);

    after_sbatch(*state, "");
    copy_program("known_flops.c", "main.c");
    const char *node = g_str_equal(text_at(bench.json, "machine.host"), "node1")
                           ? "--slurm=-p twins -w node2"
                           : "--slurm=-p twins -w node1";
    g_auto(Result) profile = SUBMIT(*state, "profile", "main.c", BRIEFLY, (char *)node);
    assert_true(number_at(profile.json, "study") == 2);
    assert_true(number_at(profile.json, "roofs.0.bench") == 1);
}

static void an_interrupt_cancels_our_jobs_alone_and_keeps_their_trials(void **state)
{
    g_autofree char *bystander = run_tool(
        *state, OV_WORDS("sbatch", "--parsable", "--hold", "-J", "ovadvise", "--wrap", "true"));
    copy_program("planted_gain.c", "main.c");
    after_sbatch(*state, "echo $submitter >$here.pid");
    wrap_tool(*state, "judge",
              "echo >>$here.runs\n[ $(wc -l <$here.runs) != 4 ] || { kill -INT $(cat $here.pid); "
              "sleep 60; }");
    g_auto(
        Result) result = submit(*state, OV_WORDS("SCANCEL_PARTITION=spare", "SQUEUE_USERS=daemon"),
                           OV_WORDS("compare", "main.c", BRIEFLY, TWO_SETS, "--flag-set", "-Os",
                                    "--check", "judge", "--slurm=--array=1-2"));
    assert_int_equal(result.code, 130);
    assert_string_equal(text_at(result.json, "state"), "interrupted");
    assert_true(number_at(result.json, "study") == 1 && number_at(result.json, "runs") >= 3);
    assert_string_equal(text_at(result.json, "jobs.0.state"), "cancelled");
    assert_string_equal(text_at(result.json, "jobs.1.state"), "cancelled");

    /* The signal comes before sbatch has told the id. */
    after_sbatch(*state, "kill -INT $submitter; sleep 0.2");
    g_auto(Result) early = SUBMIT(*state, "main.c", "--slurm=--hold");
    assert_int_equal(early.code, 130);
    g_autofree char *waiting =
        run_tool(*state, OV_WORDS("squeue", "-hp", "main", "-t", "PD", "-o", "%i"));
    assert_string_equal(waiting, bystander);
}

static void a_job_that_others_cancel_shows_no_crash(void **state)
{
    wrap_tool(
        *state, "app",
        "echo >>$here.runs\n[ $(wc -l <$here.runs) != 3 ] || { scancel $SLURM_JOB_ID; sleep 60; }");
    g_auto(Result) result =
        SUBMIT(*state, "scale", "--run", "app", "--threads", "1,2", "--format", "json", "--slurm");
    assert_int_equal(result.code, 1);
    assert_string_equal(text_at(result.json, "jobs.0.state"), "cancelled");
    assert_true(number_at(result.json, "runs") == 2);
    assert_null(item_with(result.json, "trials", "status", "crashed"));
}

static void a_waiting_job_tells_its_reason(void **state)
{
    copy_program("planted_gain.c", "main.c");
    /* The first look fails, as it does while the controller restarts. The third finds it gone. */
    wrap_tool(*state, "squeue",
              "echo >>$here.looks\ncase $(wc -l <$here.looks) in\n"
              "1) echo 'no answer' >&2; exit 1 ;;\n"
              "2) $real \"$@\"; scancel --name=mine ;;\n*) $real \"$@\" ;;\nesac");
    g_auto(Result) result = SUBMIT(*state, "main.c", "--slurm=--hold -J mine");
    assert_int_equal(result.code, 1);
    assert_contains(result.err, "still waiting, although squeue exited with code 1");
    assert_contains(result.err, "no answer");
    assert_contains(result.err, "waits in the queue: JobHeldUser");
    assert_contains(result.err, "was cancelled");
}

static void a_killed_job_leaves_what_it_had_handed_over(void **state)
{
    copy_program("planted_gain.c", "main.c");
    /* Kills ovadvise, which is the batch script's process, as the kernel does for lack of memory.
     */
    wrap_tool(*state, "judge",
              "if ls \"$OVADVISE_SLURM_DIR\"/*/0.json; then kill -KILL $SLURM_TASK_PID; fi");
    g_auto(
        Result) result = SUBMIT(*state, "scale", "main.c", "--threads", "1,2", "--check", "judge",
                           "--format", "json", "--slurm");
    assert_int_equal(result.code, 1);
    assert_contains(text_at(result.json, "error"), "failed on node1: it was killed");
    assert_string_equal(text_at(result.json, "state"), "failed");
    assert_true(number_at(result.json, "study") == 1);
}

static void faults_come_with_their_own_words(void **state)
{
    write_file("main.c", "int main(void) { return undeclared; }\n");
    g_auto(Result) refused = SUBMIT(*state, "main.c", "--slurm=-p nowhere");
    assert_int_equal(refused.code, 1);
    assert_contains(refused.err, "invalid partition specified: nowhere");
    g_auto(Result) broken = SUBMIT(*state, "profile", "main.c", BRIEFLY, "--slurm");
    assert_int_equal(broken.code, 1);
    assert_contains(broken.err, "undeclared");
    g_auto(Result) misused = SUBMIT(*state, "compare", "main.c", BRIEFLY, "--slurm=-p twins");
    assert_int_equal(misused.code, 2);
    assert_contains(misused.err, "there is nothing to compare");

    /* To the job, a directory on the login node's own disk is simply not there. */
    after_sbatch(*state, "rm -r \"$OVADVISE_SLURM_DIR\"; scontrol release $job");
    g_auto(Result) unseen = SUBMIT(*state, "main.c", "--slurm=--hold");
    assert_contains(unseen.err, "Set OVADVISE_SLURM_DIR to a directory that the nodes share");
}

static void another_architecture_needs_its_own_binary(void **state)
{
    write_script("app", "true");
    wrap_tool(*state, "uname", "if [ $1 = -m ]; then echo riscv64; else $real \"$@\"; fi");
    wrap_tool(*state, "ovadvise", "echo ovadvise 0.0.0");
    g_auto(Result) none = submit(*state, OV_WORDS("OVADVISE_SLURM_BINARY=/no/such"),
                         OV_WORDS("profile", "--run", "./app", "--slurm"));
    assert_int_equal(none.code, 1);
    assert_contains(none.err, "runs on node1, which is riscv64");
    assert_contains(none.err, "/no/such: not found");
    assert_contains(none.err, "ovadvise: ovadvise 0.0.0");

    wrap_tool(*state, "ovadvise-riscv64", "exec " OV_BINARY " \"$@\"");
    g_auto(Result) found = SUBMIT(*state, "profile", "--run", "./app", "--slurm=-p twins");
    assert_int_equal(found.code, 0);
}

/* Slurm checks limits twice a minute, so the signal comes within 30 s. */
static void a_job_near_its_time_limit_keeps_its_trials(void **state)
{
    write_file("main.c", "#include <unistd.h>\nint n = N;\nint main(void) { sleep(1); }\n");
    g_auto(
        Result) result = SUBMIT(*state, "compare", "main.c", BRIEFLY, "--flag-set", "-DN=1",
                           "--flag-set", "-DN=2", "--flag-set", "-DN=3", "--flag-set", "-DN=4",
                           "--budget", "10m", "--slurm=-p spare --time=1");
    assert_int_equal(result.code, 1);
    assert_contains(result.err, "reached its time limit");
    assert_string_equal(text_at(result.json, "jobs.0.state"), "timed_out");
    assert_true(number_at(result.json, "study") == 1);
    assert_true(number_at(result.json, "baseline.seconds") > 0);
}

static void skipped(void **state G_GNUC_UNUSED)
{
    skip();
}

/* The first ones mostly sleep, so each runs beside the rest, on a spare node. */
static int run_side_by_side(const struct CMUnitTest *tests, size_t count)
{
    const size_t long_ones = 2;
    for (size_t i = 0; i < long_ones; i++) {
        if (fork() == 0) {
            return _cmocka_run_group_tests(tests[i].name, tests + i, 1, NULL, NULL);
        }
    }
    int failures =
        _cmocka_run_group_tests("rest", tests + long_ones, count - long_ones, NULL, NULL);
    for (int status = 0; wait(&status) > 0;) {
        failures += status != 0;
    }
    return failures;
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[] = {
        fixture_test(a_job_near_its_time_limit_keeps_its_trials),
        fixture_test(an_advice_from_a_job_is_the_users_own),
        fixture_test(the_users_words_stay_text),
        fixture_test(a_study_that_cannot_be_stored_can_be_imported),
        fixture_test(srun_starts_the_ranks_inside_the_job),
        fixture_test(each_job_of_a_projects_comparison_has_its_own_baseline),
        fixture_test(unlike_nodes_give_separate_studies),
        fixture_test(a_bench_keeps_the_jobs_that_finish_and_lends_its_roofs),
        fixture_test(an_interrupt_cancels_our_jobs_alone_and_keeps_their_trials),
        fixture_test(a_job_that_others_cancel_shows_no_crash),
        fixture_test(a_waiting_job_tells_its_reason),
        fixture_test(a_killed_job_leaves_what_it_had_handed_over),
        fixture_test(faults_come_with_their_own_words),
        fixture_test(another_architecture_needs_its_own_binary),
    };
    if (argc > 1) {
        return run_side_by_side(tests, G_N_ELEMENTS(tests));
    }
    int status = -1;
    g_spawn_sync(NULL, OV_WORDS(OV_SOURCE_DIR "/tests/slurm/cluster.sh", argv[0], "inside"), NULL,
                 0, NULL, NULL, NULL, NULL, &status, NULL);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != NO_CLUSTER) {
        return status != 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        tests[i].test_func = skipped;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
