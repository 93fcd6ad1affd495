/* Names, source and output that are full of markup and controls, through every command. */
#include "support/readers.h"
#include "support/shell.h"
#include "support/stored.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ODD "=1+1;=2 <img>[a](b) it's $(touch ran) !! \033[2J\xc2\x9b\xe2\x80\xae"
static char source[] = "./-" ODD "\n.c";
static char database[] = "../my  " ODD ".sqlite";
static char argument[] = "@" ODD "\xff\t";
static char data[] = "< " ODD ".json";

static const char PROGRAM[] = "#include <stdio.h>\n#include <stdlib.h>\n#include <omp.h>\n"
                              "static double out[300][300];\n"
                              "int main(int argc, char **argv)\n{\n"
                              "    for (int j = 0; j < 300; j++) /* " ODD " ``` */\n"
                              "        for (int i = 0; i < 300; i++)\n"
                              "            out[i][j] = j + argc;\n"
                              "    printf(\"%s time: %.9f s\\n\", \"" ODD "\", omp_get_wtime());\n"
                              "    printf(\"%g %s\\n\", out[5][argc], argv[1]);\n"
                              "    fputs(\"" ODD "\\novadvise: forged\\n\", stderr);\n"
                              "    return getenv(\"FAIL\") != NULL;\n}\n";

#define STUDY source, "--compiler", "gcc", "--threads", "1", "-v", "--db", database
#define ARGUMENTS "--", argument

static void enter_odd_directory(void)
{
    assert_true(mkdir(ODD, 0700) == 0 && chdir(ODD) == 0);
    write_file(source, PROGRAM);
}

typedef struct {
    GString *markdown, *csv; /* gathered, so that each reader starts once */
} Seen;

static void check_run(Fixture *fixture, char *const *env, char *const *arguments, int code)
{
    g_auto(Result) result = run_ovadvise(fixture, env, arguments);
    assert_inert(result.out);
    assert_inert(result.err);
    assert_lacks(result.err, "\novadvise: forged");
    if (result.code != code) {
        fail_msg("%s ended with %d:\n%s", arguments[0], result.code, result.err);
    }
}

static void check_formats(Fixture *fixture, Seen *seen, char *const *command, char *const *formats)
{
    for (; *formats; formats++) {
        g_auto(GStrv) arguments = g_strdupv((GStrv)command);
        ov_words_extend(&arguments, OV_WORDS("--db", database, "--format", *formats));
        g_auto(Result) result = run_ovadvise(fixture, NULL, arguments);
        assert_int_equal(result.code, 0);
        assert_inert(result.out);
        assert_inert(result.err);
        if (g_str_equal(*formats, "text")) {
            assert_fits_the_page(result.out);
        } else if (g_str_equal(*formats, "markdown")) {
            g_string_append_printf(seen->markdown, "%s\n", result.out);
        } else if (g_str_equal(*formats, "csv")) {
            g_string_append(seen->csv, result.out);
        }
        json_t *runs = json_object_get(result.json, "runs");
        json_t *results = json_object_get(json_array_get(runs, 0), "results");
        for (size_t i = 0; i < json_array_size(results); i++) {
            g_string_append_printf(seen->markdown, "%s\n\n",
                                   text_at(json_array_get(results, i), "message.markdown"));
        }
    }
}

