#include "engine/bench/kernels.h"
#include "support/support.h"

static const long MIB = 1L << 20;

static OvKernel *kernel_named(char *name)
{
    char *matrix = NULL;
    g_autoptr(GPtrArray) chosen = ov_kernels_choose(OV_WORDS(name), false, &matrix, NULL);
    return g_ptr_array_steal_index(chosen, 0);
}

static OvMachine machine_with(long cores, long l2_mib, long l3_mib, long cores_to_an_l3)
{
    return (OvMachine){.cores = cores,
                       .l1_bytes = 32 << 10,
                       .l2_bytes = l2_mib * MIB,
                       .l3_bytes = l3_mib * MIB,
                       .last_cache_cores = cores_to_an_l3};
}

static void the_last_cache_is_measured_beyond_the_l2_caches(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvKernel) last = kernel_named("triad-last");
    OvMachine desktop = machine_with(2, 1, 32, 2);
    assert_int_equal(ov_kernel_bytes(last, &desktop, 2, false), 8 * MIB);
    assert_true(ov_kernel_fits(last, &desktop, 1, 8 * MIB));

    /* A quarter of its L3 would lie in the L2 caches. */
    OvMachine grace = machine_with(72, 1, 114, 72);
    assert_int_equal(ov_kernel_bytes(last, &grace, 72, false), 144 * MIB);
    assert_true(ov_kernel_fits(last, &grace, 72, 144 * MIB));
}

static void memory_is_never_taken_for_the_last_cache(void **state G_GNUC_UNUSED)
{
    g_autoptr(OvKernel) last = kernel_named("triad-last");
    OvMachine chiplets = machine_with(64, 1, 32, 8);
    long bytes = ov_kernel_bytes(last, &chiplets, 64, false);
    assert_true(ov_kernel_fits(last, &chiplets, 64, bytes));
    assert_false(ov_kernel_fits(last, &chiplets, 1, bytes));

    OvMachine unfit[] = {machine_with(56, 2, 105, 56), machine_with(4, 1, 0, 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++) {
        bytes = ov_kernel_bytes(last, &unfit[i], unfit[i].cores, false);
        assert_false(ov_kernel_fits(last, &unfit[i], unfit[i].cores, bytes));
    }

    g_autoptr(OvKernel) memory = kernel_named("triad-memory");
    assert_true(
        ov_kernel_fits(memory, &chiplets, 1, ov_kernel_bytes(memory, &chiplets, 64, false)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_cache_is_measured_beyond_the_l2_caches),
        cmocka_unit_test(memory_is_never_taken_for_the_last_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
