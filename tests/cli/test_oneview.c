/* Imported ONE View reports in `report` and `compare`. */
#include "support/cli.h"

#include <stdlib.h>

static const char TWO_COMPILERS[] =
    "| Name | Module | Coverage (%) | Time (s) | Nb Threads |\n"
    "| gcc | clang | gcc | clang | gcc | clang |\n"
    "| solve(int) [clone ._omp_fn.1] | binary | 10 | NA | 1 | NA | 4 | NA |\n"
    "| solve(int) [clone ._omp_fn.2] | binary | 40 | NA | 4 | NA | 4 | NA |\n"
    "| solve(int) [clone .omp_outlined] | binary | NA | 55 | NA | 11 | NA | 4 |\n"
    "| solve(int) [clone .omp_outlined.7] | binary | NA | 25 | NA | 5 | NA | 4 |\n"
    "| put(int) | binary | 6 | 1 | 0.6 | 0.2 | 4 | 4 |\n"
    "| put(char) | binary | 4 | 14 | 0.4 | 2.8 | 4 | 4 |\n"
    "| gomp_team_barrier_wait_end | libgomp.so.1 | 40 | NA | 4 | NA | 4 | NA |\n"
    "| __kmp_barrier | libomp.so | NA | 5 | NA | 1 | NA | 4 |\n";

static void runs_are_ranked_by_seconds_and_regions_line_up(void **state)
{
    write_file("both.txt", TWO_COMPILERS);
    g_auto(Result) imported = ovadvise(*state, "import", "both.txt");
    assert_int_equal(imported.code, 0);
    assert_contains(imported.out, "Shortest time: 10.0 s, with gcc");
    assert_contains(imported.out, "In #0, 4 threads spend 40.0%");
    assert_lacks(imported.out, "GFLOP/s");
    assert_lacks_word(imported.out, "nan");
    g_auto(Result) csv = ovadvise(*state, "report", "1", "--format", "csv");
    assert_contains(csv.out, "solve (omp region 1),binary,1,11,");
    assert_contains(csv.out, "solve (omp region 2),binary,4,5,");
    assert_contains(csv.out, "put(char),binary,0.4,2.8,");
    g_auto(Result) markdown = ovadvise(*state, "report", "1", "--format", "markdown");
    assert_contains(markdown.out, "| 40.0 |");

    g_autoptr(GString) again = g_string_new(TWO_COMPILERS);
    g_string_replace(again, "\n", "\r\n\r\n", 0);
    write_file("again.txt", again->str);
    g_auto(Result) twice = ovadvise(*state, "import", "again.txt");
    g_autofree char *database = database_path(*state);
    g_autofree char *count = query(database, "SELECT count(*) FROM study");
    assert_int_equal(twice.code, 0);
    assert_string_equal(count, "1");
}

static void regions_of_unlike_numbers_stay_apart(void **state)
{
    write_file("both.txt", "Name|Coverage a|Time a|Coverage b|Time b\n"
                           "f._omp_fn.0|50|5|NA|NA\nf._omp_fn.1|50|5|NA|NA\n"
                           "f.omp_outlined|NA|NA|100|8\n");
    g_auto(Result) imported = ovadvise(*state, "import", "both.txt");
    g_auto(Result) csv = ovadvise(*state, "report", "--format", "csv");
    assert_contains(csv.out, "f._omp_fn.0,,5,,");
    assert_contains(csv.out, "f.omp_outlined,,,8,");
}

static void a_table_stands_beside_our_own_profile(void **state)
{
    write_file("main.c", "#include <stdio.h>\n"
                         "int main(void) {\n"
                         "    double sum = 0;\n"
                         "#pragma omp parallel for reduction(+ : sum)\n"
                         "    for (long i = 1; i < 100000000; i++) sum += 1.0 / i;\n"
                         "    printf(\"%.3f\\n\", sum);\n"
                         "}\n");
    write_file("table.txt", "Name\tModule\tCoverage\tTime\nmain._omp_fn.0\tbinary\t100\t500\n");
    g_auto(Result) profiled = ovadvise(*state, "profile", "main.c", BRIEFLY);
    g_auto(Result) imported = ovadvise(*state, "import", "table.txt");
    assert_contains(imported.out, "table.txt: 500 s, 100% of the CPU time in main._omp_fn.0");
    g_auto(Result) csv = ovadvise(*state, "compare", "2", "1", "--format", "csv");
    assert_contains(csv.out, "main (omp region),several,500,0.");
    g_auto(Result) json = ovadvise(*state, "compare", "2", "1", "--format", "json");
    assert_true(json_is_null(at(json.json, "trials.1.speedup")));
    assert_non_null(item_with(json.json, "warnings", "message", "does not name its machine"));
    assert_string_equal(text_at(json.json, "mode"), "measured");
    g_auto(Result) imports = ovadvise(*state, "compare", "2", "2", "--format", "json");
    assert_string_equal(text_at(imports.json, "mode"), "imported");
}

