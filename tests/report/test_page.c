#include "report/figures.h"
#include "report/page.h"
#include "support/readers.h"

#include <string.h>

static char *table_of(OvFormat format, const char *cell)
{
    OvPage page = ov_page_start((OvStyle){format});
    OvTable table = ov_table_start("name|seconds", "lr");
    ov_table_row(&table);
    ov_table_cell(&table, "%s", cell);
    ov_table_take(&table, ov_figure(NAN));
    ov_page_table(&page, &table);
    return ov_page_finish(&page);
}

static void the_users_text_stays_text_and_unknown_is_no_zero(void **state)
{
    g_autofree char *text = table_of(OV_FORMAT_TEXT, "a\033[2J\xff");
    assert_string_equal(text, "  name       seconds\n  a\\x1b[2J\xef\xbf\xbd        -\n");
    g_autofree char *csv = table_of(OV_FORMAT_CSV, "=SUM(\"a\",b)");
    assert_string_equal(csv, "name,seconds\n\"'=SUM(\"\"a\"\",b)\",\n");
    g_autofree char *negative = table_of(OV_FORMAT_CSV, "-1.5");
    assert_string_equal(negative, "name,seconds\n-1.5,\n");
    g_autofree char *markdown = table_of(OV_FORMAT_MARKDOWN, "<b>|*p");
    assert_string_equal(markdown, "| name | seconds |\n|---|--:|\n| \\<b\\>\\|\\*p | - |\n");
}

static void a_wrapped_command_is_the_same_command(void **state)
{
    g_auto(GStrv) words = g_strdupv(OV_WORDS("printf", "[%s]"));
    for (int i = 0; i < 30; i++) {
        ov_words_addf(&words, i % 3 ? "it's word %d" : "word%d", i);
    }
    g_autofree char *command = ov_words_quote(words);
    OvPage page = ov_page_start((OvStyle){OV_FORMAT_TEXT});
    ov_page_commands(&page, OV_WORDS(command));
    g_autofree char *wrapped = ov_page_finish(&page);
    g_auto(GStrv) lines = g_strsplit(wrapped, "\n", -1);
    for (char **line = lines; *line; line++) {
        assert_in_range(strlen(*line), 0, 80);
    }
    g_autofree char *expected = run_tool(*state, words);
    g_autofree char *actual = run_tool(*state, OV_WORDS("sh", "-c", wrapped));
    assert_string_equal(actual, expected);
}

static void bounds_are_rounded_outwards(void **state)
{
    g_autofree char *speedup = ov_figure_speedup(&(OvSpeedup){1.256, 1.219, 1.301}, "");
    assert_string_equal(speedup, "1.26x (1.21 to 1.31)");
    g_autofree char *match = ov_figure_match(OV_MATCH_WITHIN_TOLERANCE, 1.2e-7);
    assert_string_equal(match, "results equal within 2e-07");
}

static void a_terminal_gets_progress_and_colour_unless_refused(void **state)
{
    copy_program("planted_gain.c", "main.c");
    char *const *study = OV_WORDS(OV_BINARY, "main.c", "--compiler", "gcc", "--flag-set", "-O2",
                                  "--db", "../terminal.sqlite");
    g_autofree char *coloured = on_a_terminal(*state, "NO_COLOR=", study);
    assert_contains(coloured, "s] Baseline: building\r\033[K");
    assert_contains(coloured, "\033[1mmain.c: no measurable gain");
    g_autofree char *plain = on_a_terminal(*state, "NO_COLOR=1", study);
    assert_contains(plain, "s] Baseline: building");
    assert_lacks(plain, "\033[1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_users_text_stays_text_and_unknown_is_no_zero),
        fixture_test(a_wrapped_command_is_the_same_command),
        cmocka_unit_test(bounds_are_rounded_outwards),
        fixture_test(a_terminal_gets_progress_and_colour_unless_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
