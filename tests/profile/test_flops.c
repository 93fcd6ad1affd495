#include "profile/flops/counts.h"
#include "profile/flops/flops.h"
#include "support/counting.h"

#include <math.h>

enum {
    N = 8192,
};

/* Over the functions whose names start with `name`; NAN if one is unknown or there is none. */
static double counted_flops(const char *name, const char *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OvModule) module = ov_module_open("plain", &error);
    g_autoptr(GArray) functions = ov_flop_counts_read("counts", module, &error);
    assert_no_error(error);
    double total = 0;
    bool found = false;
    for (guint i = 0; i < functions->len; i++) {
        const OvFunctionFlops *each = &g_array_index(functions, OvFunctionFlops, i);
        if (!g_str_has_prefix(each->function->name, name) ||
            (file && !g_str_has_suffix(each->function->source.file, file))) {
            continue;
        }
        if (!each->instructions) {
            return NAN;
        }
        found = true;
        for (guint k = 0; k < each->instructions->len; k++) {
            total += g_array_index(each->instructions, OvInstructionFlops, k).flops;
        }
    }
    return found ? total : NAN;
}

static void assert_flops(const char *name, double expected)
{
    double flops = counted_flops(name, NULL);
    print_message("  %s: %.0f of %.0f\n", name, flops, expected);
    assert_between(flops, expected, 1.02 * expected);
}

static void check_known_counts(Fixture *fixture, const char *compiler, const char *linker,
                               const char *runner)
{
    print_message("%s\n", compiler);
    g_autofree char *source = test_program("known_flops.c");
    build_both(fixture, compiler, linker, OV_WORDS(source));
    run_both(fixture, runner, "8192 3");
    assert_flops("triad", 3 * 2 * N);
    assert_flops("single_precision", 3 * 3 * N);
    assert_flops("dot", 2 * N);
    assert_flops("by_case", N);
    assert_flops("no_arithmetic", 0);
    assert_flops("in_two_processes", 3 * N);
    assert_true(isnan(counted_flops("sin@", NULL)));
}

static void counts_scalar_and_vector_code(void **state)
{
    check_known_counts(*state, "gcc -O0 -fopenmp", "gcc -fopenmp -no-pie", "");
    check_known_counts(*state, "gcc -O3 -march=native -fopenmp", "gcc -fopenmp", "");
    check_known_counts(*state, "clang-19 -O3 -march=native -fopenmp", "clang-19 -fopenmp", "");
}

static void counts_neon_and_sve(void **state)
{
    const char *linker = "aarch64-linux-gnu-gcc -fopenmp";
    const char *qemu = "qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve256=on";
    check_known_counts(*state, "aarch64-linux-gnu-gcc -O3 -fopenmp", linker, qemu);
    check_known_counts(*state, "aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve -fopenmp", linker,
                       qemu);
    check_known_counts(*state,
                       "clang-19 --target=aarch64-linux-gnu -O3 -mcpu=neoverse-v1 -fopenmp-simd",
                       linker, qemu);
}

static void counts_fortran(void **state)
{
    g_autofree char *source = test_program("known_flops.f90");
    build_both(*state, "gfortran -O3 -march=native -fopenmp", "gfortran -fopenmp",
               OV_WORDS(source));
    run_both(*state, "", "");
    assert_flops("grid::smooth", 4 * 1024 * 64);
}

/* Each addition stands between a comparison and its branch, with the counter's registers in use.
 * The program exits with 0 only if all survive the first count, which finds a slot, and the second.
 */
static void keeps_flags_registers_and_prefixes(void **state)
{
    write_file("x86.c", "int main(void) { long kept; __asm__ volatile(\n"
                        "\"mov $1, %%eax\\n mov $2, %%ecx\\n mov $4, %%r11d\\n\"\n"
                        "\"movq $8, -8(%%rsp)\\n cmp %%eax, %%eax\\n\"\n"
                        "\"addsd %%xmm0, %%xmm0\\n jne 1f\\n addsd %%xmm0, %%xmm0\\n jne 1f\\n\"\n"
                        "\"add %%rcx, %%rax\\n add %%r11, %%rax\\n add -8(%%rsp), %%rax\\n 1:\"\n"
                        ": \"=a\"(kept) : : \"rcx\", \"r11\", \"xmm0\"); return kept != 15; }\n");
    build_both(*state, "gcc -O2", "gcc", OV_WORDS("x86.c"));
    run_both(*state, "", "");
    assert_flops("main", 2);

    write_file("arm.c",
               "int main(void) { register long kept __asm__(\"x0\"); __asm__ volatile(\n"
               "\"mov x0, 1\\n mov x1, 2\\n mov x2, 4\\n mov x3, 8\\n mov x4, 16\\n\"\n"
               "\"ptrue p0.b\\n fmov z1.d, 3.0\\n cmp x0, x0\\n\"\n"
               "\"movprfx z0, z1\\n fadd z0.d, p0/m, z0.d, z1.d\\n b.ne 1f\\n\"\n"
               "\"fadd d0, d0, d0\\n b.ne 1f\\n add x0, x0, x1\\n add x0, x0, x2\\n\"\n"
               "\"add x0, x0, x3\\n add x0, x0, x4\\n fcvtzs x1, d0\\n add x0, x0, x1\\n\"\n"
               "\"1:\" : \"=r\"(kept) : : \"x1\", \"x2\", \"x3\", \"x4\", \"v0\", \"v1\");\n"
               "return kept != 31 + 12; }\n");
    build_both(*state, "clang-19 --target=aarch64-linux-gnu -O2 -march=armv8.2-a+sve",
               "aarch64-linux-gnu-gcc -static", OV_WORDS("arm.c"));
    run_both(*state, "qemu-aarch64 -cpu max,sve512=on", "");
    assert_flops("main", 512.0 / 64 + 1);
}

