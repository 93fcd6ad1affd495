/* The cycle model, through the real llvm-mca. */
#include "support/support.h"
#include "vectorization/cycles.h"

#include <elf.h>
#include <math.h>

static void an_unknown_instruction_spoils_only_its_loop(void **state)
{
    Fixture *fixture = *state;
    g_autofree char *tool = ov_cycle_tool_find();
    assert_non_null(tool);
    OvLoopCopy good = {
        .assembly = "vaddpd %ymm0, %ymm1, %ymm1\n", .iterations = 1, .model_cycles = NAN};
    OvLoopCopy bad = {.assembly = "frobnicate %ymm0\n", .iterations = 1, .model_cycles = NAN};
    g_autoptr(GPtrArray) loops = g_ptr_array_new();
    g_ptr_array_add(loops, &good);
    g_ptr_array_add(loops, &bad);
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    g_hash_table_add(copies, loops);
    OvCycleModel model = {fixture->host,      tool,
                          "haswell",          EM_X86_64,
                          fixture->directory, g_get_monotonic_time() + G_TIME_SPAN_MINUTE};
    assert_true(ov_cycles_model(&model, copies, NULL));
    g_autofree char *failure = model.failure;
    assert_contains(failure, "frobnicate");
    assert_between(good.model_cycles, 2.95, 3.2);
    assert_true(isnan(bad.model_cycles));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(an_unknown_instruction_spoils_only_its_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
