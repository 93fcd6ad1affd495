/* Versions that are not installed are played by scripts around the real gcc. */
#include "model/warning.h"
#include "support/support.h"
#include "toolchain/discover.h"

static OvToolchain *find(Fixture *fixture, char *source, char *const *names)
{
    g_autoptr(OvWorkload) workload = ov_workload_new();
    ov_words_add(&workload->sources, source);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_autofree char *longer = g_strconcat(fixture->directory, ":", path, NULL);
    g_autoptr(GError) error = NULL;
    g_setenv("PATH", longer, TRUE);
    OvToolchain *toolchain =
        ov_toolchain_find(fixture->host, workload, NULL, names, warnings, &error);
    g_setenv("PATH", path, TRUE);
    assert_no_error(error);
    return toolchain;
}

static void the_newest_that_links_openmp_is_chosen(void **state)
{
    write_script("gcc-98",
                 "[ $1 = --version ] && echo 'gcc-98 (GCC) 98.1.0; Free Software Foundation' "
                 "|| exec gcc \"$@\"");
    write_script("gcc-99", "echo 'cannot find -lgomp' >&2; exit 1");
    write_script("gcc-ar-100", "exit 0");
    g_autoptr(OvToolchain) toolchain = find(*state, "main.c", NULL);
    assert_string_equal(ov_compiler_driver(toolchain->baseline), "gcc");
    assert_int_equal(toolchain->searched->len, 3);
    const OvCompiler *newest = toolchain->searched->pdata[1];
    assert_string_equal(ov_compiler_driver(newest), "gcc-98");
    assert_string_equal(newest->version, "98.1.0");
    assert_string_equal(((OvCompiler *)toolchain->searched->pdata[2])->family, "clang");
}

static void a_family_name_gives_the_driver_of_the_language(void **state)
{
    g_autoptr(OvToolchain) toolchain = find(*state, "main.cpp", OV_WORDS("clang", "gcc", "g++"));
    assert_int_equal(toolchain->searched->len, 2);
    assert_contains(ov_compiler_driver(toolchain->searched->pdata[0]), "clang++");
    assert_ptr_equal(toolchain->searched->pdata[1], toolchain->baseline);
}

static void the_baseline_follows_cc(void **state)
{
    write_script("site-wrapper", "exec gcc \"$@\"");
    g_setenv("CC", "site-wrapper -DSITE", TRUE);
    g_autoptr(OvToolchain) toolchain = find(*state, "main.c", OV_WORDS("gcc"));
    g_unsetenv("CC");
    assert_string_equal(ov_compiler_driver(toolchain->baseline), "site-wrapper");
    assert_string_equal(toolchain->baseline->family, "gcc");
    assert_string_equal(toolchain->baseline_flags[0], "-DSITE");
}

static void a_flag_that_is_only_tolerated_is_not_accepted(void **state)
{
    Fixture *fixture = *state;
    g_autoptr(OvToolchain) toolchain = find(fixture, "main.c", OV_WORDS("clang"));
    OvCompiler *clang = toolchain->searched->pdata[0];
    assert_true(ov_compiler_accepts(fixture->host, clang, OV_WORDS("-funroll-loops")));
    assert_false(ov_compiler_accepts(fixture->host, clang, OV_WORDS("-fno-such-flag")));
    assert_false(ov_compiler_accepts(fixture->host, clang, OV_WORDS("-fipa-cp")));
}

static bool accepts_after(Fixture *fixture, char *const *together, char *const *flags)
{
    write_script("fickle", "exec gcc \"$@\"");
    g_autoptr(OvCompiler) gcc = ov_compiler_open(fixture->host, "./fickle", OV_LANGUAGE_C, NULL);
    ov_compiler_try_together(fixture->host, gcc, together);
    write_script("fickle", "exit 1"); /* from now on, every probe fails */
    return ov_compiler_accepts(fixture->host, gcc, flags);
}

static void flags_that_work_together_need_no_probes_of_their_own(void **state)
{
    char **sound = OV_WORDS("-O3", "-ffast-math", "-funroll-loops");
    assert_true(accepts_after(*state, sound, OV_WORDS("-funroll-loops", "-O3")));
    assert_false(accepts_after(*state, sound, OV_WORDS("-O3", "-flto")));
    assert_false(accepts_after(*state, OV_WORDS("-O3", "-fno-such-flag"), OV_WORDS("-O3")));
}

static void a_compiler_that_always_warns_still_accepts_flags(void **state)
{
    Fixture *fixture = *state;
    write_file("noisy.h", "#warning OpenMP support is experimental\n");
    g_autofree char *script =
        g_strdup_printf("exec gcc -include '%s/noisy.h' \"$@\"", fixture->directory);
    write_script("noisy", script);
    g_autoptr(OvCompiler) noisy = ov_compiler_open(fixture->host, "./noisy", OV_LANGUAGE_C, NULL);
    assert_true(ov_compiler_accepts(fixture->host, noisy, OV_WORDS("-O3")));
    assert_false(ov_compiler_accepts(fixture->host, noisy, OV_WORDS("-fno-such-flag")));
}

