#include "measure/amdahl.h"
#include "support/support.h"

static OvScaling *analysed(const double *speedups, size_t count, long usable_threads)
{
    OvScaling *scaling = ov_scaling_new();
    for (size_t i = 0; i < count; i++) {
        OvScalingPoint *point = ov_scaling_point_new();
        point->threads = 1L << i;
        point->speedup = speedups[i];
        g_ptr_array_add(scaling->points, point);
    }
    ov_scaling_analyse(scaling, usable_threads);
    return scaling;
}

static void any_serial_fraction_is_recovered(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (int trial = 0; trial < 200; trial++) {
        double serial = g_rand_double(random);
        double speedups[9];
        for (int i = 0; i < 9; i++) {
            speedups[i] = 1 / (serial + (1 - serial) / (1 << i));
        }
        size_t count = g_rand_int_range(random, 2, 9);
        g_autoptr(OvScaling) scaling = analysed(speedups, count, 256);
        assert_between(scaling->serial_fraction, serial - 1e-6, serial + 1e-6);
        assert_between(scaling->extrapolated_speedup / speedups[count], 0.9999, 1.0001);
        assert_true(count == 2 ? isnan(scaling->fit_error) : scaling->fit_error < 1e-6);
    }
}

static void the_knee_and_the_misfit_of_a_curve_that_falls(void **state)
{
    g_autoptr(OvScaling) scaling = analysed((double[]){1, 2, 3.7, 4, 2}, 5, 16);
    assert_int_equal(scaling->knee_threads, 4);
    assert_between(scaling->fit_error, 0.2, 1);
    assert_true(isnan(scaling->extrapolated_speedup));
    assert_int_equal(scaling->extrapolated_threads, OV_UNKNOWN);
    assert_true(((OvScalingPoint *)scaling->points->pdata[3])->efficiency == 0.5);
}

static void the_fraction_stays_a_fraction(void **state)
{
    g_autoptr(OvScaling) superlinear = analysed((double[]){1, 2.5, 6}, 3, 4);
    g_autoptr(OvScaling) slower = analysed((double[]){1, 0.5, 0.2}, 3, 4);
    g_autoptr(OvScaling) oversubscribed = analysed((double[]){1, 0.9}, 2, 1);
    assert_true(superlinear->serial_fraction == 0);
    assert_true(slower->serial_fraction == 1);
    assert_true(isnan(oversubscribed->serial_fraction));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_serial_fraction_is_recovered),
        cmocka_unit_test(the_knee_and_the_misfit_of_a_curve_that_falls),
        cmocka_unit_test(the_fraction_stays_a_fraction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
