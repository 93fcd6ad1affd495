#include "support/cli.h"

#include "base/files.h"
#include "support/schema.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void result_clear(Result *result)
{
    g_free(result->out);
    g_free(result->err);
    json_decref(result->json);
}

char *database_path(Fixture *fixture)
{
    return g_strconcat(fixture->directory, ".home/knowledge.sqlite", NULL);
}

static void check_written_json(char *const *arguments)
{
    for (char *const *word = arguments; *word && word[1]; word++) {
        if (g_str_equal(*word, "-o") && g_str_has_suffix(word[1], ".json") &&
            g_file_test(word[1], G_FILE_TEST_IS_REGULAR)) {
            g_autoptr(json_t) document = json_load_file(word[1], 0, NULL);
            check_json_at_exit(arguments, document);
        }
    }
}

/* Each test has its own builds, but the compilers are probed once for all. */
static void share_probes(const Fixture *fixture)
{
    static const char shared[] = OV_TEST_CACHE "/ovadvise/probes";
    g_autofree char *cache = g_strconcat(fixture->directory, ".home/cache/ovadvise", NULL);
    g_autofree char *link = g_build_filename(cache, "probes", NULL);
    if (!g_file_test(cache, G_FILE_TEST_EXISTS)) {
        assert_true(ov_directory_make(shared, NULL) && ov_directory_make(cache, NULL));
        assert_int_equal(symlink(shared, link), 0);
    }
}

Result run_ovadvise(Fixture *fixture, char *const *env, char *const *arguments)
{
    g_autofree char *out = g_strconcat(fixture->directory, ".out", NULL);
    g_autofree char *err = g_strconcat(fixture->directory, ".err", NULL);
    g_autofree char *database = database_path(fixture);
    g_auto(GStrv) argv = NULL;
    g_auto(GStrv) changes = g_strdupv(OV_WORDS("CC", "CXX", "FC", "OMP_NUM_THREADS", "NO_COLOR"));
    share_probes(fixture);
    ov_words_add(&argv, OV_BINARY);
    ov_words_extend(&argv, arguments);
    ov_words_addf(&changes, "OVADVISE_DB=%s", database);
    ov_words_addf(&changes, "XDG_CACHE_HOME=%s.home/cache", fixture->directory);
    ov_words_extend(&changes, env);
    OvCommand command = {.argv = argv, .env = changes, .stdout_path = out, .stderr_path = err};
    OvExit ending = {0};
    g_autoptr(GError) error = NULL;
    ov_process_run(fixture->host, &command, &ending, &error);
    assert_no_error(error);
    Result result = {ending.code, read_file(out), read_file(err), NULL};
    result.json = json_loads(result.out, 0, NULL);
    check_json_at_exit(arguments, result.json);
    if (ending.code == 0) {
        check_written_json(arguments);
    }
    assert_lacks(result.err, "Sanitizer");
    assert_lacks(result.err, "runtime error");
    assert_lacks(result.err, "CRITICAL");
    assert_lacks(result.err, "GLib-WARNING");
    return result;
}

char *query(const char *database, const char *sql)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    assert_int_equal(sqlite3_open(database, &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
    int step = sqlite3_step(statement);
    assert_true(step == SQLITE_ROW || step == SQLITE_DONE);
    char *answer = g_strdup(step == SQLITE_ROW ? (char *)sqlite3_column_text(statement, 0) : NULL);
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return answer;
}

void assert_query(const char *database, const char *sql, const char *expected)
{
    g_autofree char *answer = query(database, sql);
    assert_string_equal(answer ? answer : "", expected);
}

json_t *at(json_t *root, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    json_t *value = root;
    for (char **step = steps; *step; step++) {
        value = json_is_array(value) ? json_array_get(value, atoi(*step))
                                     : json_object_get(value, *step);
    }
    if (!value) {
        fail_msg("no %s in %s", path, root ? json_dumps(root, JSON_INDENT(1)) : "what is not JSON");
    }
    return value;
}

const char *text_at(json_t *root, const char *path)
{
    const char *text = json_string_value(at(root, path));
    return text ? text : "(no text)";
}

double number_at(json_t *root, const char *path)
{
    json_t *value = at(root, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

json_t *item_with(json_t *root, const char *path, const char *member, const char *text)
{
    json_t *array = at(root, path);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (strstr(text_at(json_array_get(array, i), member), text)) {
            return json_array_get(array, i);
        }
    }
    return NULL;
}

const char *warning_of(const Result *result, const char *code)
{
    json_t *warning = item_with(result->json, "warnings", "code", code);
    return warning ? text_at(warning, "message") : NULL;
}
