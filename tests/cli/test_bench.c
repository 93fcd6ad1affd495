/* The bench from end to end, on as few kernels as show each part. */
#include "support/cli.h"
#include "support/vendors.h"

#define BENCH(fixture, ...)                                                                        \
    ovadvise(fixture, "bench", "--quick", "--threads", "1", "--format", "json", __VA_ARGS__)

static void a_matrix_has_a_cell_for_each_variant_compiler_and_set(void **state)
{
    g_autofree char *path = install_vendor(*state, "acfl");
    g_auto(
        Result) result = run_ovadvise(*state, OV_WORDS(path),
                                 OV_WORDS("bench", "nbody", "--quick", "--compiler", "gcc,armclang",
                                          "--threads", "2", "--flag-set", "-O1", "--flag-set",
                                          "-O2", "--budget", "8s", "--format", "json"));
    assert_int_equal(result.code, 0);
    assert_int_equal(json_array_size(at(result.json, "trials")), 8);
    json_t *cell = at(result.json, "trials.7");
    assert_string_equal(text_at(cell, "variant.compiler"), "armclang");
    assert_string_equal(text_at(cell, "kernel.variant"), "soa");
    assert_string_equal(text_at(cell, "kernel.flag_set"), "-O2");
    assert_contains("identical within_tolerance", text_at(cell, "output"));
    assert_true(number_at(cell, "kernel.gflops") > 0 && number_at(cell, "kernel.gbytes") > 0);
    assert_between(number_at(cell, "kernel.barrier_share"), 0, 1);
    assert_true(number_at(cell, "speedup.median") > 0);

    g_auto(Result) again = ovadvise(*state, "report", "--format", "json");
    assert_string_equal(again.out, result.out);
    g_auto(Result) text = ovadvise(*state, "report");
    assert_contains(text.out, "soa armclang 2t");
    g_auto(Result) csv = ovadvise(*state, "report", "--format", "csv");
    assert_contains(csv.out, "nbody,soa,armclang,");
}

static void an_unfinished_bench_goes_on_and_its_roofs_place_loops(void **state)
{
    g_auto(Result) first =
        BENCH(*state, "fma-double", "triad-memory", "--compiler", "gcc", "--budget", "2s");
    g_autofree char *database = database_path(*state);
    /* What a bench leaves that is killed during its second kernel. */
    g_autofree char *cut =
        query(database,
              "DELETE FROM trial WHERE json_extract(kernel, '$.name') = 'fma-double' RETURNING id");
    g_free(query(database, "UPDATE study SET state = 'running', roofs = "
                           "json_array(json_extract(roofs, '$[0]')) RETURNING study"));
    g_auto(Result) second =
        BENCH(*state, "fma-double", "triad-memory", "--compiler", "gcc", "--budget", "3s");
    assert_true(number_at(second.json, "study") == number_at(first.json, "study"));
    assert_string_equal(text_at(second.json, "state"), "complete");
    assert_non_null(warning_of(&second, "resumed"));
    assert_true(number_at(second.json, "roofs.0.value") == number_at(first.json, "roofs.0.value"));
    assert_string_equal(text_at(second.json, "roofs.1.kernel"), "fma-double");

    write_file("add.c",
               "#include <stdio.h>\nstatic double a[1 << 21], b[1 << 21];\nint main(void) {\n"
               "  for (int k = 0; k < 150; k++)\n    for (int i = 0; i < 1 << 21; i++) a[i] += k * "
               "b[i] + 1;\n"
               "  printf(\"%f\\n\", a[7]);\n}\n");
    g_auto(Result) profile = ovadvise(*state, "profile", "add.c", BRIEFLY);
    json_t *point = at(profile.json, "source_loops.1.roofline");
    assert_string_equal(text_at(point, "bound"), "memory");
    assert_true(number_at(point, "bench") == number_at(first.json, "study"));
    assert_between(number_at(point, "limit_ratio") * number_at(point, "limit_gflops") /
                       number_at(point, "gflops"),
                   0.999, 1.001);
}

static void write_matrix(const char *value)
{
    g_autofree char *text =
        g_strdup_printf("%%%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 %s\n", value);
    write_file("a.mtx", text);
}

/* Leaves the bench as if it had been killed after its last kernel. */
static bool matrix_bench_resumes(Fixture *fixture, char *setting)
{
    g_auto(Result) result =
        run_ovadvise(fixture, OV_WORDS(setting),
                     OV_WORDS("bench", "a.mtx", BRIEFLY, "--flag-set", "-O1", "--budget", "0.1s"));
    assert_int_equal(json_array_size(at(result.json, "trials")), 3);
    assert_int_equal(warning_of(&result, "inherited_settings") != NULL, setting != NULL);
    g_autofree char *database = database_path(fixture);
    g_free(query(database, "UPDATE study SET state = 'running' RETURNING study"));
    return warning_of(&result, "resumed") != NULL;
}

static void another_matrix_or_setting_makes_another_bench(void **state)
{
    write_matrix("1.5");
    assert_false(matrix_bench_resumes(*state, NULL));
    assert_true(matrix_bench_resumes(*state, NULL));
    write_matrix("2.5");
    assert_false(matrix_bench_resumes(*state, NULL));
    assert_false(matrix_bench_resumes(*state, "OMP_WAIT_POLICY=passive"));
}

static void the_budget_ends_a_kernel_that_has_begun(void **state)
{
    write_file("slow.c", "#include <unistd.h>\n__attribute__((constructor)) static void "
                         "wait_long(void) { sleep(600); }\n");
    g_free(run_tool(*state, OV_WORDS("gcc", "-c", "slow.c")));
    g_autofree char *flags = g_strdup_printf("-O2 -Wl,%s/slow.o", ((Fixture *)*state)->directory);
    g_auto(
        Result) result = BENCH(*state, "stencil", "--compiler", "gcc", "--flag-set", "-O1", "--flag-set",
                          flags, "--budget", "1s");
    assert_string_equal(text_at(result.json, "state"), "out_of_time");
    assert_contains(warning_of(&result, "budget_too_small"), "stencil was timed; raise --budget");
    assert_int_equal(json_array_size(at(result.json, "trials")), 0);
}

static void bad_input_names_the_choices_or_the_line(void **state)
{
    g_auto(Result) unknown = BENCH(*state, "nobody");
    assert_int_equal(unknown.code, 2);
    assert_contains(unknown.err, "nbody, stencil");
    g_auto(Result) list = ovadvise(*state, "bench", "--list", "--format", "json");
    assert_non_null(item_with(list.json, "kernels", "name", "hydro-fortran"));

    write_file("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1.5\n2 x 1\n");
    g_auto(Result) broken = BENCH(*state, "a.mtx", "--compiler", "gcc", "--flag-set", "-O1");
    assert_int_equal(broken.code, 1);
    assert_contains(broken.err, "a.mtx:4");
}

static void a_cross_compiled_kernel_is_never_timed(void **state)
{
    g_auto(Result) result =
        BENCH(*state, "stencil", "--compiler", "aarch64-linux-gnu-gcc", "--flag-set", "-O1");
    assert_int_equal(result.code, 1);
    assert_contains(result.err, "another architecture");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_matrix_has_a_cell_for_each_variant_compiler_and_set),
        fixture_test(an_unfinished_bench_goes_on_and_its_roofs_place_loops),
        fixture_test(another_matrix_or_setting_makes_another_bench),
        fixture_test(the_budget_ends_a_kernel_that_has_begun),
        fixture_test(bad_input_names_the_choices_or_the_line),
        fixture_test(a_cross_compiled_kernel_is_never_timed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
