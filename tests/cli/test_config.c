/* ovadvise.ini gives what the same options give on the command line. */
#include "cli/commands.h"
#include "cli/config.h"
#include "cli/settings.h"
#include "support/cli.h"

#include <string.h>

static const char PROGRAM[] =
    "#include <stdio.h>\nint main(int n, char **a) { printf(\"%d %s\\n\", SIZE, a[n - 1]); }\n";

static void add_value(GString *text, const OvOptions *options, const OvOption *option)
{
    size_t offset = option->offset;
    if (option->kind == G_OPTION_ARG_NONE) {
        g_string_append(text, G_STRUCT_MEMBER(gboolean, options, offset) ? "on" : "");
    } else if (option->kind == G_OPTION_ARG_FILENAME_ARRAY) {
        g_autofree char *words = ov_words_quote(G_STRUCT_MEMBER(GStrv, options, offset));
        g_string_append(text, words);
    } else if (G_STRUCT_MEMBER(char *, options, offset)) {
        g_string_append_printf(text, "<%s>", G_STRUCT_MEMBER(char *, options, offset));
    }
}

/* Everything that a command would be handed, as text. `line` begins with the command. */
static char *outcome(const char *line, bool with_file)
{
    g_auto(GStrv) words = NULL;
    assert_true(ov_words_parse(&words, line, NULL));
    const OvSubcommand *command = ov_command_named(words[0]);
    g_auto(OvOptions) options = {0};
    g_auto(OvConfig) config = {0};
    g_autoptr(GError) error = NULL;
    if (ov_options_parse(command, words + 1, &options, &error) && with_file) {
        ov_config_apply(command, &options, &config, &error);
    }
    assert_no_error(error);
    g_autofree char *operands = ov_words_quote(options.operands);
    g_autofree char *arguments = ov_words_quote(options.program.arguments);
    g_autofree char *bare = ov_words_quote(options.program.bare_cflags);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s -- %s", bare, operands, arguments);
    for (size_t i = 0; ov_option_at(i); i++) {
        if (!g_str_has_suffix(ov_option_at(i)->name, "config")) {
            g_string_append_printf(text, "; %s ", ov_option_at(i)->name);
            add_value(text, &options, ov_option_at(i));
        }
    }
    return g_string_free(text, FALSE);
}

static void assert_means(const char *typed, const char *in_full)
{
    g_autofree char *actual = outcome(typed, true);
    g_autofree char *expected = outcome(in_full, false);
    assert_string_equal(actual, expected);
}

static void assert_refused(Fixture *fixture, const char *file, const char *place, const char *help)
{
    write_file("ovadvise.ini", file);
    g_auto(Result) result = ovadvise(fixture, "-DSIZE=1", "--compiler", "gcc");
    assert_contains(result.err, place);
    assert_contains(result.err, help);
    assert_int_equal(result.code, 2);
}

static void a_bare_command_repeats_the_study(void **state)
{
    static const char file[] = "sources = *.c\narguments = 'two words'\ncflags = -DSIZE=4711\n"
                               "compiler = gcc\nthreads = 1\nflag-set = -O1\nbudget = 2s\n"
                               "check = grep -q '4711 two words'; exit $? # all is well\n"
                               "format = json\ndb = studies.sqlite\n";
    write_file("main.c", PROGRAM);
    write_file("ovadvise.ini", file);
    g_auto(Result) study = run_ovadvise(*state, NULL, (char *[]){NULL});
    assert_contains(study.err, "using ovadvise.ini: sources, arguments, cflags, compiler");
    assert_int_equal(study.code, 0);
    assert_string_equal(text_at(study.json, "baseline.status"), "ok");
    assert_string_equal(text_at(study.json, "program.arguments.0"), "two words");
    g_autofree char *stored = query("studies.sqlite", "SELECT count(*) FROM studies");
    assert_string_equal(stored, "1");

    g_auto(Result) again = ovadvise(*state, "report");
    assert_contains(again.out, "main.c: ");
    assert_null(again.json);
    g_auto(Result) quiet = ovadvise(*state, "--dry-run", "-q");
    assert_string_equal(quiet.err, "");
    g_auto(Result) without = ovadvise(*state, "--no-config");
    assert_contains(without.err, "name the program");
    g_autofree char *after = read_file("ovadvise.ini");
    assert_string_equal(after, file);
}

/* Also any that is added later. */
static void every_option_is_a_key(void **state)
{
    char **no_keys = OV_WORDS("config", "no-config", "help", "version");
    for (const OvSubcommand *const *command = ov_commands; *command; command++) {
        for (size_t i = 0; ov_option_at(i); i++) {
            const OvOption *option = ov_option_at(i);
            if (!ov_command_reads_settings(*command) || !ov_command_takes(*command, option) ||
                ov_words_contain(no_keys, option->name)) {
                continue;
            }
            g_autofree char *file = g_strdup_printf("[%s]\n%s = %s\n", (*command)->name,
                                                    option->name, option->value ? "json" : "yes");
            g_autofree char *line = g_strdup_printf("%s --%s%s", (*command)->name, option->name,
                                                    option->value ? "=json" : "");
            write_file("ovadvise.ini", file);
            assert_means((*command)->name, line);
        }
    }
}

