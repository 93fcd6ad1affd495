/* What later releases must keep: stored knowledge bases, and the views. */
#include "support/stored.h"

#include <sqlite3.h>

/* Later schemas may add columns after these. */
static const char *const VIEWS[][2] = {
    {"studies", "study uid started command mode state is_imported was_busy program directory "
                "arguments source_hash git_commit is_dirty host cpu architecture cores series "
                "baseline_label baseline_threads baseline_seconds verdict label speedup "
                "speedup_low speedup_high seconds version"},
    {"trials", "study trial is_baseline label compiler flags env threads has_patch status "
               "duplicate_of output seconds runs speedup speedup_low speedup_high confirmed ranks"},
    {"runs", "study trial round purpose status output exit_code signal seconds user_seconds "
             "system_seconds foreign_seconds page_faults peak_kib"},
    {"findings", "study rule file line status message evidence coverage remedy speedup speedup_low "
                 "speedup_high has_patch against"},
    {"hot_functions", "study trial name module file line category coverage seconds "
                      "max_thread_seconds threads gflops"},
    {"hot_loops", "study trial loop parent function file line end_line coverage inclusive_coverage "
                  "seconds gflops vector_ratio vector_use"},
    {"loops", "study file line end_line function depth is_innermost directive coverage compiler "
              "flags code width_bits blocker reason"},
    {"kernel_cells", "study trial kernel variant compiler flag_set threads bytes status "
                     "duplicate_of output seconds speedup speedup_low speedup_high gflops gbytes "
                     "barrier_share"},
    {"roofs", "study kernel kind threads compiler bytes value"},
};

static void migrate(const char *path)
{
    g_autoptr(GError) error = NULL;
    ov_store_free(ov_store_open(path, true, &error));
    assert_no_error(error);
}

/* Whether all of `part` is in `whole`, which may have gained members. */
static bool is_within(json_t *part, json_t *whole)
{
    bool within = json_array_size(part) == json_array_size(whole);
    for (size_t i = 0; within && i < json_array_size(part); i++) {
        within = is_within(json_array_get(part, i), json_array_get(whole, i));
    }
    for (void *item = json_object_iter(part); within && item;
         item = json_object_iter_next(part, item)) {
        within = is_within(json_object_iter_value(item),
                           json_object_get(whole, json_object_iter_key(item)));
    }
    return json_is_array(part) || json_is_object(part) ? within : json_equal(part, whole);
}

static bool holds_column(sqlite3_stmt *row, int column, json_t *member)
{
    if (json_is_number(member) || json_is_boolean(member)) {
        return sqlite3_column_double(row, column) ==
               json_number_value(member) + json_is_true(member);
    }
    const char *text = (const char *)sqlite3_column_text(row, column);
    g_autoptr(
        json_t) stored = json_is_string(member) ? json_string(text) : json_loads(text, 0, NULL);
    return stored && is_within(stored, member);
}

/* Each value in the rows that `sql` finds for the study is in the item of the same place. */
static void assert_rows_kept(sqlite3 *db, const char *sql, long study, json_t *items)
{
    sqlite3_stmt *row = NULL;
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &row, NULL), SQLITE_OK);
    sqlite3_bind_int64(row, 1, study);
    size_t count = 0;
    for (; sqlite3_step(row) == SQLITE_ROW; count++) {
        json_t *item = json_is_array(items) ? json_array_get(items, count) : items;
        for (int i = 0; i < sqlite3_column_count(row); i++) {
            const char *name = sqlite3_column_name(row, i);
            bool is_key = g_str_equal(name, "study") || g_str_equal(name, "is_baseline");
            if (!is_key && sqlite3_column_type(row, i) != SQLITE_NULL &&
                !holds_column(row, i, json_object_get(item, name))) {
                fail_msg("study %ld lost %s of: %s", study, name, sql);
            }
        }
    }
    assert_int_equal(count, json_is_object(items) ? 1 : json_array_size(items));
    sqlite3_finalize(row);
}

