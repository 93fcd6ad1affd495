#include "support/support.h"
#include "toolchain/compiler.h"

#include <string.h>
#include <unistd.h>

/* gcc, which notes each build in the file "calls". */
static const char COUNTING_GCC[] =
    "#include <stdio.h>\n"
    "#include <string.h>\n"
    "#include <unistd.h>\n"
    "int main(int argc, char **argv) {\n"
    "    FILE *calls = fopen(CALLS, \"a\");\n"
    "    fputs(strcmp(argv[1], \"--version\") ? \"x\" : \"\", calls);\n"
    "    fclose(calls);\n"
    "    argv[0] = \"gcc\";\n"
    "    return execvp(argv[0], argv);\n"
    "}\n";

static void make_driver(Fixture *fixture)
{
    g_autofree char *calls = g_strdup_printf("-DCALLS=\"%s/calls\"", fixture->directory);
    write_file("driver.c", COUNTING_GCC);
    g_free(run_tool(fixture, OV_WORDS("gcc", calls, "driver.c", "-o", "driver")));
}

/* Asks as a new study would, and returns how many builds that took. */
static size_t builds_to_learn(Fixture *fixture, const char *driver, char *const *flags,
                              bool is_accepted)
{
    write_file("calls", "");
    g_autoptr(GError) error = NULL;
    g_autoptr(OvCompiler) compiler = ov_compiler_open(fixture->host, driver, OV_LANGUAGE_C, &error);
    assert_no_error(error);
    assert_int_equal(ov_compiler_accepts(fixture->host, compiler, flags), is_accepted);
    g_autofree char *calls = read_file("calls");
    return strlen(calls);
}

static void asks_again_only_after_a_change(void **state)
{
    char *const *flags = OV_WORDS("-O3");
    make_driver(*state);
    assert_int_equal(builds_to_learn(*state, "./driver", flags, true), 2);
    assert_int_equal(builds_to_learn(*state, "./driver", flags, true), 0);
    assert_int_equal(builds_to_learn(*state, "./driver", OV_WORDS("-O1"), true), 1);

    g_setenv("LIBRARY_PATH", "/nowhere", true);
    assert_int_equal(builds_to_learn(*state, "./driver", flags, true), 2);
    g_unsetenv("LIBRARY_PATH");

    make_driver(*state);
    assert_int_equal(builds_to_learn(*state, "./driver", flags, true), 2);
}

static void follows_libraries_and_headers_that_come_and_go(void **state)
{
    Fixture *fixture = *state;
    g_autofree char *search = g_strconcat("-L", fixture->directory, NULL);
    g_autofree char *header = g_build_filename(fixture->directory, "extra.h", NULL);
    char *const *flags = OV_WORDS(search, "-lextra", "-include", header);
    make_driver(fixture);
    write_file(header, "");
    builds_to_learn(fixture, "./driver", flags, false);

    char *const *make_library = OV_WORDS("gcc", "-shared", "-x", "c", header, "-o", "libextra.so");
    g_free(run_tool(fixture, make_library));
    assert_int_equal(builds_to_learn(fixture, "./driver", flags, true), 1);
    assert_int_equal(builds_to_learn(fixture, "./driver", flags, true), 0);

    write_file(header, "#error\n");
    builds_to_learn(fixture, "./driver", flags, false);
    write_file(header, "");
    builds_to_learn(fixture, "./driver", flags, true);
    assert_int_equal(unlink("libextra.so"), 0);
    builds_to_learn(fixture, "./driver", flags, false);
}

static void always_asks_a_script(void **state)
{
    make_driver(*state);
    write_script("script", "exec \"${0%/*}/driver\" \"$@\"");
    for (int study = 0; study < 2; study++) {
        assert_int_equal(builds_to_learn(*state, "./script", OV_WORDS("-O3"), true), 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(asks_again_only_after_a_change),
        fixture_test(follows_libraries_and_headers_that_come_and_go),
        fixture_test(always_asks_a_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
