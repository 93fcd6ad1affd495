/* Installs and packs this build, and uses the result from another place. */
/* CI: optimized. That is the build which people install. */
#include "cli/commands.h"
#include "support/shell.h"

#include <string.h>

#define BUILD_DIRECTORY "\"$(dirname '" OV_BINARY "')\""

/* libclang reads it only with its own headers: gcc's immintrin.h calls built-ins that it lacks. */
static const char PROGRAM[] = "#include <immintrin.h>\n"
                              "#include <stdio.h>\n"
                              "static struct { double x, unused[15]; } cells[100000];\n"
                              "int main(void) {\n"
                              "    double sum = 0;\n"
                              "    for (int i = 0; i < 100000; i++) sum += cells[i].x;\n"
                              "    printf(\"sum %g\\n\", sum + _mm_cvtsd_f64(_mm_set_sd(1)));\n"
                              "}\n";

static void assert_works(Fixture *fixture, const char *prefix)
{
    write_file("project/main.c", PROGRAM);
    write_file("project/ovadvise.ini",
               "sources = main.c\ncompiler = gcc\nthreads = 1\nflag-set = -O1\nbudget = 3s\n");
    g_autofree char *said =
        run_line(fixture,
                 "ovadvise=\"$PWD/%s/bin/ovadvise\"; cd project; "
                 "alone() { env -i HOME=\"$PWD/../home\" PATH=\"$PATH\" \"$ovadvise\" \"$@\"; }; "
                 "alone && alone inspect",
                 prefix);
    assert_contains(said, "main.c: ");
    assert_contains(said, "aos-to-soa");
    assert_lacks(said, "intrin.h");
}

static void assert_describes_everything(Fixture *fixture, const char *page)
{
    g_autofree char *warnings = run_line(fixture, "man --warnings=w -l '%s' 2>&1 >page.txt", page);
    assert_string_equal(warnings, "");
    g_autofree char *text = read_file("page.txt");
    assert_lacks(text, "@");
    assert_contains(text, "ovadvise " OV_VERSION);
    assert_contains(text, "barrier-imbalance");
    for (const OvSubcommand *const *command = ov_commands; *command; command++) {
        g_autofree char *item = g_strconcat("\n       ", (*command)->name, NULL);
        assert_contains(text, item);
    }
    for (size_t i = 0; ov_option_at(i); i++) {
        g_autofree char *item = g_strconcat(" --", ov_option_at(i)->name, NULL);
        assert_contains(text, item);
    }
}

static void an_install_can_be_moved(void **state)
{
    g_autofree char *files = run_line(*state, "cmake --install " BUILD_DIRECTORY
                                              " --prefix \"$PWD/first\" >/dev/null && "
                                              "mv first 'second place' && find 'second place'");
    assert_contains(files, "/share/bash-completion/completions/ovadvise\n");
    assert_contains(files, "/share/zsh/site-functions/_ovadvise\n");
    assert_contains(files, "/share/doc/ovadvise/docs/install.md\n");
    assert_works(*state, "second place");
    assert_describes_everything(*state, "second place/share/man/man1/ovadvise.1");

    /* An empty item of the search path for libraries means the current directory. */
    g_autofree char *dynamic =
        run_tool(*state, OV_WORDS("readelf", "-d", OV_BINARY, "second place/bin/ovadvise"));
    assert_false(g_regex_match_simple("path: \\[(:|.*::|.*:\\]|\\])", dynamic, 0, 0));
    assert_lacks(dynamic, "path: [" OV_SOURCE_DIR);
}

static void the_debian_package_is_whole(void **state)
{
    g_autofree char *tool = g_find_program_in_path("dpkg-shlibdeps");
    if (!tool) {
        skip();
    }
    g_autofree char *listing = run_line(
        *state, "umask 077 && cpack --config " BUILD_DIRECTORY "/CPackConfig.cmake >&2 && "
                "dpkg-deb -x ovadvise_" OV_VERSION "_*.deb root && dpkg-deb -c ovadvise_*.deb");
    assert_contains(listing, "./usr/share/zsh/vendor-completions/_ovadvise\n");
    assert_contains(listing, "./usr/share/doc/ovadvise/copyright\n");
    assert_lacks(listing, "------");
    g_autofree char *depends = run_line(*state, "dpkg-deb -f ovadvise_*.deb Depends");
    char **packages = OV_WORDS("libclang1-", "libclang-common-", "libllvm", "libglib2", "libhwloc",
                               "libsqlite3", "libjansson", "libdw", "gcc,");
    for (char **package = packages; *package; package++) {
        assert_contains(depends, *package);
    }
    assert_works(*state, "root/usr");
    assert_describes_everything(*state, "root/usr/share/man/man1/ovadvise.1.gz");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(an_install_can_be_moved),
        fixture_test(the_debian_package_is_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