static void a_runtime_that_cannot_be_loaded_is_named(void **state)
{
    Fixture *fixture = *state;
    g_free(run_tool(fixture, OV_WORDS("gcc", "-shared", "-xc", "/dev/null", "-o", "libown.so")));
    g_autofree char *script =
        g_strdup_printf("exec gcc \"$@\" -L'%s' -Wl,--no-as-needed -lown", fixture->directory);
    write_script("private", script);
    g_autoptr(GError) error = NULL;
    assert_null(ov_compiler_open(fixture->host, "./private", OV_LANGUAGE_C, &error));
    assert_contains(error->message, "cannot load libown.so; add its folder to LD_LIBRARY_PATH");

    g_autofree char *before = g_strdup(g_getenv("LD_LIBRARY_PATH"));
    g_setenv("LD_LIBRARY_PATH", fixture->directory, TRUE);
    g_autoptr(
        OvCompiler) helped = ov_compiler_open(fixture->host, "./private", OV_LANGUAGE_C, NULL);
    g_setenv("LD_LIBRARY_PATH", before ? before : "", TRUE);
    assert_non_null(helped);
}

static void strict_flags_stay_though_they_are_refused(void **state)
{
    write_script("icx", "case $* in\n"
                        "--version) echo 'Intel(R) oneAPI DPC++/C++ Compiler 2025.0.4' ;;\n"
                        "*-fp-model*) exit 1 ;;\n"
                        "esac");
    g_autoptr(
        OvCompiler) icx = ov_compiler_open(((Fixture *)*state)->host, "./icx", OV_LANGUAGE_C, NULL);
    assert_true(
        ov_words_contain(ov_compiler_strict_flags(icx, OV_WORDS("-O3")), "-fp-model=precise"));
}

/* As on Arm: the flag is taken, and only -### tells what became of it. */
static bool takes_native(Fixture *fixture, char *real, const char *passed_on)
{
    g_autoptr(OvToolchain) installed = find(fixture, "main.c", OV_WORDS(real));
    g_autofree char *script = g_strdup_printf(
        "[ $1 = '-###' ] && echo '%s' >&2 && exit\n"
        "for flag; do shift; [ $flag = -mcpu=native ] || set -- \"$@\" $flag; done\n"
        "exec %s \"$@\"",
        passed_on, ov_compiler_driver(installed->searched->pdata[0]));
    write_script("on-arm", script);
    g_autoptr(
        OvCompiler) compiler = ov_compiler_open(fixture->host, "./on-arm", OV_LANGUAGE_C, NULL);
    return ov_compiler_accepts(fixture->host, compiler, OV_WORDS("-mcpu=native"));
}

static void native_counts_only_if_the_core_is_known(void **state)
{
    assert_true(takes_native(*state, "gcc", " /lib/cc1 -quiet \"-mcpu=demeter+crypto\""));
    assert_false(takes_native(*state, "gcc", "OPTIONS=-mcpu=x\n /lib/cc1 \"-march=armv8-a+sve\""));
    assert_true(takes_native(*state, "clang", "\"-cc1\" \"-target-cpu\" \"neoverse-v2\""));
    assert_false(takes_native(*state, "clang", "\"-cc1\" \"-target-cpu\" \"generic\""));
}

static void banners_name_their_family_and_version(void **state)
{
    const char *const cases[][2] = {
        {"gcc (Debian 12.2.0-14) 12.2.0\nCopyright Free Software Foundation", "gcc 12.2.0"},
        {"Debian clang version 19.1.7 (3~deb12u1)", "clang 19.1.7"},
        {"AMD clang version 17.0.0 (roc-6.0.0 23483)", "clang 17.0.0"},
        {"AMD clang version 12.0.0 (CLANG: AOCC_3.0.0-Build#78 2020_12_10)", "aocc 3.0.0"},
        {"Arm C/C++/Fortran Compiler version 23.04 (build number 21)", "acfl 23.04"},
        {"Arm Toolchain for Linux 22.1.0 clang version 22.1.0", "atfl 22.1.0"},
        {"Product: MDK Plus 5.36\nComponent: ARM Compiler 6.16\n", "armclang-embedded 6.16"},
        {"Intel(R) oneAPI DPC++/C++ Compiler 2025.0.4 (2025.0.4.20241205)", "icx 2025.0.4"},
        {"ifx (IFX) 2026.2.0 20261001", "icx 2026.2.0"},
        {"\nnvc++ 23.3-0 linuxarm64 target on aarch64 Linux -tp neoverse-v2", "nvc 23.3"},
        {"nvc 1.13.0 (Using LLVM 14.0.6)\nVHDL compiler and simulator", "other 1.13.0"},
        {"", "other"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *version = NULL;
        g_autofree char *family = ov_family_of_banner(cases[i][0], &version);
        g_autofree char *seen = g_strjoin(" ", family, version, NULL);
        assert_string_equal(seen, cases[i][1]);
    }
}

int main(void)
{
    g_unsetenv("CC");
    g_unsetenv("CXX");
    const struct CMUnitTest tests[] = {
        fixture_test(the_newest_that_links_openmp_is_chosen),
        fixture_test(a_family_name_gives_the_driver_of_the_language),
        fixture_test(the_baseline_follows_cc),
        fixture_test(a_flag_that_is_only_tolerated_is_not_accepted),
        fixture_test(flags_that_work_together_need_no_probes_of_their_own),
        fixture_test(a_compiler_that_always_warns_still_accepts_flags),
        fixture_test(a_runtime_that_cannot_be_loaded_is_named),
        fixture_test(strict_flags_stay_though_they_are_refused),
        fixture_test(native_counts_only_if_the_core_is_known),
        cmocka_unit_test(banners_name_their_family_and_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
