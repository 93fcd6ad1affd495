/* The explain command, and whether the rules agree with their own examples. */
#include "report/explanation.h"
#include "rules/rule.h"
#include "support/cli.h"
#include "support/reviewed.h"

#include <string.h>

static const char FLAG_MARK[] = "// Build with ";

static guint findings_in(Fixture *fixture, const char *rule, const char *code)
{
    g_autofree char *flag = NULL;
    if (g_str_has_prefix(code, FLAG_MARK)) {
        flag = g_strndup(code + strlen(FLAG_MARK), strcspn(code + strlen(FLAG_MARK), "\n"));
    }
    write_file("example.c", code);
    g_auto(Reviewed) reviewed = reviewed_read(fixture, "example.c");
    assert_int_equal(reviewed.syntax->problems->len, 0);
    if (rule_asks_compilers(rule)) {
        reviewed_judge(fixture, &reviewed, "example.c", flag, false);
    }
    reviewed_apply(&reviewed, NULL);
    return reviewed_count(&reviewed, rule);
}

static void each_before_fires_and_each_after_is_silent(void **state)
{
    for (const OvRule *const *rule = ov_rules; *rule; rule++) {
        const char *id = (*rule)->id;
        g_autoptr(OvExplanation) explanation = ov_explanation_of(id);
        if ((*rule)->review && findings_in(*state, id, explanation->before) != 1) {
            fail_msg("%s does not fire once on its own example", id);
        }
        if ((*rule)->review && findings_in(*state, id, explanation->after) != 0) {
            fail_msg("%s fires on its own remedy", id);
        }
    }
}

static void every_rule_is_listed_documented_and_fits_the_screen(void **state)
{
    g_auto(Result) list = ovadvise(*state, "explain");
    g_autofree char *manual = read_file(OV_SOURCE_DIR "/docs/rules.md");
    assert_int_equal(list.code, 0);
    for (const OvRule *const *rule = ov_rules; *rule; rule++) {
        assert_contains(list.out, (*rule)->id);
        assert_contains(manual, (*rule)->id);
        g_autoptr(OvExplanation) explanation = ov_explanation_of((*rule)->id);
        g_autofree char *text = ov_report_explanation(explanation, (OvStyle){OV_FORMAT_TEXT});
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++) {
            assert_in_range(strlen(*line), 0, 80);
        }
    }
}

static void a_rule_comes_in_each_format(void **state)
{
    g_auto(Result) text = ovadvise(*state, "explain", "fp-reduction");
    assert_contains(text.out, "After\n    double dot(");
    g_auto(Result) markdown = ovadvise(*state, "explain", "fp-reduction", "--format", "markdown");
    assert_contains(markdown.out, "## Before");
    g_auto(Result) json = ovadvise(*state, "explain", "fp-reduction", "--format", "json");
    assert_contains(text_at(json.json, "after"), "#pragma omp simd reduction(+:sum)");
    assert_lacks(text_at(json.json, "before"), "#pragma");
    g_auto(Result) all = ovadvise(*state, "explain", "--format", "json");
    assert_non_null(item_with(all.json, "rules", "rule", "thread-count"));
}

static void wrong_usage_says_what_would_do(void **state)
{
    g_auto(Result) unknown = ovadvise(*state, "explain", "soa");
    assert_int_equal(unknown.code, 2);
    assert_string_equal(unknown.out, "");
    assert_contains(unknown.err, "aos-to-soa");
    g_auto(Result) two = ovadvise(*state, "explain", "aliasing", "loop-order");
    assert_int_equal(two.code, 2);
    assert_contains(two.err, "leave out loop-order");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(each_before_fires_and_each_after_is_silent),
        fixture_test(every_rule_is_listed_documented_and_fits_the_screen),
        fixture_test(a_rule_comes_in_each_format),
        fixture_test(wrong_usage_says_what_would_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
