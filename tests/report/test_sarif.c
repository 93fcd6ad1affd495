#include "report/report.h"
#include "support/shell.h"
#include "support/stored.h"

#include <string.h>
#include <unistd.h>

static const char PROGRAM[] = "#include <math.h>\n"
                              "#include <stdio.h>\n"
                              "static double data[1000], out[1000][1000];\n"
                              "void first(void)\n{\n"
                              "    for (int j = 0; j < 1000; j++)\n"
                              "        for (int i = 0; i < 1000; i++)\n"
                              "            out[i][j] = data[j] + 1;\n"
                              "}\n"
                              "int main(void)\n{\n"
                              "    first();\n"
                              "    printf(\"%g\\n\", out[5][5]);\n"
                              "}\n";

/* The offset of a position whose column counts UTF-16 units. */
static size_t offset_of(const char *text, long line, long column)
{
    const char *next = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0);
    for (; line > 1; line--) {
        next = strchrnul(next, '\n');
        assert_int_equal(*next++, '\n');
    }
    for (; column > 1; next = g_utf8_next_char(next)) {
        assert_true(*next && *next != '\n');
        column -= g_utf8_get_char(next) > 0xffff ? 2 : 1;
    }
    return next - text;
}

/* As an editor would. */
static char *fixed(const char *text, json_t *change)
{
    GString *result = g_string_new(NULL);
    size_t done = 0;
    json_t *replacements = at(change, "replacements");
    for (size_t i = 0; i < json_array_size(replacements); i++) {
        json_t *region = at(json_array_get(replacements, i), "deletedRegion");
        size_t begin = offset_of(text, (long)number_at(region, "startLine"),
                                 (long)number_at(region, "startColumn"));
        assert_true(begin >= done);
        g_string_append_len(result, text + done, (gssize)(begin - done));
        g_string_append(result, text_at(json_array_get(replacements, i), "insertedContent.text"));
        done = offset_of(text, (long)number_at(region, "endLine"),
                         (long)number_at(region, "endColumn"));
    }
    return g_string_free(g_string_append(result, text + done), FALSE);
}

static json_t *log_of(const OvStudy *study)
{
    g_autofree char *text = ov_report_study(study, (OvStyle){OV_FORMAT_SARIF});
    return json_loads(text, 0, NULL);
}

static OvFinding *add_finding(OvStudy *study, OvFindingStatus status, long line)
{
    OvFinding *finding = ov_finding_new();
    finding->rule = g_strdup("aliasing");
    finding->file = g_strdup("/home/user/sum/main.c");
    finding->line = line;
    finding->message = g_strdup("say so");
    finding->evidence = g_strdup("they may overlap");
    finding->status = status;
    finding->patch = g_strdup("--- a/main.c\n+++ b/main.c\n@@ -1 +1 @@\n-a\n+b\n");
    g_ptr_array_add(study->findings, finding);
    return finding;
}

static OvStudy *new_study(void)
{
    return made_up_study("main.c", "2031-01-31T12:00:00Z", 1);
}

