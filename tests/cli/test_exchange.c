#include "support/stored.h"

#define THERE "--db", "there.db"
#define HERE "--db", "here.db"

static void succeed(Fixture *fixture, char *const *arguments)
{
    g_auto(Result) result = run_ovadvise(fixture, NULL, arguments);
    if (result.code != 0) {
        fail_msg("%s", result.err);
    }
}

static void assert_outcome(Fixture *fixture, char *file, const char *outcome)
{
    g_auto(Result) result = ovadvise(fixture, "import", file, HERE, "--format", "json");
    assert_string_equal(text_at(result.json, "imported.0.outcome"), outcome);
}

static void studies_arrive_whole_and_once(void **state)
{
    assert_true(restore_database("there.db", 1));
    succeed(*state, OV_WORDS("export", THERE, "-o", "all.json"));
    succeed(*state, OV_WORDS("import", HERE, "all.json", "all.json"));
    g_auto(Result) back = ovadvise(*state, "export", HERE);
    g_autoptr(json_t) sent = json_load_file("all.json", 0, NULL);
    for (size_t i = 0; i < json_array_size(at(sent, "export")); i++) {
        json_t *origin = at(json_array_get(at(back.json, "export"), i), "study.origin");
        assert_contains(text_at(origin, "file"), "/all.json");
        json_object_set(at(json_array_get(at(sent, "export"), i), "study"), "origin", origin);
    }
    assert_true(json_equal(sent, back.json));
    assert_true(json_array_size(at(sent, "export.1.runs")) > 10);

    for (char **database = OV_WORDS("here.db", "there.db"); *database; database++) {
        g_autofree char *before = file_digest(*database);
        g_auto(Result) again = ovadvise(*state, "import", "all.json", "--db", *database);
        assert_contains(again.out, "0 added, 0 updated");
        g_autofree char *after = file_digest(*database);
        assert_string_equal(after, before);
    }
    g_auto(Result) compared = ovadvise(*state, "compare", STORED_ADVICE, STORED_PROFILE, HERE);
    assert_contains(compared.out, "main (omp region");
    g_auto(Result) chosen = ovadvise(*state, "export", HERE, "--program", "kernels");
    assert_int_equal(json_array_size(at(chosen.json, "export")), 1);
    g_auto(Result) none = ovadvise(*state, "export", HERE, "--machine", "vax", "-o", "none.json");
    assert_int_equal(none.code, 1);
    assert_false(g_file_test("none.json", G_FILE_TEST_EXISTS));
}

static void an_export_survives_editors_and_pipes(void **state)
{
    static char script[] =
        "\"$0\" export --db there.db 3 | \"$0\" import --db here.db - 2>&1 >/dev/null;"
        "\"$0\" report --db there.db 3 --format json | sed 's/$/\\r/' >crlf.json;"
        "(printf '\\357\\273\\277'; cat crlf.json) >marked.json;"
        "iconv -f UTF-8 -t UTF-16 crlf.json >wide.json";
    assert_true(restore_database("there.db", 1));
    g_autofree char *said = run_tool(*state, OV_WORDS("sh", "-ec", script, OV_BINARY));
    assert_string_equal(said, "Imported as study 1.\n");
    assert_outcome(*state, "marked.json", "known");
    assert_outcome(*state, "wide.json", "known");
}

static void a_later_state_replaces_an_earlier(void **state)
{
    g_autoptr(OvStudy) study = made_up_study("a.c", "2021-03-01T12:00:00Z", 1);
    study->state = OV_STATE_RUNNING;
    study->seconds = 1.23456789951;
    save_with_runs("there.db", study);
    succeed(*state, OV_WORDS("report", THERE, "-o", "report.json"));
    succeed(*state, OV_WORDS("export", THERE, "-o", "first.json"));
    g_auto(Result) own = ovadvise(*state, "import", "report.json", THERE);
    assert_contains(own.err, "already here as study 1");
    study->seconds = 5;
    save_with_runs("there.db", study);
    succeed(*state, OV_WORDS("export", THERE, "-o", "second.json"));
    study->state = OV_STATE_COMPLETE;
    set_text(&study->uid, "as a bench has that continues it");
    save_with_runs("there.db", study);
    succeed(*state, OV_WORDS("export", THERE, "-o", "last.json"));

    assert_outcome(*state, "report.json", "added");
    assert_outcome(*state, "first.json", "updated");
    assert_outcome(*state, "second.json", "updated");
    assert_outcome(*state, "first.json", "known");
    assert_outcome(*state, "last.json", "updated");
    assert_outcome(*state, "second.json", "known");
    succeed(*state,
            OV_WORDS("import", "--db", "once.db", "second.json", "last.json", "first.json"));
    for (char **database = OV_WORDS("here.db", "once.db"); *database; database++) {
        assert_query(*database,
                     "SELECT max(study) || state || count(*) FROM studies JOIN runs USING (study)",
                     "1complete15");
    }
}