static void values_stay_as_typed(void **state)
{
    static const char signs[] = "\\#;=\"'[]$%*, \tn1";
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (int round = 0; round < 100; round++) {
        char value[12] = {0};
        for (size_t i = 0; i + 1 < sizeof value; i++) {
            value[i] = signs[g_rand_int_range(random, 0, (int)strlen(signs))];
        }
        g_autofree char *file =
            g_strdup_printf("ignore = %s\ncheck=%s\nignore = again\n", value, value);
        g_autofree char *quoted = g_shell_quote(g_strstrip(value));
        g_autofree char *line =
            g_strdup_printf("advise --ignore %s --ignore again --check %s", quoted, quoted);
        write_file("ovadvise.ini", file);
        assert_means("advise", line);
    }
}

static void files_as_people_save_them(void **state)
{
    static const char *const forms[] = {
        "[ovadvise]\nsources = a.c\nignore = Größe\nflag-set = -O3\nfresh = yes\n",
        "\xef\xbb\xbf[ovadvise]\r\nsources = a.c\r\nignore = Größe\r\nflag-set = -O3\r\nfresh\r\n",
        "sources=a.c\rignore=Größe\rflag-set=-O3\rfresh=1",
        "; caf\xe9\nsources = a.c\nignore = Gr\xf6\xdf\x65\nflag-set = -O3\nfresh = on\n",
        ("  # a = b\n\n [ OVADVISE ] ; all\n\tSources\t=\ta.c \t\n IGNORE =\xc2\xa0Größe\xc2\xa0\n"
         "[ovadvise]\nflag_set = -O3  \nfresh = True\ndry-run = no\n\n"),
    };
    static const char meaning[] = "advise a.c --ignore Größe --flag-set -O3 --fresh";
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        write_file("ovadvise.ini", forms[i]);
        assert_means("advise", meaning);
    }
    gsize length = 0;
    g_autofree char *wide = g_convert(forms[0], -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    assert_true(g_file_set_contents("ovadvise.ini", wide, (gssize)length, NULL));
    assert_means("advise", meaning);
}

static void paths_expand_as_in_a_shell(void **state)
{
    write_file("src/b.c", "");
    write_file("src/a.c", "");
    write_file("odd[1].c", "");
    write_file("odd1.c", "");
    write_file("ovadvise.ini", "sources = src/*.c 'my file.c'\nsources = odd[1].c\n"
                               "arguments = *\u00a0'#' \\;\narguments = {threads}\n"
                               "input = src/b*\ndb = ~/k.sqlite\n");
    g_autofree char *line = g_strdup_printf("advise src/a.c src/b.c 'my file.c' odd[1].c --input "
                                            "src/b.c --db '%s/k.sqlite' -- * '#' ';' {threads}",
                                            g_get_home_dir());
    assert_means("advise", line);
}

static void the_command_line_wins(void **state)
{
    write_file("ovadvise.ini", "sources = a.c\narguments = 1\nbudget = 5m\nignore = x\nignore = y\n"
                               "cflags = -Iold -DN=1\noutput = r.md\nquiet = yes\n");
    assert_means("advise --budget 1m --ignore z --cflags -DM --format json -v -- 2",
                 "advise a.c --budget 1m --ignore z --cflags -DM --format json -v -- 2");
    assert_means("inspect -DN=2 -Inew", "inspect a.c --budget 5m -o r.md -q --cflags -Inew "
                                        "--cflags '-Iold -DN=1' --cflags -DN=2");
}

static void each_command_takes_its_share(void **state)
{
    write_file("ovadvise.ini",
               "sources = a.c b.c\narguments = 9\ncompiler = gcc\ncompiler = icx\n"
               "target = grace\nfresh = yes\ndb = k\noutput = r.md\n"
               "[profile]\ncompiler = clang\narguments =\nfresh = no\nformat = csv\n"
               "[bench]\nquick = yes\n");
    assert_means("scale",
                 "scale a.c b.c --compiler gcc --compiler icx --fresh --db k -o r.md -- 9");
    assert_means("profile", "profile a.c b.c --compiler clang --db k --format csv");
    assert_means("inspect",
                 "inspect a.c b.c --compiler gcc --compiler icx --target grace --db k -o r.md");
    assert_means("compare", "compare --compiler gcc --compiler icx --fresh --db k -o r.md -- 9");
    assert_means("compare 1 2", "compare 1 2 --db k");
    assert_means("bench", "bench --quick --db k");
    assert_means("history", "history --db k");
}