static void a_prediction_has_a_place_a_rule_and_a_fix_that_equals_its_patch(void **state)
{
    write_file("repo/src dir/#1 \xc3\xa9%.c", PROGRAM);
    g_free(run_line(*state, "cd repo && git init -q && git add . && "
                            "git -c user.name=a -c user.email=a@b commit -qm first"));
    assert_int_equal(chdir("repo/src dir"), 0);
    g_auto(Result) made =
        ovadvise(*state, "inspect", "#1 \xc3\xa9%.c", "--compiler", "gcc", "-o", "../../a.sarif");
    assert_int_equal(made.code, 0);
    g_autoptr(json_t) log = json_load_file("../../a.sarif", 0, NULL);
    assert_string_equal(text_at(log, "version"), "2.1.0");
    json_t *run = at(log, "runs.0");
    assert_true(g_str_has_prefix(text_at(run, "originalUriBaseIds.%SRCROOT%.uri"), "file:///"));
    assert_true(g_str_has_suffix(text_at(run, "originalUriBaseIds.%SRCROOT%.uri"), "/repo/"));
    json_t *result = item_with(run, "results", "ruleId", "loop-order");
    json_t *place = at(result, "locations.0.physicalLocation");
    assert_string_equal(text_at(place, "artifactLocation.uri"), "src%20dir/%231%20%C3%A9%25.c");
    assert_between(number_at(place, "region.startLine"), 6, 7);
    assert_contains(text_at(result, "message.text"), "Predicted, not measured");
    assert_true(json_is_null(at(result, "properties.speedup")));
    json_t *rules = at(run, "tool.driver.rules");
    json_t *rule = json_array_get(rules, (size_t)number_at(result, "ruleIndex"));
    assert_string_equal(text_at(rule, "id"), "loop-order");
    assert_contains(text_at(rule, "help.markdown"), "## Before");
    for (size_t i = 0; i < json_array_size(rules); i++) { /* GitHub's limits */
        rule = json_array_get(rules, i);
        assert_in_range(strlen(text_at(rule, "shortDescription.text")), 12, 1024);
        assert_in_range(strlen(text_at(rule, "fullDescription.text")), 12, 1024);
    }

    g_auto(Result) study = ovadvise(*state, "report", "--format", "json");
    write_file("fix.patch",
               text_at(item_with(study.json, "findings", "rule", "loop-order"), "patch"));
    g_autofree char *patched = run_line(*state, "patch -s -p1 < fix.patch && cat ./*.c");
    g_autofree char *edited = fixed(PROGRAM, at(result, "fixes.0.artifactChanges.0"));
    assert_string_not_equal(edited, PROGRAM);
    assert_string_equal(edited, patched);

    g_autofree char *moved = g_strconcat("\xef\xbb\xbf/* new */\r\n\r\n", PROGRAM, NULL);
    write_file("#1 \xc3\xa9%.c", moved);
    g_auto(Result) again =
        ovadvise(*state, "inspect", "#1 \xc3\xa9%.c", "--compiler", "gcc", "--format", "sarif");
    json_t *later = item_with(again.json, "runs.0.results", "ruleId", "loop-order");
    assert_false(json_equal(at(later, "locations"), at(result, "locations")));
    assert_true(json_equal(at(later, "partialFingerprints"), at(result, "partialFingerprints")));
}