static void ids_inside_a_study_follow_it(void **state)
{
    g_autoptr(OvStudy) cited = made_up_study("a.c", "2021-03-01T12:00:00Z", 1);
    g_autoptr(OvStudy) citing = made_up_study("b.c", "2021-03-02T12:00:00Z", 1);
    g_autoptr(OvStudy) unrelated = made_up_study("c.c", "2021-03-03T12:00:00Z", 1);
    OvRoof *roof = ov_roof_new();
    OvPrecedent *evidence = ov_precedent_new();
    roof->kernel = g_strdup("fma-double");
    roof->bench = evidence->study = 1;
    g_ptr_array_add(citing->roofs, roof);
    g_ptr_array_add(citing->evidence, evidence);
    g_ptr_array_add(citing->precedents, ov_precedent_new());
    save_with_runs("there.db", cited);
    save_with_runs("there.db", citing);
    save_with_runs("here.db", unrelated);
    succeed(*state, OV_WORDS("export", THERE, "1", "-o", "cited.json"));
    succeed(*state, OV_WORDS("export", THERE, "2", "-o", "citing.json"));

    g_auto(Result) alone = ovadvise(*state, "import", HERE, "citing.json", "--format", "json");
    assert_true(json_is_null(at(alone.json, "roofs.0.bench")));
    assert_true(json_is_null(at(alone.json, "evidence.0.study")));
    succeed(*state, OV_WORDS("forget", HERE, "2"));
    g_auto(
        Result) last = ovadvise(*state, "import", HERE, "citing.json", "cited.json", "--format", "json");
    assert_string_equal(text_at(last.json, "program.name"), "a.c");
    assert_string_equal(text_at(last.json, "imported.0.program"), "b.c");
    write_file("empty.json", "{\"schema\": 1, \"export\": []}");
    g_auto(Result) empty = ovadvise(*state, "import", HERE, "empty.json");
    assert_contains(empty.err, "one study or more");
    g_auto(Result) both = ovadvise(*state, "report", HERE, "3", "--format", "json");
    assert_true(number_at(both.json, "roofs.0.bench") == 4);
    assert_true(number_at(both.json, "evidence.0.study") == 4);
    assert_true(number_at(both.json, "precedents.0.study") == 3);
}

static void an_imported_patch_is_only_shown(void **state)
{
    Fixture *fixture = *state;
    write_file("a.c", "old\n");
    g_autoptr(OvStudy) study = made_up_study("a.c", "2021-03-01T12:00:00Z", 1);
    set_text(&study->program->directory, fixture->directory);
    OvAdvice *advice = study->recommendation = ov_advice_new();
    advice->trial = 0;
    advice->label = g_strdup("\033]0;title\a");
    advice->variant = ov_variant_copy(study->baseline->variant);
    advice->variant->patch = g_strdup("+\033[2J\n");
    advice->build_command = g_strdup("touch ran");
    OvFileState *file = ov_file_state_new();
    *file = (OvFileState){g_strdup("a.c"), file_digest("a.c"),
                          g_compute_checksum_for_string(G_CHECKSUM_SHA256, "\033[2J\n", -1),
                          ov_bytes_escape("@@ -1 +1 @@\n-old\n+\033[2J\n")};
    g_ptr_array_add(advice->files, file);
    save_with_runs("there.db", study);
    succeed(fixture, OV_WORDS("export", THERE, "-o", "sent.json"));

    g_auto(Result) shown = ovadvise(fixture, "import", HERE, "sent.json");
    g_strdelimit(shown.out, "\n", ' ');
    assert_contains(shown.out, "sent.json on ");
    assert_contains(shown.out, "It was made on node1 (AMD EPYC 9654) on 2021-03-01");
    assert_lacks(shown.out, "ovadvise apply");
    assert_lacks(shown.out, "\033");
    g_auto(Result) patch = ovadvise(fixture, "report", HERE, "--format", "patch");
    assert_contains(patch.out, "\n+?[2J\n");
    g_auto(Result) refused = ovadvise(fixture, "apply", HERE);
    assert_int_equal(refused.code, 1);
    assert_contains(refused.err, "study 1 was imported");
    g_autofree char *source = read_file("a.c");
    assert_string_equal(source, "old\n");
    assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
}