static void a_table_of_loops_is_reported_and_exported(void **state)
{
    write_file("loops.csv", "Loop id,Source Location,Source Function,Level,Coverage,Time\n"
                            "4,heat - heat.c:5-8,relax,Innermost,50,6\n");
    g_auto(Result) imported = ovadvise(*state, "import", "loops.csv");
    assert_contains(imported.out, "loops.csv: 12.0 s; imported");
    assert_contains(imported.out, "loop heat.c:5-8");
    g_auto(Result) exported = ovadvise(*state, "export");
    write_file("export.json", exported.out);
    g_auto(Result) moved = ovadvise(*state, "import", "export.json", "--db", "other.sqlite");
    assert_contains(moved.out, "loop heat.c:5-8");
}

/* The public reports are not part of the repository. */
static Result import_public(Fixture *fixture, const char *name)
{
    const char *shared = getenv("OV_SHARED_DIR");
    char path[PATH_MAX];
    g_snprintf(path, sizeof path, "%s/oneview/%s", shared ? shared : OV_SOURCE_DIR "/../shared",
               name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        print_message("%s is absent; set OV_SHARED_DIR\n", path);
        skip();
    }
    g_auto(Result) imported = ovadvise(fixture, "import", path);
    assert_int_equal(imported.code, 0);
    return ovadvise(fixture, "report", "--format", "json");
}

static void assert_of_trial(const Result *result, size_t trial, const char *field, double expected,
                            double within)
{
    g_autofree char *path = g_strdup_printf("trials.%zu.%s", trial, field);
    assert_between(number_at(result->json, path), expected - within, expected + within);
}

static void public_tables_have_their_known_totals(void **state)
{
    g_auto(Result) kmeans = import_public(*state, "tables/kmeans-variants-neoverse-v2.txt");
    const double versions[][2] = {{12.27, 0.484}, {14.20, 0.361}, {22.80, 0.404}, {22.49, 0.380}};
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        assert_of_trial(&kmeans, i, "seconds", versions[i][0], 0.005);
        assert_of_trial(&kmeans, i, "profile.openmp.barrier_share", versions[i][1], 0.0005);
    }
    g_auto(Result) spmxv = import_public(*state, "tables/spmxv-gcc-vs-armclang.txt");
    const double builds[] = {8.86, 8.85, 8.85, 9.17, 9.52, 9.11};
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        assert_of_trial(&spmxv, i, "seconds", builds[i], 0.005);
        assert_of_trial(&spmxv, i, "profile.openmp.barrier_share", 0.15, 0.02);
    }
    g_auto(Result) clover = import_public(*state, "tables/cloverleaf-loops-zen4.txt");
    assert_of_trial(&clover, 0, "seconds", 51.4, 0.05);
    assert_of_trial(&clover, 0, "profile.functions.0.coverage", 36.7, 0.05);
    assert_of_trial(&clover, 0, "profile.openmp.barrier_share", 0.03, 0.005);
    assert_int_equal(json_array_size(at(clover.json, "findings")), 0);
}

static void public_experiments_have_their_known_totals(void **state)
{
    g_auto(Result) skylake = import_public(*state, "experiment-2.20.3-skylake");
    assert_of_trial(&skylake, 0, "seconds", 25.27, 0.005);
    assert_of_trial(&skylake, 0, "profile.functions.0.coverage", 99.84, 0.005);
    assert_of_trial(&skylake, 0, "profile.loops.0.vector_use", 0.5, 0);
    assert_true(json_is_null(at(skylake.json, "baseline.profile.functions.0.gflops")));
    g_auto(Result) neoverse = import_public(*state, "experiment-2.20.1-neoverse-n1");
    assert_of_trial(&neoverse, 0, "seconds", 33.49, 0.005);
    assert_string_equal(text_at(neoverse.json, "machine.architecture"), "aarch64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(runs_are_ranked_by_seconds_and_regions_line_up),
        fixture_test(regions_of_unlike_numbers_stay_apart),
        fixture_test(a_table_stands_beside_our_own_profile),
        fixture_test(a_table_of_loops_is_reported_and_exported),
        fixture_test(public_tables_have_their_known_totals),
        fixture_test(public_experiments_have_their_known_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
