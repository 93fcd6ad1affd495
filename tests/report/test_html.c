/* The HTML report: its bytes, and then the cases of browser/ in a headless Chromium. */
/* CI: optimized. It starts ovadvise thirty times; db.mutations makes pages under the sanitizers. */
#include "report/report.h"
#include "support/stored.h"

#include <string.h>

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *next = strstr(text, part); next; next = strstr(next + 1, part)) {
        count++;
    }
    return count;
}

static char *page_of(const char *name)
{
    g_autoptr(OvStudy) study = made_up_study(name, "2031-01-31T12:00:00Z", 2);
    ov_warn(study->warnings, "odd", "%s", name);
    return ov_report_study(study, (OvStyle){OV_FORMAT_HTML});
}

static void no_text_adds_markup_or_a_hidden_character(void **state G_GNUC_UNUSED)
{
    static const char *const pieces[] = {
        "</script>", "<!--", "</pre>",  "</title>", "{{data}}",     "\\",           "\"", "&lt;",
        "\xff",      "\xc3", "\033[2J", "\r",       "\xe2\x80\xae", "\xe2\x80\xa8", "é",  "\\0"};
    g_autofree char *plain = page_of("plain.c");
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (int i = 0; i < 40; i++) {
        g_autoptr(GString) name = g_string_new("a");
        for (int k = 0; k < 6; k++) {
            g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        }
        g_autofree char *page = page_of(name->str);
        assert_true(g_utf8_validate(page, -1, NULL));
        assert_int_equal(count_of(page, "<"), count_of(plain, "<"));
        assert_int_equal(count_of(page, "\"blocks\":["), count_of(plain, "\"blocks\":["));
        assert_null(strpbrk(page, "\033\r"));
        assert_lacks(page, "\xe2\x80\xae");
        assert_lacks(page, "\xe2\x80\xa8");
    }
}

static void the_page_works_in_a_browser(void **state)
{
    g_autofree char *node = g_find_program_in_path("node");
    g_autofree char *chromium = g_find_program_in_path("chromium");
    if (!node || !chromium) {
        print_message("Skipped: %s is not on the PATH\n", node ? "chromium" : "node");
        g_clear_pointer(&node, g_free);
        g_clear_pointer(&chromium, g_free);
        skip();
    }
    assert_true(restore_database("stored.sqlite", 1));
    copy_program("root_sum.c", "sum.c");
    char cases[] = OV_SOURCE_DIR "/tests/report/browser/cases.js";
    g_autofree char *log = run_tool(*state, OV_WORDS(node, cases, chromium, OV_BINARY));
    print_message("%s", log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_text_adds_markup_or_a_hidden_character),
        fixture_test(the_page_works_in_a_browser),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