static void only_what_was_measured_has_a_speedup_and_no_failed_patch_is_a_fix(void **state)
{
    (void)state;
    static const struct {
        OvFindingStatus status;
        bool has_fix;
        const char *level, *words;
    } cases[] = {
        {OV_FINDING_PROVED, true, "warning", "Proved: 2.00x (1.50 to 2.50) with -O3, against -O2."},
        {OV_FINDING_NOT_TRIED, true, "note", "Tried, but undecided: 2.00x"},
        {OV_FINDING_PREDICTED, true, "note", "Predicted, not measured: -O3"},
        {OV_FINDING_NO_GAIN, false, "none", "no gain"},
        {OV_FINDING_SLOWER, false, "none", "slower"},
        {OV_FINDING_OUTPUT_CHANGED, false, "note", "results changed: -O3"},
        {OV_FINDING_BUILD_FAILED, false, "note", "did not build: -O3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(OvStudy) study = new_study();
        OvFinding *finding = add_finding(study, cases[i].status, 1);
        finding->remedy = g_strdup("-O3");
        finding->against = g_strdup("-O2");
        finding->speedup = ov_speedup_copy(&(OvSpeedup){2, 1.5, 2.5});
        g_autoptr(json_t) log = log_of(study);
        json_t *result = at(log, "runs.0.results.0");
        assert_string_equal(text_at(result, "level"), cases[i].level);
        assert_contains(text_at(result, "message.text"), cases[i].words);
        assert_int_equal(json_object_get(result, "fixes") != NULL, cases[i].has_fix);
        assert_int_equal(json_is_null(at(result, "properties.speedup")),
                         strstr(cases[i].words, ": -O3") != NULL);
        study->mode = OV_MODE_IMPORTED;
        g_autoptr(json_t) foreign = log_of(study);
        assert_null(json_object_get(at(foreign, "runs.0.results.0"), "fixes"));
    }
}

static void like_lines_keep_their_own_fingerprints_in_any_order(void **state)
{
    (void)state;
    g_autoptr(OvStudy) one = new_study();
    g_autoptr(OvStudy) other = new_study();
    add_finding(one, OV_FINDING_PROVED, 10);
    add_finding(one, OV_FINDING_PROVED, 20);
    add_finding(other, OV_FINDING_NO_GAIN, 25);
    add_finding(other, OV_FINDING_PREDICTED, 15);
    g_autoptr(json_t) a = log_of(one);
    g_autoptr(json_t) b = log_of(other);
    json_t *upper = at(a, "runs.0.results.0.partialFingerprints");
    assert_true(json_equal(upper, at(b, "runs.0.results.1.partialFingerprints")));
    assert_false(json_equal(upper, at(a, "runs.0.results.1.partialFingerprints")));
}

static void odd_places_and_text_and_a_failure_are_told_plainly(void **state)
{
    (void)state;
    g_autoptr(OvStudy) study = new_study();
    study->state = OV_STATE_FAILED;
    study->error = g_strdup("it crashed");
    set_text(&add_finding(study, OV_FINDING_NOT_TRIED, OV_UNKNOWN)->file, NULL);
    set_text(&add_finding(study, OV_FINDING_NOT_TRIED, 3)->file, "../a:b?\xff.h");
    set_text(&add_finding(study, OV_FINDING_NOT_TRIED, 3)->evidence, "f[0](x) {0} <b>\033");
    g_autoptr(json_t) log = log_of(study);
    json_t *run = at(log, "runs.0");
    assert_string_equal(text_at(run, "results.0.locations.0.physicalLocation.artifactLocation.uri"),
                        "main.c");
    assert_contains(text_at(run, "results.0.message.text"), "In the whole run");
    assert_string_equal(text_at(run, "results.1.locations.0.physicalLocation.artifactLocation.uri"),
                        "file:///home/user/a%3Ab%3F%FF.h");
    assert_contains(text_at(run, "results.2.message.text"), "f[0] (x) {{0}} <b>\\x1b");
    assert_contains(text_at(run, "results.2.message.markdown"), "f\\[0\\](x) {{0}} \\<b\\>");
    assert_true(json_is_false(at(run, "invocations.0.executionSuccessful")));
    assert_string_equal(text_at(run, "invocations.0.toolExecutionNotifications.0.message.text"),
                        "it crashed");
}

static char *random_text(GRand *random, const char *start, const char *line_end)
{
    static const char *const lines[] = {
        "", "  ", "\tx;", "-- y", "++ z", "@@ -1 +1 @@", "\\", "  \xf0\x9f\x98\x80\xc3\xa9", "}"};
    GString *text = g_string_new(start);
    for (int count = g_rand_int_range(random, 1, 30); count > 0; count--) {
        g_string_append(text, lines[g_rand_int_range(random, 0, G_N_ELEMENTS(lines))]);
        g_string_append(text, count > 1 || g_rand_boolean(random) ? line_end : "end");
    }
    return g_string_free(text, FALSE);
}

static void a_fix_makes_what_any_diff_makes(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 40; i++) {
        const char *start = i % 4 == 0 ? "\xef\xbb\xbf" : "";
        g_autofree char *before = random_text(random, start, i % 3 ? "\n" : "\r\n");
        g_autofree char *after = random_text(random, start, i % 3 ? "\n" : "\r\n");
        write_file("a/main.c", before);
        write_file("b/main.c", after);
        g_autoptr(OvStudy) study = new_study();
        OvFinding *finding = add_finding(study, OV_FINDING_PROVED, 1);
        g_free(finding->patch);
        finding->patch =
            run_line(*state, "diff -U%d -L a/main.c -L b/main.c a/main.c b/main.c || :", i % 5);
        g_autoptr(json_t) log = log_of(study);
        json_t *change = at(log, "runs.0.results.0.fixes.0.artifactChanges.0");
        assert_string_equal(text_at(change, "artifactLocation.uri"), "main.c");
        g_autofree char *edited = fixed(before, change);
        assert_string_equal(edited, after);
    }
}

static void what_is_no_study_refuses_the_format(void **state)
{
    g_auto(Result) history = ovadvise(*state, "history", "-o", "a.sarif");
    assert_int_equal(history.code, 2);
    assert_contains(history.err, "the format sarif shows one study");
    write_file("main.c", PROGRAM);
    g_auto(Result) plan = ovadvise(*state, "main.c", "--dry-run", "--format", "patch");
    assert_int_equal(plan.code, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_prediction_has_a_place_a_rule_and_a_fix_that_equals_its_patch),
        cmocka_unit_test(only_what_was_measured_has_a_speedup_and_no_failed_patch_is_a_fix),
        cmocka_unit_test(like_lines_keep_their_own_fingerprints_in_any_order),
        cmocka_unit_test(odd_places_and_text_and_a_failure_are_told_plainly),
        fixture_test(a_fix_makes_what_any_diff_makes),
        fixture_test(what_is_no_study_refuses_the_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
