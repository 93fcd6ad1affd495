/* Random text, made of what each reader would act on, comes out of it as the same text. */
#include "report/page.h"
#include "support/readers.h"

#include <string.h>

static const char *const PIECES[] = {"a",
                                     "1",
                                     " ",
                                     "    ",
                                     "\t",
                                     "\n",
                                     "\r",
                                     "'",
                                     "\"",
                                     "\\",
                                     "!",
                                     "!!",
                                     "$x",
                                     "$(x)",
                                     "`",
                                     "```",
                                     "-",
                                     "--",
                                     "=",
                                     "=ls",
                                     ":=ls",
                                     "+",
                                     "@",
                                     "a@b.org",
                                     ";",
                                     ",",
                                     "%s",
                                     "*",
                                     "_",
                                     "~",
                                     "#",
                                     "|",
                                     "&amp;",
                                     "<b>",
                                     "<!--",
                                     ">",
                                     "[x]",
                                     "(y)",
                                     "{a,b}",
                                     ". ",
                                     ") ",
                                     "^",
                                     "www.a.org",
                                     "http://a.org",
                                     "\033[2J",
                                     "\a",
                                     "\x7f",
                                     "\xff",
                                     "\xc2\x9b",
                                     "\xe2\x80\xae",
                                     "\xe2\x80\xa8",
                                     "\xc3\xa9",
                                     "\xe6\xbc\xa2",
                                     "\xef\xbc\x9d"};

static char *random_text(GRand *random)
{
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 1, 5); count > 0; count--) {
        g_string_append(text, PIECES[g_rand_int_range(random, 0, G_N_ELEMENTS(PIECES))]);
    }
    return g_string_free(text, FALSE);
}

static void pasted_words_are_the_same_words_in_each_shell(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) expected = g_string_new(NULL);
    OvPage page = ov_page_start((OvStyle){OV_FORMAT_TEXT});
    for (int i = 0; i < 40; i++) {
        g_auto(GStrv) words = g_strdupv(OV_WORDS("printf", "<%s>"));
        for (int k = 0; k < 15; k++) {
            g_autofree char *word = random_text(random);
            ov_words_add(&words, word);
            g_string_append_printf(expected, "<%s>", word);
        }
        g_autofree char *command = ov_words_quote(words);
        ov_page_commands(&page, OV_WORDS(command));
        g_autofree char *nested = ov_word_quote(command);
        g_auto(GStrv) outer = NULL;
        g_auto(GStrv) inner = NULL;
        assert_true(ov_words_parse(&outer, nested, NULL) && ov_words_parse(&inner, outer[0], NULL));
        assert_true(ov_words_equal(inner, words));
    }
    g_autofree char *shown = ov_page_finish(&page);
    assert_inert(shown);
    assert_lacks(shown, "\t"); /* which would ask for completion */
    for (int shell = 0; shell < SHELL_COUNT; shell++) {
        g_autofree char *printed = paste(*state, shell, shown);
        assert_string_equal(printed, expected->str);
    }
}

static void the_users_own_command_is_broken_only_where_that_is_safe(void **state)
{
    static const char *const forms[] = {"echo \"%s\"", "echo \"$(echo \"%s\")\"", "echo a # %s",
                                        "echo \"`echo \"%s\"`\"", "echo \"it's\" '%s'"};
    g_autoptr(GString) words = g_string_new(NULL);
    for (int i = 0; i < 30; i++) {
        g_string_append(words, "echo ");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GString) command = g_string_new(forms[i]);
        g_string_replace(command, "%s", words->str, 0);
        OvPage page = ov_page_start((OvStyle){OV_FORMAT_TEXT});
        ov_page_commands(&page, OV_WORDS(command->str));
        g_autofree char *shown = ov_page_finish(&page);
        g_autofree char *expected = paste(*state, 0, command->str);
        g_autofree char *printed = paste(*state, 0, shown);
        assert_string_equal(printed, expected);
    }
}

static char *as_html(const char *text)
{
    g_autofree char *line = g_strstrip(ov_printable_line(text));
    GString *html = g_string_new(line);
    g_string_replace(html, "&", "&amp;", 0);
    g_string_replace(html, "<", "&lt;", 0);
    g_string_replace(html, ">", "&gt;", 0);
    g_string_replace(html, "\"", "&quot;", 0);
    return g_string_free(html, FALSE);
}