static void every_command_and_format_shows_them_as_text(void **state)
{
    enter_odd_directory();
    check_run(*state, NULL, OV_WORDS("inspect", STUDY), 0);
    check_run(*state, NULL,
              OV_WORDS("advise", STUDY, "--flag-set", "-O1 '-DX=\033<img>'", ARGUMENTS), 0);
    check_run(*state, NULL, OV_WORDS("profile", STUDY, ARGUMENTS), 0);
    check_run(*state, OV_WORDS("FAIL=1"), OV_WORDS("advise", STUDY, ARGUMENTS), 1);
    check_run(*state, NULL, OV_WORDS("scale", STUDY, "--cflags", "'-Dout=\033<img>'"), 1);
    check_run(*state, NULL, OV_WORDS("export", "1", "--db", database, "-o", data), 0);
    check_run(*state, NULL, OV_WORDS("import", "-q", data), 0);
    check_run(*state, NULL, OV_WORDS("import", ODD), 1);
    check_run(*state, NULL, OV_WORDS(ODD), 2);
    check_run(*state, NULL, OV_WORDS("--" ODD), 2);

    g_autoptr(GString) markdown = g_string_new(NULL);
    g_autoptr(GString) csv = g_string_new(NULL);
    Seen seen = {markdown, csv};
    for (char **id = OV_WORDS("1", "2", "3", "4", "5"); *id; id++) {
        check_formats(*state, &seen, OV_WORDS("report", *id),
                      OV_WORDS("text", "markdown", "csv", "json", "sarif", "html"));
    }
    char *const *formats = OV_WORDS("text", "markdown", "csv", "json");
    check_formats(*state, &seen, OV_WORDS("history"), formats);
    check_formats(*state, &seen, OV_WORDS("history", "--program", source), OV_WORDS("markdown"));
    check_formats(*state, &seen, OV_WORDS("compare", "2", "3"), formats);
    check_formats(*state, &seen, OV_WORDS("profile", STUDY, "--dry-run"), formats);

    assert_contains(csv->str, "1+1;'=2");
    assert_no_formula(*state, csv->str);
    g_autofree char *html = rendered_markdown(*state, markdown->str);
    assert_contains(html, "&lt;img&gt;[a](b)");
    assert_false(g_regex_match_simple(
        "<(?!/?(h1|h2|p|ul|li|pre|code|table|thead|tbody|tr|th|td)( align=\"right\")?>)", html, 0,
        0));
}

/* The indented block that follows `lead`. */
static char *commands_after(const char *report, const char *lead)
{
    assert_contains(report, lead);
    const char *start = strstr(strstr(report, lead), "\n  ") + 1;
    const char *end = strstr(start, "\n\n");
    return g_strdup_printf("%.*s\n", end ? (int)(end - start) : (int)strlen(start), start);
}

static void the_offered_commands_work_when_pasted(void **state)
{
    enter_odd_directory();
    write_file(data, "");
    g_auto(
        Result) result = ovadvise(*state, STUDY, "--flag-set", "-O2", "--stdin", data, ARGUMENTS);
    g_autofree char *commands = commands_after(result.out, "no measurable");
    g_autofree char *details = commands_after(result.out, "Details:");
    g_autofree char *folder = g_path_get_dirname(OV_BINARY);
    g_autofree char *quoted = ov_word_quote(folder);
    g_autofree char *typed = g_strdup_printf("PATH=%s:$PATH\n%s%s", quoted, commands, details);
    for (int shell = 0; shell < SHELL_COUNT; shell++) {
        g_autofree char *printed = paste(*state, shell, typed);
        assert_contains(printed, "\n4 @" ODD "\xff\t\n");
        assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
        g_free(run_line(*state, "rm report.html ./=*"));
    }
}

/* What a terminal gets, without the code that clears our progress line. */
static char *shown_by(Fixture *fixture, char *const *words)
{
    g_autofree char *raw = on_a_terminal(fixture, "NO_COLOR=1", words);
    GString *shown = g_string_new(raw);
    g_string_replace(shown, "\r\033[K", "\n", 0);
    g_string_replace(shown, "\r\n", "\n", 0);
    return g_string_free(shown, FALSE);
}

static void a_terminal_gets_no_control_from_progress_or_from_a_patch(void **state)
{
    enter_odd_directory();
    g_autofree char *progress =
        shown_by(*state, OV_WORDS(OV_BINARY, "compare", source, "--compiler", "gcc", "--flag-set",
                                  "-O1", "--flag-set", "-O2", "--threads", "1", "--db", database));
    assert_contains(progress, " s] ");
    assert_inert(progress);

    g_autoptr(OvStudy) study = made_up_study("main.c", "2031-01-31T12:00:00Z", 1);
    study->recommendation = ov_advice_new();
    OvFileState *file = ov_file_state_new();
    file->path = g_strdup("main.c");
    file->hunks = ov_bytes_escape("@@ -1 +1 @@\n-\033[2J\n+b\n");
    g_ptr_array_add(study->recommendation->files, file);
    save_with_runs("k.sqlite", study);
    g_auto(Result) piped = ovadvise(*state, "report", "--db", "k.sqlite", "--format", "patch");
    assert_contains(piped.out, "\n-\033[2J\n");
    g_autofree char *shown =
        shown_by(*state, OV_WORDS(OV_BINARY, "report", "--db", "k.sqlite", "--format", "patch"));
    assert_contains(shown, "\n-\\x1b[2J\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(every_command_and_format_shows_them_as_text),
        fixture_test(the_offered_commands_work_when_pasted),
        fixture_test(a_terminal_gets_no_control_from_progress_or_from_a_patch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