static void assert_import_refused(Fixture *fixture, char *file, const char *cause)
{
    g_autofree char *before = file_digest("here.db");
    g_auto(Result) result = ovadvise(fixture, "import", HERE, "good.json", file);
    assert_int_equal(result.code, 1);
    assert_contains(result.err, file);
    assert_contains(result.err, cause);
    g_autofree char *after = file_digest("here.db");
    assert_string_equal(after, before);
}

static void a_failed_import_names_the_cause_and_changes_nothing(void **state)
{
    static const char *const edits[][4] = {
        {"export.1.study", "program", "null", "export[1]: study: \"program\" is missing"},
        {"export.1.study.trials.0", "seconds", "\"2\"", "trials[0]: \"seconds\" has a value of"},
        {"export.1.study.trials.0", "status", "null", "\"status\" is missing"},
        {"export.1.study.recommendation", "trial", "999", "none of the trials"},
        {"export.1.study", "started", "\"today\"", "\"started\" is not a time"},
        {"export.1.runs.0", "round", "-4", "runs[0]: \"round\" is out of range"},
        {"export.0.study.trials.1", "duplicate_of", "999", "trials[1] is no cell of a bench"},
        {"export.4.study.baseline.profile.loops.0", "parent", "999", "no loop around it"},
        {"", "schema", "2", "newer ovadvise"},
    };
    assert_true(restore_database("there.db", 1));
    succeed(*state, OV_WORDS("export", THERE, "-o", "good.json"));
    g_autoptr(OvStudy) own = made_up_study("a.c", "2021-03-01T12:00:00Z", 1);
    save_with_runs("here.db", own);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(json_t) edited = json_load_file("good.json", 0, NULL);
        json_object_set_new(at(edited, edits[i][0]), edits[i][1],
                            json_loads(edits[i][2], JSON_DECODE_ANY, NULL));
        json_dump_file(edited, "edited.json", 0);
        assert_import_refused(*state, "edited.json", edits[i][3]);
    }
    g_free(run_tool(*state, OV_WORDS("sh", "-c", "head -n 3 good.json >cut.json; : >empty.json")));
    succeed(*state, OV_WORDS("history", THERE, "-o", "list.json"));
    assert_import_refused(*state, "cut.json", "cut short");
    assert_import_refused(*state, "empty.json", "is empty");
    assert_import_refused(*state, "list.json", "neither an export nor a study");
    assert_import_refused(*state, "there.db", "is a database");
    assert_import_refused(*state, "absent.json", "No such file");

    /* The database itself fails, after four studies have gone in. */
    g_free(query("here.db", "CREATE TRIGGER full BEFORE INSERT ON summary WHEN new.study = 6"
                            " BEGIN SELECT raise(FAIL, 'disk is full'); END"));
    g_auto(Result) full = ovadvise(*state, "import", HERE, "good.json");
    assert_contains(full.err, "disk is full");
    assert_query("here.db", "SELECT count(*) || ' ' || (SELECT count(*) FROM run) FROM study",
                 "1 5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(studies_arrive_whole_and_once),
        fixture_test(an_export_survives_editors_and_pipes),
        fixture_test(a_later_state_replaces_an_earlier),
        fixture_test(ids_inside_a_study_follow_it),
        fixture_test(an_imported_patch_is_only_shown),
        fixture_test(a_failed_import_names_the_cause_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
