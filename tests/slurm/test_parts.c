/* What needs no cluster: the command for sbatch, the shares, and the merge. */
#include "engine/share.h"
#include "engine/slurm/merge.h"
#include "model/soundness.h"
#include "report/report.h"
#include "support/cli.h"

static char *command_for(Fixture *fixture, char *const *env, char *const *arguments)
{
    g_auto(GStrv) all = g_strdupv((GStrv)arguments);
    ov_words_extend(&all, OV_WORDS("--dry-run", "--format", "json"));
    g_auto(GStrv) changes = g_strdupv(OV_WORDS("PATH=/nowhere", "OVADVISE_SLURM_DIR=jobs"));
    ov_words_extend(&changes, env);
    g_auto(Result) result = run_ovadvise(fixture, changes, all);
    assert_int_equal(result.code, 0);
    assert_false(g_file_test("jobs", G_FILE_TEST_EXISTS));
    return g_strdup(text_at(result.json, "submit_command"));
}

static void our_defaults_give_way(void **state)
{
    write_file("a.c", "int main(void) {}\n");
    g_autofree char *usual =
        command_for(*state, NULL, OV_WORDS("--slurm", "a.c", "--budget", "1h"));
    assert_contains(usual, " --nodes=1 --exclusive --mem=0 ");
    assert_contains(usual, " --time=123 ");
    g_autofree char *own =
        command_for(*state, NULL, OV_WORDS("a.c", "--slurm=-t 5 -N2 --mem-per-cpu=1G --array=0-3"));
    assert_contains(own, " -t 5 -N2 --mem-per-cpu=1G ");
    assert_contains(own, " --exclusive ");
    g_autofree char *shared = command_for(*state, OV_WORDS("SBATCH_TIMELIMIT=9"),
                                          OV_WORDS("a.c", "--slurm=--oversubscribe -n 4"));
    for (char **ours = OV_WORDS("--time=", "--nodes=", "--mem=", "--array"); *ours; ours++) {
        assert_lacks(own, *ours);
        assert_lacks(shared, *ours);
    }
    assert_lacks(shared, "--exclusive");
}

static void a_wide_matrix_and_a_bench_become_arrays(void **state)
{
    write_file("a.c", "int main(void) {}\n");
    g_autofree char *narrow =
        command_for(*state, NULL, OV_WORDS("compare", "a.c", "--compiler", "a,b,c", "--slurm"));
    assert_lacks(narrow, "--array");
    g_autofree char *wide = command_for(*state, NULL,
                                        OV_WORDS("compare", "a.c", "--compiler", "a,b,c,d,e",
                                                 "--flag-set=-O2", "--flag-set=-O3", "--slurm"));
    assert_contains(wide, " --array=0-1 ");
    g_autofree char *bench = command_for(*state, NULL, OV_WORDS("bench", "--slurm=-a 5-7%2"));
    assert_contains(bench, "--array=0-2%2");
}

static void the_command_line_keeps_a_study_here(void **state)
{
    write_file("ovadvise.ini", "run = true\nslurm = -p far\n");
    g_auto(Result) result = ovadvise(*state, "profile", "--slurm=no", "--dry-run");
    assert_int_equal(result.code, 0);
    assert_lacks(result.out, "sbatch");
}

