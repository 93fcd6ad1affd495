#include "db/connection.h"

#include "base/embedded.h"
#include "base/files.h"

enum {
    APPLICATION_ID = 0x6f766164, /* "ovad" */
    BUSY_TIMEOUT_MS = 10000,
};

char *ov_store_default_path(void)
{
    const char *chosen = g_getenv("OVADVISE_DB");
    return chosen && *chosen
               ? g_strdup(chosen)
               : g_build_filename(g_get_user_data_dir(), "ovadvise", "knowledge.sqlite", NULL);
}

bool ov_sql_fail(OvStore *store, GError **error)
{
    bool busy = sqlite3_errcode(store->db) == SQLITE_BUSY;
    return ov_fail(error, OV_ERROR_DATA, "%s: %s. %s", store->path, sqlite3_errmsg(store->db),
                   busy ? "Close the program that holds it, or choose another file with --db"
                        : "Choose another file with --db");
}

bool ov_sql_execute(OvStore *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || ov_sql_fail(store, error);
}

sqlite3_stmt *ov_sql_prepare(OvStore *store, const char *sql, GError **error)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) != SQLITE_OK) {
        ov_sql_fail(store, error);
    }
    return statement;
}

bool ov_sql_end(OvStore *store, bool succeeded, GError **error)
{
    if (succeeded && ov_sql_execute(store, "COMMIT", error)) {
        return true;
    }
    ov_sql_execute(store, "ROLLBACK", NULL);
    return false;
}

/* The text of each, in order: schema version N is the first N applied. */
static GPtrArray *migrations(void)
{
    GPtrArray *scripts = g_ptr_array_new();
    for (const OvEmbeddedFile *file = ov_embedded_files; file->name; file++) {
        if (g_str_has_prefix(file->name, "db/migrations/")) {
            g_ptr_array_add(scripts, (char *)file->start);
        }
    }
    return scripts;
}

static bool read_version(OvStore *store, guint newest, guint *version, GError **error)
{
    g_autoptr(sqlite3_stmt) query =
        ov_sql_prepare(store,
                       "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
                       " FROM pragma_user_version, pragma_application_id",
                       error);
    if (!query || (sqlite3_step(query) != SQLITE_ROW && !ov_sql_fail(store, error))) {
        return false;
    }
    *version = sqlite3_column_int(query, 0);
    bool blank =
        *version == 0 && sqlite3_column_int(query, 1) == 0 && sqlite3_column_int(query, 2) == 0;
    if (!blank && sqlite3_column_int(query, 1) != APPLICATION_ID) {
        return ov_fail(error, OV_ERROR_DATA,
                       "%s is another program's database. Choose another file with --db",
                       store->path);
    }
    return *version <= newest ||
           ov_fail(error, OV_ERROR_DATA,
                   "%s comes from a newer ovadvise (schema %u; this one knows %u). Upgrade, or "
                   "choose another file with --db",
                   store->path, *version, newest);
}

static bool migrate(OvStore *store, GError **error)
{
    g_autoptr(GPtrArray) scripts = migrations();
    guint version = 0;
    if (!read_version(store, scripts->len, &version, error)) {
        return false;
    }
    if (version == scripts->len) {
        return true;
    }
    /* Read again under the lock: another process may have got there first. */
    bool going = ov_sql_execute(store, "BEGIN IMMEDIATE", error) &&
                 read_version(store, scripts->len, &version, error);
    for (; going && version < scripts->len; version++) {
        going = ov_sql_execute(store, scripts->pdata[version], error);
    }
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %u",
                                             APPLICATION_ID, scripts->len);
    return ov_sql_end(store, going && ov_sql_execute(store, stamp, error), error);
}

OvStore *ov_store_open(const char *path, bool create, GError **error)
{
    g_autoptr(OvStore) store = g_new0(OvStore, 1);
    store->path = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(store->path);
    if (create && !ov_directory_make(parent, error)) {
        g_prefix_error(error, "choose another place with --db: ");
        return NULL;
    }
    bool on_disk = create || g_file_test(path, G_FILE_TEST_EXISTS);
    if (sqlite3_open(on_disk ? store->path : ":memory:", &store->db) != SQLITE_OK) {
        ov_sql_fail(store, error);
        return NULL;
    }
    /* The journal stays SQLite's default: WAL needs shared memory, which network file systems lack.
     */
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    bool ready = migrate(store, error) && ov_sql_execute(store, "PRAGMA foreign_keys = ON", error);
    return ready ? g_steal_pointer(&store) : NULL;
}

void ov_store_free(OvStore *store)
{
    if (store) {
        sqlite3_close(store->db);
        g_free(store->path);
        g_free(store);
    }
}
