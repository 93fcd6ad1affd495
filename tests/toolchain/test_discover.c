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
    OvToolchain *toolchain = ov_toolchain_find(fixture->host, workload, names, warnings, &error);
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

int main(void)
{
    g_unsetenv("CC");
    g_unsetenv("CXX");
    const struct CMUnitTest tests[] = {
        fixture_test(the_newest_that_links_openmp_is_chosen),
        fixture_test(a_family_name_gives_the_driver_of_the_language),
        fixture_test(the_baseline_follows_cc),
        fixture_test(a_flag_that_is_only_tolerated_is_not_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
