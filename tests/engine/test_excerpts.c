/* The source that is kept with a finding. */
#include "engine/excerpts.h"
#include "support/cli.h"

#include <glib/gstdio.h>

static char *numbered_lines(int count, const char *line_end)
{
    GString *text = g_string_new(NULL);
    for (int line = 1; line <= count; line++) {
        g_string_append_printf(text, "%d%s", line, line_end);
    }
    return g_string_free(text, FALSE);
}

static void assert_excerpt(const char *bytes, long line, long end_line, long first,
                           const char *text)
{
    g_autoptr(OvExcerpt) excerpt = ov_excerpt_of(bytes, line, end_line);
    assert_int_equal(excerpt->first_line, first);
    assert_string_equal(excerpt->text, text);
}

static void it_ends_with_the_loop_or_the_file(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = numbered_lines(30, "\n");
    assert_excerpt(text, 5, 7, 3, "3\n4\n5\n6\n7\n");
    assert_excerpt(text, 1, OV_UNKNOWN, 1, "1\n2\n3\n4\n5\n6\n");
    assert_excerpt(text, 30, OV_UNKNOWN, 28, "28\n29\n30\n");
    assert_excerpt("1\n2", 2, 2, 1, "1\n2\n");
    assert_null(ov_excerpt_of(text, 31, OV_UNKNOWN));
    assert_null(ov_excerpt_of(text, OV_UNKNOWN, OV_UNKNOWN));
    assert_null(ov_excerpt_of("", 1, 1));
}

static void it_is_short_and_holds_its_line(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (int i = 0; i < 300; i++) {
        int count = g_rand_int_range(random, 1, 80);
        long line = g_rand_int_range(random, 1, count + 1);
        g_autofree char *text = numbered_lines(count, i % 2 ? "\r\n" : "\n");
        g_autoptr(OvExcerpt) excerpt = ov_excerpt_of(text, line, g_rand_int_range(random, -1, 99));
        g_auto(GStrv) lines = g_strsplit(excerpt->text, "\n", -1);
        g_autofree char *number = g_strdup_printf("%ld", line);
        assert_in_range(g_strv_length(lines), line - excerpt->first_line + 2, 18);
        assert_string_equal(lines[line - excerpt->first_line], number);
    }
}

static void a_file_as_people_save_it_reads_the_same(void **state G_GNUC_UNUSED)
{
    const char *const savings[] = {"\t/* café */\nx++;\n", "\xef\xbb\xbf\t/* café */\r\nx++;\r\n",
                                   "\t/* caf\xe9 */\r\nx++;"};
    for (size_t i = 0; i < G_N_ELEMENTS(savings); i++) {
        assert_excerpt(savings[i], 2, 2, 1, "\t/* café */\nx++;\n");
    }
    g_autofree char *wide = g_strnfill(5000, '\xe9');
    g_autoptr(OvExcerpt) cut = ov_excerpt_of(wide, 1, 1);
    assert_true(g_utf8_validate(cut->text, -1, NULL) && g_str_has_suffix(cut->text, "é...\n"));
    assert_int_equal(g_utf8_strlen(cut->text, -1), 204);
}

static void a_stored_study_outlives_its_source(void **state)
{
    copy_program("root_sum.c", "sum.c");
    g_auto(Result) made = ovadvise(*state, "inspect", "sum.c", "--compiler", "gcc");
    assert_int_equal(made.code, 0);
    assert_true(g_str_has_suffix(made.out, " -o report.html\n"));
    g_autofree char *source = read_file("sum.c");
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    assert_int_equal(g_remove("sum.c"), 0);
    g_auto(Result) stored = ovadvise(*state, "report", "--format", "json");
    size_t first = (size_t)number_at(stored.json, "findings.0.excerpt.first_line");
    const char *text = text_at(stored.json, "findings.0.excerpt.text");
    assert_true(g_str_has_prefix(text, lines[first - 1]));
    assert_contains(source, text);
    assert_contains(text, "sqrt(");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_ends_with_the_loop_or_the_file),
        cmocka_unit_test(it_is_short_and_holds_its_line),
        cmocka_unit_test(a_file_as_people_save_it_reads_the_same),
        fixture_test(a_stored_study_outlives_its_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
