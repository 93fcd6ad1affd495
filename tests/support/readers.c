#include "support/readers.h"

#include "base/process.h"
#include "report/wrap.h"

#include <string.h>

void assert_inert(const char *text)
{
    assert_true(g_utf8_validate(text, -1, NULL));
    if (g_regex_match_simple("(?![\\n\\t])[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", text, 0, 0)) {
        g_autofree char *shown = g_strescape(text, "\n");
        fail_msg("a terminal would act on:\n%s", shown);
    }
}

void assert_fits_the_page(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (ov_text_width(*line, -1) > OV_PAGE_WIDTH &&
            !g_regex_match_simple(
                "^ {0,4}\\S+$|^ +['\"]|^    \\S|^ +\\d* \\||: (warning|note): ", *line, 0, 0)) {
            fail_msg("too wide:\n%s\nin:\n%s", *line, text);
        }
    }
}

static char *output_for(Fixture *fixture, char *const *argv, const char *input)
{
    g_autofree char *in = g_strconcat(fixture->directory, ".typed", NULL);
    g_autofree char *out = g_strconcat(fixture->directory, ".shown", NULL);
    write_file(in, input);
    OvCommand command = {.argv = argv, .stdin_path = in, .stdout_path = out, .timeout_s = 120};
    OvExit ending = {0};
    assert_true(ov_process_run(fixture->host, &command, &ending, NULL));
    if (ending.code != 0) {
        fail_msg("%s %s failed on:\n%s", argv[0], argv[2], input);
    }
    return read_file(out);
}

void assert_no_formula(Fixture *fixture, const char *csv)
{
    static char script[] = "import csv, re, sys\n"
                           "lines = sys.stdin.buffer.read().decode().split('\\n')\n"
                           "for mark in ',;':\n"
                           "    for cell in (c for line in lines for r in csv.reader([line], "
                           "delimiter=mark) for c in r):\n"
                           "        if re.match(r'\\s*[-=+@\\uff1d]', cell) and not "
                           "re.match(r'[-+.\\deE]+(,|$)', cell):\n"
                           "            print(cell)\n";
    g_autofree char *formulas =
        output_for(fixture, OV_WORDS("/usr/bin/python3", "-c", script), csv);
    assert_string_equal(formulas, "");
}

char *rendered_markdown(Fixture *fixture, const char *markdown)
{
    g_autofree char *html =
        output_for(fixture,
                   OV_WORDS("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e",
                            "strikethrough", "-e", "tasklist", "-e", "footnotes"),
                   markdown);
    GString *text = g_string_new(html);
    g_string_replace(text, "\n<!-- -->\n", "\n", 0);
    g_string_replace(text, "<!-- -->", "", 0);
    return g_string_free(text, FALSE);
}

char *paste(Fixture *fixture, int shell, const char *text)
{
    char *const *const shells[SHELL_COUNT] = {
        OV_WORDS("sh", "-i"), OV_WORDS("bash", "--norc", "-i"), OV_WORDS("zsh", "-f", "-i")};
    /* In a session of its own, it leaves the tester's terminal alone. */
    g_auto(GStrv) argv =
        g_strdupv(OV_WORDS("setsid", "-w", "env", "HISTFILE=", "ENV=", "LC_ALL=C.UTF-8"));
    ov_words_extend(&argv, shells[shell]);
    return output_for(fixture, argv, text);
}

char *on_a_terminal(Fixture *fixture, char *setting, char *const *words)
{
    g_autofree char *command = ov_words_quote(words);
    return run_tool(fixture, OV_WORDS("env", "TERM=xterm", "XDG_CACHE_HOME=/dev/null", setting,
                                      "script", "-qec", command, "/dev/null"));
}