static void bad_input_is_refused_before_the_queue(void **state)
{
    static const struct {
        char *operand, *option, *complaint;
        int code;
    } cases[] = {
        {"a.c", "--slurm=debug", "--slurm='--partition debug'", 2},
        {"a.c", "--slurm=-J 'x", "unclosed quote", 2},
        {"a.c", "--slurm=-p x --wait", "cannot take --wait", 2},
        {"a.c", "--slurm=-Q", "cannot take -Q", 2},
        {"a.c", "--slurm=--array=3-1", "sets the number of jobs", 2},
        {"a.c", "--slurm=--array", "sets the number of jobs", 2},
        {"missing.c", "--slurm", "missing.c", 2},
        {"a.c", "--slurm", "--slurm needs sbatch, which is not on the PATH", 1},
    };
    write_file("a.c", "int main(void) {}\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(
            Result) result = run_ovadvise(*state, OV_WORDS("PATH=/nowhere", "OVADVISE_SLURM_DIR=jobs"),
                                     OV_WORDS(cases[i].operand, cases[i].option));
        assert_contains(result.err, cases[i].complaint);
        assert_int_equal(result.code, cases[i].code);
    }
    g_auto(Result) piped = ovadvise(*state, "a.c", "--slurm", "--dry-run", "--stdin", "/dev/stdin");
    assert_contains(piped.err, "a file that the nodes share");
    g_auto(Result) fixed =
        ovadvise(*state, "scale", "--slurm", "--dry-run", "--run", "OMP_NUM_THREADS=2 true");
    assert_contains(fixed.err, "pass --threads 2");
}

static void shares_are_even_and_hold_each_item_once(void **state G_GNUC_UNUSED)
{
    for (guint items = 1; items <= 40; items++) {
        for (guint count = 1; count <= items; count++) {
            guint next = 0;
            for (guint index = 0; index < count; index++) {
                guint first = next;
                for (guint item = 0; item < items; item++) {
                    if (ov_share_has((OvShare){index, count}, item, items)) {
                        assert_int_equal(item, next++);
                    }
                }
                assert_in_range(next - first, items / count, (items + count - 1) / count);
            }
            assert_int_equal(next, items);
        }
    }
}

/* A baseline, and one variant that is `gain` times as fast. */
static void add_job(GPtrArray *wholes, const char *cpu, const char *label, double baseline_s,
                    double gain)
{
    OvParcel *parcel = ov_parcel_new();
    OvStudy *study = parcel->study = ov_study_start("compare");
    study->state = OV_STATE_COMPLETE;
    study->program = ov_workload_new();
    study->program->name = g_strdup("a.c");
    study->machine = ov_machine_new();
    study->machine->cpu = g_strdup(cpu);
    for (long id = 0; id < 2; id++) {
        OvTrial *trial = ov_trial_new();
        double speedup = id == 0 ? 1 : gain;
        trial->id = id;
        trial->label = g_strdup(id == 0 ? "plain" : label);
        trial->variant = ov_variant_new();
        trial->seconds = baseline_s / speedup;
        trial->runs = 10;
        trial->speedup = ov_speedup_copy(&(OvSpeedup){speedup, speedup * 0.99, speedup * 1.01});
        g_ptr_array_add(study->trials, trial);
    }
    study->baseline = ov_trial_copy(study->trials->pdata[0]);
    ov_merge_part(wholes, parcel, &(OvSlurmJob){(char *)label, OV_JOB_COMPLETED});
}

static void a_quick_node_makes_no_winner(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (int trial = 0; trial < 100; trial++) {
        g_autoptr(GPtrArray) wholes = g_ptr_array_new_with_free_func(ov_parcel_type.free);
        int jobs = g_rand_int_range(random, 2, 7);
        int best = g_rand_int_range(random, 0, jobs);
        for (int job = 0; job < jobs; job++) {
            add_job(wholes, "usual", job == best ? "best" : "other",
                    g_rand_double_range(random, 1, 10),
                    job == best ? 2 : g_rand_double_range(random, 0.5, 1.9));
            add_job(wholes, "unlike", "stranger", 0.1, 5);
        }
        assert_int_equal(wholes->len, 2);
        const OvStudy *study = ((OvParcel *)wholes->pdata[0])->study;
        assert_true(ov_study_is_sound(study, NULL));
        g_autofree char *headline = ov_report_headline(study);
        assert_contains(headline, "Fastest is best: ");
        assert_contains(headline, " s, 2.0");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(our_defaults_give_way),
        fixture_test(a_wide_matrix_and_a_bench_become_arrays),
        fixture_test(the_command_line_keeps_a_study_here),
        fixture_test(bad_input_is_refused_before_the_queue),
        cmocka_unit_test(shares_are_even_and_hold_each_item_once),
        cmocka_unit_test(a_quick_node_makes_no_winner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