static void markdown_shows_the_text_and_makes_nothing_of_it(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) expected = g_string_new(NULL);
    OvPage page = ov_page_start((OvStyle){OV_FORMAT_MARKDOWN});
    for (int i = 0; i < 1500; i++) {
        g_autofree char *text = random_text(random);
        g_autofree char *html = as_html(text);
        if (!*html) {
            continue;
        }
        ov_page_heading(&page, text);
        ov_page_item(&page, "%s", text);
        ov_page_say(&page, "%s", text);
        OvTable table = ov_table_start("name", "l");
        ov_table_row(&table);
        g_autofree char *cell = g_strstrip(ov_printable_line(text));
        ov_table_cell(&table, "%s", cell);
        ov_page_table(&page, &table);
        g_string_append_printf(
            expected,
            "<h2>%s</h2>\n<ul>\n<li>%s</li>\n</ul>\n<p>%s</p>\n<table>\n<thead>\n"
            "<tr>\n<th>name</th>\n</tr>\n</thead>\n<tbody>\n<tr>\n<td>%s</td>\n"
            "</tr>\n</tbody>\n</table>\n",
            html, html, html, html);
    }
    g_autofree char *markdown = ov_page_finish(&page);
    assert_inert(markdown);
    g_autofree char *rendered = rendered_markdown(*state, markdown);
    g_auto(GStrv) lines = g_strsplit(rendered, "\n", -1);
    g_auto(GStrv) wanted = g_strsplit(expected->str, "\n", -1);
    for (size_t i = 0; wanted[i]; i++) {
        assert_non_null(lines[i]);
        assert_string_equal(lines[i], wanted[i]);
    }
}

static void no_cell_or_title_is_a_formula(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    OvPage page = ov_page_start((OvStyle){OV_FORMAT_CSV});
    for (int i = 0; i < 1500; i++) {
        g_autofree char *title = random_text(random);
        OvTable table = ov_table_start("name", NULL);
        ov_table_add_column(&table, "%s", title);
        ov_table_row(&table);
        ov_table_take(&table, random_text(random));
        ov_table_take(&table, random_text(random));
        ov_page_table(&page, &table);
    }
    g_autofree char *csv = ov_page_finish(&page);
    assert_inert(csv);
    assert_no_formula(*state, csv);
}

static void any_table_fits_and_keeps_each_cell(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int i = 0; i < 300; i++) {
        char alignment[16] = "";
        g_auto(GStrv) cells = NULL;
        OvTable table = ov_table_start("first", alignment);
        int columns = g_rand_int_range(random, 1, sizeof alignment);
        for (int k = 0; k < columns; k++) {
            alignment[k] = "rrrln"[g_rand_int_range(random, 0, 5)];
            if (k > 0) {
                ov_table_add_column(&table, "c%d", k);
            }
        }
        for (int k = 0; k < 3 * columns; k++) {
            if (k % columns == 0) {
                ov_table_row(&table);
            }
            int widest = alignment[k % columns] == 'r' ? 8 : 65;
            g_autofree char *padding = g_strnfill(g_rand_int_range(random, 0, widest), 'x');
            ov_words_addf(&cells, "(%d%s\xe6\xbc\xa2)", k, padding);
            ov_table_cell(&table, "%s", cells[k]);
        }
        OvPage page = ov_page_start((OvStyle){OV_FORMAT_TEXT});
        ov_page_table(&page, &table);
        g_autofree char *text = ov_page_finish(&page);
        assert_fits_the_page(text);
        for (char **cell = cells; cell && *cell; cell++) {
            assert_contains(text, *cell);
        }
    }
}

static void a_wide_matrix_continues_with_its_names(void **state)
{
    (void)state;
    OvTable table = ov_table_start("speedup|A|B|C|D|E|F|G", "lrrrrrrr");
    ov_table_row(&table);
    ov_table_cell(&table, "\xe6\xbc\xa2 clang-19 2t");
    for (int i = 0; i < 7; i++) {
        ov_table_cell(&table, "%d.00 ±10%%", i);
    }
    OvPage page = ov_page_start((OvStyle){OV_FORMAT_TEXT});
    ov_page_table(&page, &table);
    g_autofree char *text = ov_page_finish(&page);
    assert_string_equal(
        text,
        "  speedup                 A          B          C          D          E\n"
        "  \xe6\xbc\xa2 clang-19 2t  0.00 ±10%  1.00 ±10%  2.00 ±10%  3.00 ±10%  4.00 ±10%\n\n"
        "  speedup                 F          G\n"
        "  \xe6\xbc\xa2 clang-19 2t  5.00 ±10%  6.00 ±10%\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(pasted_words_are_the_same_words_in_each_shell),
        fixture_test(the_users_own_command_is_broken_only_where_that_is_safe),
        fixture_test(markdown_shows_the_text_and_makes_nothing_of_it),
        fixture_test(no_cell_or_title_is_a_formula),
        cmocka_unit_test(any_table_fits_and_keeps_each_cell),
        cmocka_unit_test(a_wide_matrix_continues_with_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
