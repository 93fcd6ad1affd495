/* Studies through Open MPI's real mpirun. */
#include "support/cli.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define JSON "--format", "json"

static void need_open_mpi(Fixture *fixture)
{
    g_autofree char *launcher = g_find_program_in_path("mpirun");
    g_autofree char *compiler = g_find_program_in_path("mpicc");
    g_autofree char *banner =
        launcher && compiler ? run_tool(fixture, OV_WORDS("mpirun", "--version")) : NULL;
    if (!banner || !strstr(banner, "Open MPI") || g_get_num_processors() < 2) {
        print_message("skipped: this needs Open MPI's mpirun and mpicc, and two CPUs\n");
        g_clear_pointer(&launcher, g_free);
        g_clear_pointer(&compiler, g_free);
        g_clear_pointer(&banner, g_free);
        skip();
    }
}

static void build_planted(Fixture *fixture)
{
    need_open_mpi(fixture);
    copy_program("ranks_planted.c", "app.c");
    g_free(run_tool(fixture, OV_WORDS("mpicc", "-O1", "-g", "-fopenmp", "app.c", "-o", "app")));
}

static void uneven_ranks_are_told_from_uneven_threads(void **state)
{
    need_open_mpi(*state);
    copy_program("ranks_planted.c", "app.c");
    g_auto(
        Result) result = ovadvise(*state, "profile", "app.c", "--launcher", "mpirun -np 2", "--threads",
                             "1", JSON, "--", "50", "600", "0");
    assert_int_equal(result.code, 0);
    assert_string_equal(text_at(result.json, "baseline.variant.compiler"), "mpicc");
    assert_int_equal(number_at(result.json, "baseline.variant.ranks"), 2);
    json_t *profile = at(result.json, "baseline.profile");
    assert_between(number_at(profile, "ranks.1.work_seconds"), 0.65, number_at(profile, "seconds"));
    assert_between(number_at(profile, "ranks.0.mpi_seconds"), 0.45, number_at(profile, "seconds"));
    assert_between(number_at(profile, "ranks.1.load_balance"), 0.99, 1);
    assert_between(number_at(profile, "mpi.load_balance"), 0.5, 0.75);
    assert_string_equal(text_at(profile, "mpi.calls.0.name"), "MPI_Allreduce");
    assert_int_equal(number_at(profile, "mpi.calls.0.calls"), 2);
    assert_between(number_at(profile, "regions.0.ranks.1.seconds"), 0.65,
                   number_at(profile, "seconds"));
    assert_between(number_at(profile, "categories.mpi"), 10, 100); /* rank 0 spins */
    for (size_t i = 0; i < json_array_size(at(profile, "topology.threads")); i++) {
        assert_true(
            json_is_integer(at(json_array_get(at(profile, "topology.threads"), i), "rank")));
    }
    assert_int_equal(
        number_at(item_with(result.json, "findings", "rule", "rank-imbalance"), "line"), 23);
    assert_null(item_with(result.json, "findings", "rule", "barrier-imbalance"));

    g_auto(Result) text = ovadvise(*state, "report");
    assert_contains(text.out, "\nRanks\n");
    assert_contains(text.out, "MPI_Allreduce");
    g_auto(Result) markdown = ovadvise(*state, "report", "--format", "markdown");
    assert_contains(markdown.out, "## Ranks");
    g_auto(Result) csv = ovadvise(*state, "report", "--format", "csv");
    assert_contains(csv.out, ",rank,1,");
}

static void uneven_threads_are_no_fault_of_the_ranks(void **state)
{
    build_planted(*state);
    g_auto(
        Result) result = run_ovadvise(*state, OV_WORDS("OVADVISE_SAMPLER=timer"),
                                 OV_WORDS("profile", "--run", "./app 50 0 600", "--launcher",
                                          "mpirun -np 2 --bind-to core", "--threads", "2", JSON));
    json_t *profile = at(result.json, "baseline.profile");
    assert_between(number_at(profile, "ranks.0.load_balance"), 0.5, 0.65);
    assert_between(number_at(profile, "ranks.1.wait_seconds"), 0.5, number_at(profile, "seconds"));
    assert_between(number_at(profile, "mpi.load_balance"), 0.85, 1);
    assert_true(number_at(profile, "samples") > 0);
    assert_non_null(item_with(result.json, "findings", "rule", "barrier-imbalance"));
    assert_null(item_with(result.json, "findings", "rule", "rank-imbalance"));
    assert_null(item_with(result.json, "findings", "rule", "serial-section"));
    assert_true(number_at(profile, "ranks.0.cpus") > 1 || warning_of(&result, "ranks_confined"));
}

