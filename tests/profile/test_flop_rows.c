#include "model/warning.h"
#include "profile/flops/flops.h"
#include "profile/profiler.h"
#include "support/counting.h"

static OvRow *hottest_row(const GPtrArray *rows, const char *function)
{
    OvRow *hottest = NULL;
    for (guint i = 0; i < rows->len; i++) {
        OvRow *row = rows->pdata[i];
        if (g_str_equal(row->function ? row->function : row->name, function) &&
            (!hottest || row->seconds > hottest->seconds)) {
            hottest = row;
        }
    }
    assert_non_null(hottest);
    return hottest;
}

static void fills_the_rows_of_a_profile(void **state)
{
    Fixture *fixture = *state;
    g_autofree char *source = test_program("known_flops.c");
    build_both(fixture, "clang-19 -O2 -fno-vectorize -fopenmp", "clang-19 -fopenmp",
               OV_WORDS(source));
    g_autoptr(GError) error = NULL;
    g_autoptr(OvTopology) topology = ov_topology_load(NULL, &error);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    OvCommand command = {.argv = OV_WORDS("./plain", "8191", "10000"),
                         .env = OV_WORDS("OMP_NUM_THREADS=1")};
    OvExit ending;
    g_autoptr(OvProfile) profile =
        ov_profile_run(fixture->host, &command, &(OvProfileOptions){.topology = topology}, &ending,
                       warnings, &error);
    assert_no_error(error);
    run_both(fixture, "env OMP_NUM_THREADS=1", "8191 10000");
    const char *triad = "triad (omp region, line 20)";
    OvRow *function = hottest_row(profile->functions, triad);
    g_clear_pointer(&function->file, g_free); /* as a project's paths change after the run */
    ov_flops_fill(profile, "plain", "counts", &error);
    assert_no_error(error);

    assert_string_equal(profile->flops_source, "instrumented");
    assert_null(profile->flops_unavailable);
    double flops = 2.0 * 8191 * 10000;
    assert_between(function->flops, flops, flops);
    assert_between(function->gflops *
                       (function->threads == 1 ? function->max_thread_seconds : function->seconds) *
                       1e9,
                   0.999 * flops, 1.001 * flops);
    const OvRow *loop = hottest_row(profile->loops, triad);
    assert_int_equal(loop->line, 21);
    assert_between(loop->flops, 0.99 * flops, flops);
}

int main(void)
{
    const struct CMUnitTest tests[] = {fixture_test(fills_the_rows_of_a_profile)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