static void another_program_is_not_mixed_in(void **state)
{
    write_file("ovadvise.ini", "sources = a.c b.c\narguments = 9\ndb = k\n[scale]\nthreads = 1\n");
    assert_means("advise ./b.c", "advise ./b.c --db k -- 9");
    assert_means("scale a.c other.c", "scale a.c other.c --db k");
    assert_means("profile --run ./app", "profile --run ./app --db k");
    assert_means("profile --run ./app --config ovadvise.ini", "profile --run ./app --db k -- 9");
    write_file("other.c", PROGRAM);
    g_auto(Result) result = ovadvise(*state, "other.c", "--dry-run", "-q", BRIEFLY);
    assert_contains(result.err, "ovadvise.ini is about another program");

    write_file("ovadvise.ini", "run = ./app 9\ntimeout = 9s\n");
    assert_means("profile a.c", "profile a.c");
    assert_means("profile --run './app 1'", "profile --run './app 1' --timeout 9s");
    write_file("ovadvise.ini", "sources = a.c\n[profile]\nrun = ./app\n");
    assert_means("profile", "profile --run ./app");
    write_file("any.ini", "budget = 5m\n");
    assert_means("advise a.c --config any.ini", "advise a.c --budget 5m");
}

static void faults_name_the_line(void **state)
{
    write_file("a.c", PROGRAM);
    static const char *const faults[][3] = {
        {"# hello\n\nbugdet = 1m\n", "ovadvise.ini:3: ", "the nearest is \"budget\""},
        {"[profil]\n", "ovadvise.ini:1: ", "the nearest is [profile]"},
        {"[inspect]\r\nstdin = x\r\n", "ovadvise.ini:2: ", "no effect under [inspect]"},
        {"quick = yes\n", "ovadvise.ini:1: ", "under [bench]"},
        {"help = yes\n", "ovadvise.ini:1: ", "only on the command line"},
        {"budget = 1m\n[scale]\n[ovadvise]\nbudget = 2m\n",
         "ovadvise.ini:4: ", "line 1 has set it"},
        {"budget\n", "ovadvise.ini:1: ", "budget = VALUE"},
        {"budget: 1m\n", "ovadvise.ini:1: ", "KEY = VALUE"},
        {"sources = a.c\n  b.c\n", "ovadvise.ini:2: ", "repeating its key"},
        {"sources = a.c \\\n", "ovadvise.ini:1: ", "repeating its key"},
        {"arguments = 5 ; small\n", "ovadvise.ini:1: ", "a line of its own"},
        {"arguments = 'five\n", "ovadvise.ini:1: ", "unclosed quote"},
        {"fresh = ture\n", "ovadvise.ini:1: ", "yes or no"},
        {"format = jsno\n", "ovadvise.ini:1: ", "the nearest is \"json\""},
        {"db =\n", "ovadvise.ini:1: ", "name a file"},
        {"sources = a.c\nthreads = 1\nbudget = soon\n", "ovadvise.ini:3: ", "90s"},
        {"sources = a.c\nthreads = 1\nthreads = 2,0\n", "ovadvise.ini:3: ", "from 1"},
        {"sources = a.c\nignore = x\nignore = (\n", "ovadvise.ini:3: ", "regular expression"},
        {"sources = a.c\nsources = *.cc\n", "ovadvise.ini:2: ", "*.cc"},
        {"sources = a.c\noutput = a.c\n", "ovadvise.ini:2: ", "overwrite"},
        {"sources = a.c\noutput = ovadvise.ini\n", "ovadvise.ini:2: ", "overwrite"},
        {"sources = a.c\nbudget = '1m'\n", "ovadvise.ini:2: ", "quotes are part of the value"},
        {"sources = a.c\nbudget = 1m ; short\n",
         "ovadvise.ini:2: ", "comment is part of the value"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        assert_refused(*state, faults[i][0], faults[i][1], faults[i][2]);
    }
}

static void other_faults_do_not_blame_the_file(void **state)
{
    write_file("a.c", PROGRAM);
    write_file("ovadvise.ini", "sources = a.c\nthreads = 0\nbudget = 2m\n");
    g_auto(Result) typed = ovadvise(*state, "--threads", "1", "--timeout", "soon");
    assert_contains(typed.err, "error: --timeout");
    g_auto(Result) absent = ovadvise(*state, "--config", "absent.ini");
    assert_contains(absent.err, "absent.ini");
    assert_int_equal(absent.code, 2);
    write_file("ovadvise.ini", "nonsense\n");
    g_auto(Result) help = ovadvise(*state, "--help");
    assert_int_equal(help.code, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_bare_command_repeats_the_study),
        fixture_test(every_option_is_a_key),
        fixture_test(values_stay_as_typed),
        fixture_test(files_as_people_save_them),
        fixture_test(paths_expand_as_in_a_shell),
        fixture_test(the_command_line_wins),
        fixture_test(each_command_takes_its_share),
        fixture_test(another_program_is_not_mixed_in),
        fixture_test(faults_name_the_line),
        fixture_test(other_faults_do_not_blame_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