static void the_launcher_is_not_taken_for_the_program(void **state)
{
    build_planted(*state);
    write_script("heavy", "awk 'BEGIN { for (i = 0; i < 1500000; i++) kept[i] = i }'\n"
                          "sleep 1\n"
                          "exec mpirun -np 2 \"$@\"\n");
    g_auto(Result) result =
        ovadvise(*state, "profile", "--run", "./app 0 0 0", "--launcher", "./heavy", JSON);
    json_t *profile = at(result.json, "baseline.profile");
    assert_null(item_with(profile, "functions", "module", "awk"));
    assert_true(number_at(profile, "seconds") + 1 < number_at(result.json, "baseline.seconds"));
    g_autofree char *database = database_path(*state);
    g_autofree char *peak = query(database, "SELECT peak_kib FROM runs");
    assert_between(
        g_ascii_strtod(peak, NULL), 1,
        fmax(number_at(profile, "ranks.0.peak_kib"), number_at(profile, "ranks.1.peak_kib")));
}

static void the_offered_command_gives_a_rank_its_threads_and_cpus(void **state)
{
    need_open_mpi(*state);
    write_script("show", "echo \"$OMP_NUM_THREADS on $(env -u OMP_NUM_THREADS nproc)\"\n");
    g_auto(
        Result) plan = ovadvise(*state, "profile", "--run", "./show", "--launcher", "mpirun -np 1",
                           "--threads", "2", "--dry-run", JSON);
    char *command = (char *)text_at(plan.json, "run_command");
    assert_string_equal(command, "mpirun -np 1 --bind-to none env OMP_NUM_THREADS=2 ./show");
    g_autofree char *shown = run_tool(*state, OV_WORDS("sh", "-c", command));
    g_autofree char *expected = g_strdup_printf("2 on %u\n", g_get_num_processors());
    assert_string_equal(shown, expected);

    g_auto(
        Result) two = ovadvise(*state, "profile", "--run", "./show", "--launcher", "mpirun -np 2", JSON);
    long usable = (long)number_at(two.json, "machine.usable_threads");
    assert_int_equal(number_at(two.json, "baseline.variant.threads"), MAX(1, usable / 2));
    assert_non_null(warning_of(&two, "no_mpi"));
    assert_true(json_is_null(at(two.json, "baseline.profile.mpi")));
}

/* The versions differ in which rank prints first, and the last swaps their lines. The launcher is
 * our own, which starts quickly, so that no budget has to cut the many rounds short. */
static void output_is_compared_rank_by_rank(void **state)
{
    write_script("two", "export OMP_NUM_THREADS=77\nPMI_RANK=1 \"$@\" &\nPMI_RANK=0 \"$@\"\nwait");
    static const char *const names[] = {"first.c", "second.c", "wrong.c"};
    for (int i = 0; i < 3; i++) {
        g_autofree char *source = g_strdup_printf(
            "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
            "int main(void) {\n"
            "    int rank = atoi(getenv(\"PMI_RANK\"));\n"
            "    usleep(rank == %d ? 30000 : 0);\n"
            "    printf(\"%%d %%s\\n\", 7000 + (rank ^ %d), getenv(\"OMP_NUM_THREADS\"));\n"
            "    return *getenv(\"OMP_NUM_THREADS\") != '1';\n"
            "}\n",
            i % 2, i / 2);
        write_file(names[i], source);
    }
    g_auto(
        Result) result = ovadvise(*state, "compare", "first.c", "second.c", "wrong.c", "--launcher",
                             "./two", BRIEFLY);
    assert_string_equal(text_at(result.json, "trials.1.output"), "identical");
    assert_string_equal(text_at(result.json, "trials.2.output"), "different");
}

static void the_first_rank_gets_the_input(void **state)
{
    need_open_mpi(*state);
    write_file("input", "42\n");
    write_script("reader", "[ \"$OMPI_COMM_WORLD_RANK:$(cat)\" != 0: ]\n");
    g_auto(Result) result = ovadvise(*state, "profile", "--run", "./reader", "--stdin", "input",
                             "--launcher", "mpirun -np 2");
    assert_int_equal(result.code, 0);
}

static Result scale(Fixture *fixture, char *launcher, char *command)
{
    return ovadvise(fixture, "scale", "--run", command, "--launcher", launcher, "--ranks", "1,2",
                    "--threads", "1", JSON);
}

