/* Types into a real bash and a real zsh, presses Tab, and sees what ovadvise is called with. */
/* CI: optimized. It tests shell scripts. */
#include "support/shell.h"

#include <string.h>

/* What is typed, and what it becomes. */
static const char *const CASES[][2] = {
    {"expl\t", "explain"},
    {"explain aos\t", "explain aos-to-soa"},
    {"--db history expl\tfalse-s\t", "--db history explain false-sharing"},
    {"bench roo\t--qui\t", "bench roofs --qui"}, /* --quick or --quiet */
    {"bench --quic\tmatrix.m\t", "bench --quick matrix.mtx"},
    {"--qui\t", "--quiet"},
    {"profile --tole\t1e-6 solv\t", "profile --tolerance 1e-6 solver.c"},
    {"history --tole\t", "history --tole"},
    {"history --sin\t7d", "history --since 7d"},
    {"solv\t--format mark\t", "solver.c --format markdown"},
    {"report --format=mark\t", "report --format=markdown"},
    {"inspect --target grac\t--compiler cla\t", "inspect --target grace --compiler clang"},
    {"report -o not\t", "report -o notes.txt"},
    {"--stdin two\t", "--stdin two words.txt"},
    {"--budget solv\t", "--budget solv"},
    {"forget solv\t", "forget solv"},
    {"solver.c expl\t", "solver.c expl"},
    {"solver.c -- --tole\t not\t", "solver.c -- --tole notes.txt"},
    {"impo\tnot\t", "import notes.txt"},
    {"doc\t", "doc"}, /* doctor or docking.c */
    {"dock\t", "docking.c"},
    {"su\tma\t", "sub/main.c"},
};

static void assert_completes(Fixture *fixture, const char *shell, const char *set_up)
{
    static const char *const files[] = {"solver.c",   "notes.txt", "two words.txt",
                                        "matrix.mtx", "docking.c", "sub/main.c"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        write_file(files[i], "");
    }
    g_autoptr(GString) keys = g_string_new(set_up);
    g_string_append(keys, "\novadvise() { echo \"$*\" >>.called; }\n");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_string_append_printf(keys, "ovadvise %s\n", CASES[i][0]);
    }
    g_string_append(keys, "exit\n");
    write_file(".keys", keys->str);
    g_autofree char *screen =
        run_line(fixture,
                 "HOME=$PWD TERM=dumb INPUTRC=/dev/null FILLED=$(dirname '%s')/advisor/packaging "
                 "script -qec '%s' /dev/null <.keys",
                 OV_BINARY, shell);
    g_autofree char *called = read_file(".called");
    g_auto(GStrv) lines = g_strsplit(called, "\n", -1);
    assert_int_equal(g_strv_length(lines), G_N_ELEMENTS(CASES) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        /* zsh writes --option=, bash --option and a blank. */
        assert_string_equal(g_strdelimit(lines[i], strchr(CASES[i][1], '=') ? "" : "=", ' '),
                            CASES[i][1]);
    }
    assert_lacks(screen, "_ovadvise:");
    assert_lacks(screen, "bash:");
}

static void bash_completes(void **state)
{
    assert_completes(*state, "bash --norc -i", ". \"$FILLED/ovadvise\"");
}

static void zsh_completes(void **state)
{
    assert_completes(*state, "zsh -f -i",
                     "fpath=($FILLED $fpath); autoload compinit; compinit -u -D; bindkey -e");
}

int main(void)
{
    const struct CMUnitTest tests[] = {fixture_test(bash_completes), fixture_test(zsh_completes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
