#include "engine/roofline.h"
#include "support/support.h"

enum {
    MEGABYTE = 1 << 20
};

static OvRooflinePoint *place(long threads, double intensity, double gflops, long footprint_bytes)
{
    OvRoof table[] = {
        {"fma-double", OV_ROOF_FLOPS, 1, NULL, OV_UNKNOWN, 50},
        {"fma-double", OV_ROOF_FLOPS, 8, NULL, OV_UNKNOWN, 400},
        {"triad-last", OV_ROOF_BANDWIDTH, 1, NULL, 32L * MEGABYTE, 60},
        {"triad-last", OV_ROOF_BANDWIDTH, 8, NULL, 32L * MEGABYTE, 300},
        {"triad-memory", OV_ROOF_BANDWIDTH, 1, NULL, OV_UNKNOWN, 20},
        {"triad-memory", OV_ROOF_BANDWIDTH, 8, NULL, OV_UNKNOWN, 50},
    };
    g_autoptr(GPtrArray) roofs = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_ptr_array_add(roofs, &table[i]);
    }
    assert_null(ov_roofline_point(roofs, threads, true, intensity, gflops, footprint_bytes));
    return ov_roofline_point(roofs, threads, false, intensity, gflops, footprint_bytes);
}

static void assert_place(OvRooflinePoint *point, const char *roof, double limit,
                         bool at_memory_roof)
{
    assert_string_equal(point->roof, roof);
    assert_between(point->limit_gflops, limit - 1e-9, limit + 1e-9);
    assert_int_equal(ov_is_at_memory_roof(point), at_memory_roof);
    ov_roofline_point_free(point);
}

static void the_lower_roof_is_the_limit(void **state)
{
    assert_place(place(8, 0.1, 4.5, 900L * MEGABYTE), "triad-memory", 5, true);
    assert_place(place(8, 0.1, 1, 900L * MEGABYTE), "triad-memory", 5, false);
    assert_place(place(8, 20, 390, 900L * MEGABYTE), "fma-double", 400, false);
    assert_place(place(1, INFINITY, 5, 900L * MEGABYTE), "fma-double", 50, false);
}

static void a_small_or_a_fast_loop_is_held_to_a_cache(void **state)
{
    assert_place(place(8, 0.1, 4.5, 9L * MEGABYTE), "triad-last", 30, false);
    assert_place(place(8, 0.1, 25, 900L * MEGABYTE), "triad-last", 30, true);
}

static void bandwidth_grows_with_the_threads_until_it_is_full(void **state)
{
    assert_place(place(2, 0.1, 1, 900L * MEGABYTE), "triad-memory", 4, false);
    assert_place(place(4, 0.1, 1, 900L * MEGABYTE), "triad-memory", 5, false);
    assert_place(place(4, 20, 1, 900L * MEGABYTE), "fma-double", 200, false);
}

static void more_threads_than_were_measured_have_no_roof(void **state)
{
    assert_null(place(9, 0.1, 4.5, 900L * MEGABYTE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lower_roof_is_the_limit),
        cmocka_unit_test(a_small_or_a_fast_loop_is_held_to_a_cache),
        cmocka_unit_test(bandwidth_grows_with_the_threads_until_it_is_full),
        cmocka_unit_test(more_threads_than_were_measured_have_no_roof),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