/* Under a launcher of our own, whose many runs cost little more than the planted sleeps. */
static void only_ranks_that_share_the_work_have_a_speedup(void **state)
{
    write_script("start", "count=$1\nshift\n"
                          "[ $count = 1 ] || PMI_RANK=1 \"$@\" &\n"
                          "PMI_RANK=0 \"$@\"\nwait\n");
    write_script("app", "sleep $(($2))e-3\n"
                        "[ $PMI_RANK != 0 ] || printf 'Running on %d ranks\\nsum = 5040\\n' $1\n");
    g_auto(Result) shared = scale(*state, "./start {ranks}", "./app {ranks} 140/{ranks}");
    assert_int_equal(number_at(shared.json, "trials.1.variant.ranks"), 2);
    assert_string_equal(text_at(shared.json, "trials.1.output"), "identical");
    assert_true(number_at(shared.json, "trials.1.speedup.median") > 1);
    assert_int_equal(number_at(shared.json, "scaling.0.ranks"), 2);

    g_auto(Result) own = scale(*state, "./start {ranks}", "./app {ranks} 40");
    assert_string_equal(text_at(own.json, "trials.1.output"), "identical");
    assert_true(json_is_null(at(own.json, "trials.1.speedup")));
    assert_non_null(warning_of(&own, "ranks_change_work"));
}

static void a_refused_rank_count_is_a_result(void **state)
{
    need_open_mpi(*state);
    write_file("cube.c", "#include <mpi.h>\n#include <stdio.h>\n"
                         "int main(int argc, char **argv) {\n"
                         "    MPI_Init(&argc, &argv);\n"
                         "    if (*argv[1] == '1') return MPI_Finalize();\n"
                         "    fprintf(stderr, \"%s is no cube\\n\", argv[1]);\n"
                         "    return MPI_Abort(MPI_COMM_WORLD, 3);\n"
                         "}\n");
    g_free(run_tool(*state, OV_WORDS("mpicc", "cube.c", "-o", "cube")));
    g_auto(Result) refused = scale(*state, "mpirun -np {ranks}", "./cube {ranks}");
    assert_int_equal(refused.code, 0);
    assert_string_equal(text_at(refused.json, "trials.1.status"), "crashed");
    assert_contains(text_at(refused.json, "trials.1.detail"), "exited with code 3\n2 is no cube");
    assert_lacks(text_at(refused.json, "trials.1.detail"), "MPI_ABORT");
}

static void a_reason_on_standard_output_is_not_buried(void **state)
{
    write_script("start", "\"$@\" || { printf '%200s was invoked' MPI_ABORT >&2; exit 3; }\n");
    write_script("app", "echo no input deck\nexit 3\n");
    g_auto(Result) result = ovadvise(*state, "profile", "--run", "./app", "--launcher", "./start");
    assert_contains(result.err, "no input deck");
    assert_contains(result.err, "has not flushed");
    assert_lacks(result.err, "was invoked");
}

static void bound_threads_of_unbound_ranks_draw_a_warning(void **state)
{
    write_script("two", "PMI_RANK=0 \"$@\" && PMI_RANK=1 \"$@\"\n");
    g_auto(
        Result) result = run_ovadvise(*state, OV_WORDS("OMP_PROC_BIND=true"),
                                 OV_WORDS("profile", "--run", "true", "--launcher", "./two"));
    assert_contains(result.err, "pile up");
}

static void a_launcher_inside_run_draws_a_warning(void **state)
{
    write_script("mpirun", "");
    g_auto(Result) result = ovadvise(*state, "profile", "--run", "./mpirun ./app", JSON);
    assert_non_null(warning_of(&result, "launcher_in_run"));
}

static void assert_refused(Fixture *fixture, char *launcher, int code, const char *words)
{
    g_auto(Result) result = ovadvise(fixture, "profile", "--run", "true", "--launcher", launcher);
    assert_contains(result.err, words);
    assert_int_equal(result.code, code);
}

static void a_bad_launcher_says_why(void **state)
{
    assert_refused(*state, "no-such-mpirun -np 2", 2, "Install MPI");
    assert_refused(*state, "mpirun -np '2", 2, "unclosed quote");
    assert_refused(*state, " ", 2, "--launcher is empty");
    assert_refused(*state, "A=1 mpirun", 2, "env A=1");
    assert_refused(*state, "true", 1, "started no rank");
    write_script("srun", "exec \"$@\"\n");
    assert_refused(*state, "env A=1 ./srun", 2, "Add --slurm");
    g_auto(Result) fixed = ovadvise(*state, "scale", "--run", "true", "--ranks", "1,2");
    assert_contains(fixed.err, "--ranks needs {ranks}");
    g_auto(
        Result) ignored = ovadvise(*state, "profile", "--run", "true", "--launcher", "env COUNT={ranks}",
                              "--ranks", "2");
    assert_contains(ignored.err, "started 1 rank");
    need_open_mpi(*state);
    assert_refused(*state, "mpirun -np 9999", 1, "Ask for fewer ranks");
    if (getuid() == 0) {
        assert_refused(*state, "env -u OMPI_ALLOW_RUN_AS_ROOT mpirun -np 1", 1,
                       "Run as another user");
    }
}

