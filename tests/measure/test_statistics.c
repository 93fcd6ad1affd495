#include "measure/statistics.h"
#include "support/simulation.h"
#include "support/support.h"

static void five_rounds_give_no_interval(void **state)
{
    const double gains[] = {1, 1, 1, 1, 1};
    assert_null(ov_speedup_estimate(gains, 5, 1));
}

/* With gains that double, every pair has its own mean, so an end of the interval tells its rank.
 * The tables of Wilcoxon's test put it at the 1st of 6 values' means, and the 9th of 10. */
static void the_interval_has_the_tabulated_ranks(void **state)
{
    double gains[10];
    for (int i = 0; i < 10; i++) {
        gains[i] = (1 << i) / 1000.0;
    }
    g_autoptr(OvSpeedup) six = ov_speedup_estimate(gains, 6, 1);
    assert_between(log(six->low), 0.00099, 0.00101);
    assert_between(log(six->high), 0.0319, 0.0321);
    g_autoptr(OvSpeedup) ten = ov_speedup_estimate(gains, 10, 1);
    assert_between(log(ten->low), 0.00599, 0.00601); /* 1 1.5 2 2.5 3 4 4.5 5 6 */
}

static void the_interval_covers_the_truth(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int covered = 0;
    for (int trial = 0; trial < 3000; trial++) {
        double gains[40];
        size_t count = g_rand_int_range(random, OV_MIN_ROUNDS, 41);
        for (size_t i = 0; i < count; i++) {
            double heavy_tail = normal_deviate(random) / fmax(0.05, g_rand_double(random));
            gains[i] = log(1.5) + 0.05 * heavy_tail;
        }
        g_autoptr(OvSpeedup) speedup = ov_speedup_estimate(gains, count, 1);
        assert_between(speedup->median, speedup->low, speedup->high);
        covered += speedup->low <= 1.5 && 1.5 <= speedup->high;
    }
    assert_between(covered / 3000.0, 0.945, 0.975);
}

/* The tables of Mann and Whitney's test leave out 0 ratios of 4 x 4, 2 of 5 x 5, and 23 of 10 x 10.
 */
static void the_unpaired_interval_has_the_tabulated_ranks(void **state)
{
    const int cases[][2] = {{4, 0}, {5, 2}, {10, 23}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int count = cases[i][0];
        double reference_s[10];
        double own_s[10];
        for (int k = 0; k < count; k++) {
            reference_s[k] = exp(0.01 * count * k);
            own_s[k] = exp(-0.01 * k);
        }
        g_autoptr(OvSpeedup) speedup = ov_speedup_unpaired(reference_s, count, own_s, count);
        assert_int_equal(lround(100 * log(speedup->low)), cases[i][1]);
        assert_int_equal(lround(100 * log(speedup->high)), count * count - 1 - cases[i][1]);
    }
}

static void fewer_than_forty_orders_give_no_interval(void **state)
{
    const double seconds[] = {1, 2, 3, 4, 5, 6, 7};
    assert_int_equal(ov_least_unpaired_runs(2), 8);
    assert_int_equal(ov_least_unpaired_runs(3), 5);
    assert_int_equal(ov_least_unpaired_runs(4), 4);
    assert_null(ov_speedup_unpaired(seconds, 2, seconds, 7));
    assert_null(ov_speedup_unpaired(seconds, 0, seconds, 7));
}

static void enough_unpaired_runs_survive_an_outlier(void **state)
{
    const double reference_s[] = {2, 2, 2, 2, 2, 2};
    const double own_s[] = {100, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    for (size_t count = 2; count <= G_N_ELEMENTS(reference_s); count++) {
        for (size_t own = 1; own <= G_N_ELEMENTS(own_s); own++) {
            g_autoptr(OvSpeedup) speedup = ov_speedup_unpaired(reference_s, count, own_s, own);
            assert_int_equal(ov_unpaired_survives_outlier(count, own), speedup && speedup->low > 1);
        }
    }
    assert_true(ov_unpaired_survives_outlier(4, 8));
}

static void a_random_order_covers_the_truth_under_any_drift(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int covered = 0;
    for (int trial = 0; trial < 3000; trial++) {
        int wanted = g_rand_int_range(random, 2, 6);
        int total = wanted + (int)ov_least_unpaired_runs(wanted) + g_rand_int_range(random, 0, 8);
        double seconds[2][20];
        int counts[2] = {0};
        double drift = 1;
        for (int made = 0; made < total; made++) {
            bool is_own = g_rand_int_range(random, 0, total - made) >= wanted - counts[0];
            drift *= g_rand_double_range(random, 1, 1.1);
            seconds[is_own][counts[is_own]++] = (is_own ? 1 : 1.5) * drift;
        }
        g_autoptr(
            OvSpeedup) speedup = ov_speedup_unpaired(seconds[0], counts[0], seconds[1], counts[1]);
        covered += speedup->low <= 1.5 && 1.5 <= speedup->high;
    }
    assert_between(covered / 3000.0, 0.945, 0.975);
}

static void the_best_of_eight_equals_is_seldom_faster(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    int flukes = 0;
    for (int study = 0; study < 1000; study++) {
        bool any = false;
        for (int variant = 0; variant < 8; variant++) {
            double gains[10];
            for (size_t i = 0; i < G_N_ELEMENTS(gains); i++) {
                gains[i] = 0.1 * normal_deviate(random);
            }
            assert_null(ov_speedup_estimate(gains, 8, 8));
            g_autoptr(OvSpeedup) speedup = ov_speedup_estimate(gains, G_N_ELEMENTS(gains), 8);
            any |= speedup->low > 1;
        }
        flukes += any;
    }
    assert_in_range(flukes, 5, 35);
}

static void noise_is_estimated_past_outliers(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    double steps[2000];
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        steps[i] = 0.08 * (normal_deviate(random) - normal_deviate(random)) + (i % 50 ? 0 : 2);
    }
    assert_between(ov_noise_estimate(steps, G_N_ELEMENTS(steps)), 0.074, 0.088);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_rounds_give_no_interval),
        cmocka_unit_test(the_interval_has_the_tabulated_ranks),
        cmocka_unit_test(the_interval_covers_the_truth),
        cmocka_unit_test(the_unpaired_interval_has_the_tabulated_ranks),
        cmocka_unit_test(fewer_than_forty_orders_give_no_interval),
        cmocka_unit_test(enough_unpaired_runs_survive_an_outlier),
        cmocka_unit_test(a_random_order_covers_the_truth_under_any_drift),
        cmocka_unit_test(the_best_of_eight_equals_is_seldom_faster),
        cmocka_unit_test(noise_is_estimated_past_outliers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