static void keeps_functions_of_one_name_apart(void **state)
{
    write_file("shared.h", "#define KEEP __attribute__((noinline))\n"
                           "struct Half { double v; KEEP Half(double x) : v(x * 0.3) {} };\n"
                           "extern volatile double sink;\n");
    write_file("a.cpp", "#include \"shared.h\"\n"
                        "KEEP static void step() { sink = sink + 1; }\n"
                        "void a() { for (int i = 0; i < 5; i++) step(); sink = Half(sink).v; }\n");
    write_file("b.cpp", "#include \"shared.h\"\n"
                        "volatile double sink; void a(); Half early(sink);\n"
                        "KEEP static void step() { sink = sink + 2; }\n"
                        "int main() { a(); step(); try { throw 1; } catch (int) { step(); }\n"
                        "             sink = Half(sink).v; }\n");
    for (char **compiler = OV_WORDS("g++ -O2", "clang++-19 -O2"); *compiler; compiler++) {
        build_both(*state, *compiler, *compiler, OV_WORDS("a.cpp", "b.cpp"));
        run_both(*state, "", "");
        assert_between(counted_flops("step", "a.cpp"), 5, 5);
        assert_between(counted_flops("step", "b.cpp"), 2, 2);
        assert_between(counted_flops("Half::Half", NULL), 3, 3);
    }
}

static void a_function_that_differs_is_unknown(void **state)
{
    write_file("a.c", "volatile double v;\n"
                      "__attribute__((noinline)) void same(void) { v = v + 1; }\n"
                      "int main(void) { same(); v = v * 3 MORE; }\n");
    build_both(*state, "gcc -O2 -DMORE=", "gcc", OV_WORDS("a.c"));
    g_free(run_line(*state, "gcc -O2 -g -DMORE=/7 a.c -o plain"));
    run_both(*state, "", "");
    assert_between(counted_flops("same", NULL), 1, 1);
    assert_true(isnan(counted_flops("main", NULL)));
}

static void refuses_what_is_not_plain_assembly(void **state)
{
    write_file("a.c", "double twice(double v) { return v + v; }\n");
    const char *cases[][2] = {{"gcc -flto", "-flto"},
                              {"clang-19 -flto", "-flto"},
                              {"gcc -masm=intel", "-masm=intel"},
                              {"clang-19 -masm=intel", "-masm=intel"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_free(run_line(*state, "%s -O2 -g -S a.c", cases[i][0]));
        g_autoptr(GError) error = NULL;
        assert_false(ov_flops_instrument("a.s", "b.s", &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void assert_fill_fails(const char *message)
{
    g_autoptr(OvProfile) profile = ov_profile_new();
    g_autoptr(GError) error = NULL;
    assert_false(ov_flops_fill(profile, "plain", "counts", &error));
    assert_contains(error->message, message);
    assert_null(profile->flops_source);
}

static void says_why_there_are_no_counts(void **state)
{
    write_file("a.c", "#include <pthread.h>\n"
                      "volatile double v;\n"
                      "static void *work(void *p) { v = v + 1; return p; }\n"
                      "int main(int argc, char **argv) {\n"
                      "    for (int i = 0; i < (argc > 1 ? 4097 : 1); i++) {\n"
                      "        pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0);\n"
                      "    }\n"
                      "}\n");
    build_both(*state, "gcc -O2", "gcc -pthread", OV_WORDS("a.c"));
    assert_fill_fails("left no counts");
    run_both(*state, "", "");
    g_free(run_line(*state, "strip plain"));
    assert_fill_fails("stripped");
    run_both(*state, "", "many");
    assert_fill_fails("over 4096 threads");
    g_free(run_line(*state, "truncate -s 200 counts/*"));
    assert_fill_fails("damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(counts_scalar_and_vector_code),
        fixture_test(counts_neon_and_sve),
        fixture_test(counts_fortran),
        fixture_test(keeps_flags_registers_and_prefixes),
        fixture_test(keeps_functions_of_one_name_apart),
        fixture_test(a_function_that_differs_is_unknown),
        fixture_test(refuses_what_is_not_plain_assembly),
        fixture_test(says_why_there_are_no_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