/* The second rank is told that its host has another name. */
static void ranks_elsewhere_are_not_shown_as_idle(void **state)
{
    write_file("host.c", "#include <string.h>\n"
                         "int gethostname(char *name, size_t size) {\n"
                         "    return !strncpy(name, \"elsewhere\", size);\n"
                         "}\n");
    g_free(run_tool(*state, OV_WORDS("gcc", "-shared", "-fPIC", "host.c", "-o", "host.so")));
    write_script("two", "PMI_RANK=0 \"$@\" && PMI_RANK=1 LD_PRELOAD=./host.so \"$@\"\n");
    g_auto(
        Result) result = ovadvise(*state, "profile", "--run", "true", "--launcher", "./two", JSON);
    assert_non_null(warning_of(&result, "ranks_remote"));
    json_t *rank = at(result.json, "baseline.profile.ranks.1");
    assert_string_equal(text_at(rank, "host"), "elsewhere");
    assert_true(json_is_false(at(rank, "sampled")));
    assert_true(number_at(rank, "seconds") > 0);

    write_script("blind", "helper=$1\nshift 2\nexec \"$helper\" /no/such/place \"$@\"\n");
    assert_refused(*state, "./blind", 1, "shared file system");
}

/* The first rank has ovadvise stopped once MPI has made its shared memory. */
static void a_job_that_is_stopped_leaves_nothing(void **state)
{
    build_planted(*state);
    g_autofree char *script = g_strdup_printf(
        "parent() { cut -d' ' -f4 /proc/$1/stat; }\n"
        "[ $OMPI_COMM_WORLD_RANK != 0 ] || (\n"
        "  cd %s; mpirun=$(parent $PPID); echo $$ $PPID $mpirun > pids\n"
        "  until grep -o '/[^ ]*_segment[^ ]*' /proc/$$/maps > files; do sleep 0.05; done\n"
        "  echo $OMPI_MCA_orte_top_session_dir >> files\n"
        "  kill $(parent $(parent $mpirun))\n"
        ") &\n"
        "exec ./app 600000 0 0",
        ((Fixture *)*state)->directory);
    write_script("noted", script);
    g_auto(Result) result =
        ovadvise(*state, "profile", "--run", "./noted", "--launcher", "mpirun -np 2", JSON);
    assert_int_equal(result.code, 143);
    g_autofree char *pids = read_file("pids");
    g_auto(GStrv) each_pid = g_strsplit(g_strstrip(pids), " ", -1);
    assert_int_equal(g_strv_length(each_pid), 3); /* the rank, its helper and mpirun */
    for (char **pid = each_pid; *pid; pid++) {
        g_autofree char *path = g_build_filename("/proc", *pid, NULL);
        assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
    }
    g_autofree char *files = read_file("files");
    assert_contains(files, "/ompi.");
    g_auto(GStrv) each_file = g_strsplit_set(files, " \n", -1);
    for (char **file = each_file; *file; file++) {
        assert_false(g_file_test(*file, G_FILE_TEST_EXISTS));
    }
}

int main(void)
{
    /* Shared memory and loopback only; the search for network cards also takes 0.2 s a run. */
    static const char *const settings[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                              {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                              {"OMPI_MCA_pml", "ob1"},
                                              {"OMPI_MCA_btl", "self,vader"},
                                              {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                              {"OMPI_MCA_odls_base_sigkill_timeout", "0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_setenv(settings[i][0], settings[i][1], true);
    }
    g_unsetenv("SLURM_JOB_ID");
    g_unsetenv("SLURM_JOBID");
    const struct CMUnitTest tests[] = {
        fixture_test(uneven_ranks_are_told_from_uneven_threads),
        fixture_test(uneven_threads_are_no_fault_of_the_ranks),
        fixture_test(the_launcher_is_not_taken_for_the_program),
        fixture_test(the_offered_command_gives_a_rank_its_threads_and_cpus),
        fixture_test(output_is_compared_rank_by_rank),
        fixture_test(the_first_rank_gets_the_input),
        fixture_test(only_ranks_that_share_the_work_have_a_speedup),
        fixture_test(a_refused_rank_count_is_a_result),
        fixture_test(a_reason_on_standard_output_is_not_buried),
        fixture_test(bound_threads_of_unbound_ranks_draw_a_warning),
        fixture_test(a_launcher_inside_run_draws_a_warning),
        fixture_test(a_bad_launcher_says_why),
        fixture_test(ranks_elsewhere_are_not_shown_as_idle),
        fixture_test(a_job_that_is_stopped_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
