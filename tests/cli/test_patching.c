/* A finding becomes a patch, is proved, and is applied. The gain is planted as sleeps. */
#include "support/cli.h"

#define STUDY(fixture, ...)                                                                        \
    ovadvise(fixture, "--compiler", "gcc", "--threads", "2", "--budget", "40s", "--format",        \
             "json", __VA_ARGS__)

static void a_patch_in_a_header_is_proved_and_only_apply_writes_it(void **state)
{
    write_file("inc/rows.h", "");
    copy_program("planted_imbalance.c", "inc/rows.h");
    write_file("main.c", "#include \"inc/rows.h\"\n");
    g_autofree char *before = read_file("inc/rows.h");
    g_auto(Result) result = STUDY(*state, "main.c");
    assert_int_equal(result.code, 0);
    json_t *advice = at(result.json, "recommendation");
    assert_string_equal(text_at(advice, "verdict"), "faster");
    assert_string_equal(text_at(advice, "output"), "identical");
    assert_contains(text_at(advice, "variant.patch"), "+#pragma omp parallel for schedule(");
    assert_true(json_is_null(at(result.json, "conservative.variant.patch")));
    json_t *finding = item_with(result.json, "findings", "rule", "barrier-imbalance");
    assert_string_equal(text_at(finding, "status"), "proved");
    assert_string_equal(text_at(finding, "patch"), text_at(advice, "variant.patch"));
    assert_lacks(result.out, "overlay");
    g_autofree char *untouched = read_file("inc/rows.h");
    assert_string_equal(untouched, before);

    g_auto(Result) log = ovadvise(*state, "report", "--format", "sarif");
    json_t *proved = item_with(log.json, "runs.0.results", "ruleId", "barrier-imbalance");
    assert_string_equal(text_at(proved, "level"), "warning");
    assert_true(json_equal(at(proved, "properties.speedup"), at(finding, "speedup")));
    assert_string_equal(text_at(proved, "fixes.0.artifactChanges.0.artifactLocation.uri"),
                        "inc/rows.h");

    g_auto(Result) text = ovadvise(*state, "report");
    assert_contains(text.out, "  ovadvise apply 1\n");
    g_auto(Result) applied = ovadvise(*state, "apply");
    assert_int_equal(applied.code, 0);
    g_autofree char *after = read_file("inc/rows.h");
    assert_lacks(after, "schedule(static)");
    g_autofree char *script =
        g_strconcat(text_at(advice, "build_command"), " && ", text_at(advice, "run_command"), NULL);
    g_autofree char *output = run_tool(*state, OV_WORDS("sh", "-c", script));
    assert_contains(output, "last sum = 3.3807289");

    g_auto(Result) saved = ovadvise(*state, "report", "-o", "it.patch");
    g_free(run_tool(*state, OV_WORDS("patch", "-R", "-p1", "-i", "it.patch")));
    g_autofree char *undone = read_file("inc/rows.h");
    assert_string_equal(undone, before);

    /* A search with more time than the last starts from its winner. */
    g_autofree char *database = database_path(*state);
    g_free(query(database, "UPDATE study SET budget = 1 RETURNING study"));
    g_auto(Result) longer = STUDY(*state, "main.c", "--budget", "6s");
    assert_null(item_with(longer.json, "warnings", "code", "not_searched"));
    assert_string_equal(text_at(longer.json, "trials.0.variant.patch"),
                        text_at(advice, "variant.patch"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_patch_in_a_header_is_proved_and_only_apply_writes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