static void assert_opens_whole(const char *path, const char *untouched)
{
    static const char *const parts[][2] = {
        {"SELECT * FROM study WHERE study = ?", "study"},
        {"SELECT * FROM trial WHERE study = ? AND is_baseline", "study.baseline"},
        {"SELECT * FROM trial WHERE study = ? AND NOT is_baseline ORDER BY id", "study.trials"},
        {"SELECT * FROM precedent WHERE study = ? ORDER BY rowid", "study.precedents"},
        {"SELECT * FROM run WHERE study = ? ORDER BY rowid", "runs"},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(OvStore) store = ov_store_open(path, false, &error);
    assert_no_error(error);
    g_autoptr(GPtrArray) lines = ov_store_history(store, &(OvStudyFilter){0}, 0, &error);
    assert_no_error(error);
    g_autofree char *count = g_strdup_printf("%u", lines->len);
    assert_query(untouched, "SELECT nullif(count(*), 0) FROM study", count);
    sqlite3 *db = NULL;
    sqlite3_open(untouched, &db);
    for (guint i = 0; i < lines->len; i++) {
        long id = ((OvSummary *)lines->pdata[i])->study;
        g_autoptr(OvParcel) parcel = ov_store_pack(store, id, &error);
        assert_no_error(error);
        g_autoptr(json_t) json = ov_record_to_json(&ov_parcel_type, parcel);
        for (size_t k = 0; k < G_N_ELEMENTS(parts); k++) {
            assert_rows_kept(db, parts[k][0], id, at(json, parts[k][1]));
        }
    }
    sqlite3_close(db);
}

/* It also fails if a released migration was edited. */
static void every_stored_schema_opens_whole(void **state)
{
    static const char layout[] =
        "SELECT group_concat(item, ' ') FROM (SELECT m.name || '.' || ifnull(c.name, '') AS item"
        "  FROM sqlite_master AS m LEFT JOIN pragma_table_info(m.name) AS c ORDER BY item)";
    migrate("new.sqlite");
    g_autofree char *newest = query("new.sqlite", "PRAGMA user_version");
    g_autofree char *expected = query("new.sqlite", layout);
    for (int version = 1; version <= g_ascii_strtoll(newest, NULL, 10); version++) {
        g_autofree char *path = g_strdup_printf("%d.sqlite", version);
        g_autofree char *untouched = g_strdup_printf("%d-untouched.sqlite", version);
        if (!restore_database(path, version) || !restore_database(untouched, version)) {
            fail_msg("schema %d is not stored; run tests/db/store_schema.sh", version);
        }
        assert_opens_whole(path, untouched);
        assert_query(path, layout, expected);
    }
}

static void the_views_keep_their_columns(void **state)
{
    g_autofree char *manual = read_file(OV_SOURCE_DIR "/docs/storage.md");
    migrate("k.sqlite");
    for (size_t i = 0; i < G_N_ELEMENTS(VIEWS); i++) {
        g_autofree char *sql = g_strdup_printf(
            "SELECT group_concat(name, ' ') FROM pragma_table_info('%s')", VIEWS[i][0]);
        assert_query("k.sqlite", sql, VIEWS[i][1]);
        g_autofree char *start = g_strdup_printf("\n| `%s` |", VIEWS[i][0]);
        assert_contains(manual, start);
        g_auto(GStrv) lines = g_strsplit(g_strrstr(manual, start) + 1, "\n", 2);
        g_auto(GStrv) columns = g_strsplit(VIEWS[i][1], " ", -1);
        for (char **column = columns + 1; *column; column++) {
            g_autofree char *quoted = g_strdup_printf("`%s`", *column);
            assert_contains(lines[0], quoted);
        }
    }
}

static void assert_number(const char *sql, double expected)
{
    g_autofree char *answer = query("k.sqlite", sql);
    assert_non_null(answer);
    assert_between(g_ascii_strtod(answer, NULL) / expected, 0.999999, 1.000001);
}

static void the_views_agree_with_the_reports(void **state)
{
    assert_true(restore_database("old.sqlite", 1));
    g_auto(Result) out = ovadvise(*state, "export", "--db", "old.sqlite", "-o", "all.json");
    g_auto(Result) in = ovadvise(*state, "import", "--db", "k.sqlite", "all.json");
    assert_int_equal(in.code, 0);
    g_autoptr(json_t) all = json_load_file("all.json", 0, NULL);
    json_t *bench = at(all, "export.0.study");
    json_t *advice = at(all, "export.1.study");
    json_t *profile = at(all, "export.4.study.baseline.profile");

    assert_number("SELECT count(*) FROM studies", (double)json_array_size(at(all, "export")));
    assert_number("SELECT speedup_low FROM studies WHERE study = 2",
                  number_at(advice, "recommendation.speedup.low"));
    assert_query("k.sqlite", "SELECT flags FROM trials WHERE study = 2 AND is_baseline",
                 "-O2 -fopenmp");
    assert_number("SELECT count(*) FROM trials WHERE study = 1",
                  (double)json_array_size(at(bench, "trials")));
    assert_number("SELECT count(*) FROM runs WHERE study = 2", number_at(advice, "runs"));
    assert_query("k.sqlite", "SELECT rule FROM findings WHERE study = 2",
                 text_at(advice, "findings.0.rule"));
    assert_query("k.sqlite", "SELECT against FROM findings WHERE study = 2",
                 text_at(advice, "findings.0.against"));
    assert_number("SELECT sum(coverage) FROM hot_functions WHERE study = 5", 100);
    assert_number("SELECT inclusive_coverage FROM hot_loops WHERE study = 5",
                  number_at(profile, "loops.0.inclusive_coverage"));
    assert_query("k.sqlite",
                 "SELECT compiler || ' ' || code FROM loops WHERE study = 2 AND is_innermost",
                 "gcc scalar");
    assert_number("SELECT gflops FROM kernel_cells WHERE trial = 0",
                  number_at(bench, "trials.0.kernel.gflops"));
    assert_number("SELECT count(seconds) FROM kernel_cells",
                  (double)json_array_size(at(bench, "trials")));
    assert_number("SELECT value FROM roofs", number_at(bench, "roofs.0.value"));
    assert_number("SELECT count(*) FROM roofs", (double)json_array_size(at(bench, "roofs")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(every_stored_schema_opens_whole),
        fixture_test(the_views_keep_their_columns),
        fixture_test(the_views_agree_with_the_reports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
