#include "db/connection.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/home.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    APPLICATION_ID = 0x6f766164, /* "ovad" */

    /* A file that is locked from the start may stay so. Later there is a study to lose. */
    FIRST_WAIT_MS = 3000,
    LATER_WAIT_MS = 10000,

    LARGEST_CHECKED_BYTES = 32 << 20, /* a larger file takes too long to read whole */

    /* In SQLite's file header. */
    HEADER_BYTES = 100,
    READ_VERSION_AT = 19,
    WAL_VERSION = 2,
    APPLICATION_ID_AT = 68,
};

char *ov_store_default_path(void)
{
    const char *chosen = g_getenv("OVADVISE_DB");
    char *path = chosen && *chosen
                     ? g_strdup(chosen)
                     : ov_user_path("XDG_DATA_HOME", ".local/share", "ovadvise/knowledge.sqlite");
    return path ? path : g_strdup("");
}

static const char *remedy_for(int code)
{
    switch (code) {
    case SQLITE_BUSY:
        return "Close the program that holds it, or choose another file with --db";
    case SQLITE_READONLY:
        return "Make it and its directory writable, or choose another file with --db";
    case SQLITE_FULL:
        return "Free some space, or choose another file with --db";
    case SQLITE_CORRUPT:
        return "It is left as it is; move it aside, or choose another file with --db";
    default:
        return "Choose another file with --db";
    }
}

bool ov_sql_fail(OvStore *store, GError **error)
{
    return ov_fail(error, OV_ERROR_DATA, "%s: %s. %s", store->path, sqlite3_errmsg(store->db),
                   remedy_for(sqlite3_errcode(store->db)));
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

/* Writing to a damaged file could spoil what can still be saved from it. */
static bool check_pages(OvStore *store, GError **error)
{
    struct stat status;
    if (stat(store->path, &status) != 0 || status.st_size > LARGEST_CHECKED_BYTES) {
        return true;
    }
    g_autoptr(sqlite3_stmt) query = ov_sql_prepare(store, "PRAGMA quick_check(1)", error);
    if (!query || (sqlite3_step(query) != SQLITE_ROW && !ov_sql_fail(store, error))) {
        return false;
    }
    return g_strcmp0((const char *)sqlite3_column_text(query, 0), "ok") == 0 ||
           ov_fail(error, OV_ERROR_DATA, "%s: %s. %s", store->path, sqlite3_errstr(SQLITE_CORRUPT),
                   remedy_for(SQLITE_CORRUPT));
}

bool ov_sql_begin_writing(OvStore *store, GError **error)
{
    return ov_sql_execute(store, "BEGIN IMMEDIATE", error) &&
           (store->has_written || check_pages(store, error));
}

bool ov_sql_end(OvStore *store, bool succeeded, GError **error)
{
    bool writes = sqlite3_txn_state(store->db, NULL) == SQLITE_TXN_WRITE;
    if (succeeded && ov_sql_execute(store, "COMMIT", error)) {
        if (writes) {
            store->has_written = true;
            sqlite3_busy_timeout(store->db, LATER_WAIT_MS);
        }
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

static bool fail_as_foreign(const char *path, GError **error)
{
    return ov_fail(error, OV_ERROR_DATA,
                   "%s is another program's database. Choose another file with --db", path);
}

/* What SQLite would change by merely opening it: it takes a file of one byte for an empty one, and
 * folds a write-ahead log into its database. */
static bool check_header(const char *path, GError **error)
{
    static const char magic[] = "SQLite format 3";
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return ov_fail(error, OV_ERROR_DATA, "%s is not a regular file. %s", path,
                       remedy_for(SQLITE_NOTADB));
    }
    char header[HEADER_BYTES] = "";
    FILE *file = fopen(path, "rbe");
    size_t length = file ? fread(header, 1, sizeof header, file) : 0;
    if (file) {
        fclose(file);
    }
    if (length > 0 && memcmp(header, magic, sizeof magic) != 0) {
        return ov_fail(error, OV_ERROR_DATA, "%s: %s. %s", path, sqlite3_errstr(SQLITE_NOTADB),
                       remedy_for(SQLITE_NOTADB));
    }
    guint32 ours = GUINT32_TO_BE(APPLICATION_ID);
    return header[READ_VERSION_AT] != WAL_VERSION ||
           memcmp(header + APPLICATION_ID_AT, &ours, sizeof ours) == 0 ||
           fail_as_foreign(path, error);
}

/* The journal needs the directory. */
static bool is_read_only(OvStore *store)
{
    const char *file = sqlite3_db_filename(store->db, "main");
    g_autofree char *directory = file && *file ? g_path_get_dirname(file) : NULL;
    return directory && (sqlite3_db_readonly(store->db, "main") || access(directory, W_OK) != 0);
}

static int copy_pages(sqlite3 *from, sqlite3 *to)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    int step = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    return step;
}

/* Goes on with a temporary copy, which can be migrated. */
static bool work_on_copy(OvStore *store, GError **error)
{
    sqlite3 *original = g_steal_pointer(&store->db);
    int step =
        sqlite3_open("", &store->db) == SQLITE_OK ? copy_pages(original, store->db) : SQLITE_ERROR;
    sqlite3_close(original);
    return step == SQLITE_DONE || ov_sql_fail(store, error);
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
        return fail_as_foreign(store->path, error);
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
    bool read_only = is_read_only(store);
    /* Read again under the lock: another process may have got there first. */
    bool going = (!read_only || work_on_copy(store, error)) && ov_sql_begin_writing(store, error) &&
                 read_version(store, scripts->len, &version, error);
    for (; going && version < scripts->len; version++) {
        going = ov_sql_execute(store, scripts->pdata[version], error);
    }
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %u",
                                             APPLICATION_ID, scripts->len);
    return ov_sql_end(store, going && ov_sql_execute(store, stamp, error), error) &&
           (!read_only || ov_sql_execute(store, "PRAGMA query_only = ON", error));
}

OvStore *ov_store_open(const char *path, bool create, GError **error)
{
    if (!*path) {
        ov_fail(
            error, OV_ERROR_DATA,
            "there is no home directory for the database. Set HOME, or choose a file with --db");
        return NULL;
    }
    g_autoptr(OvStore) store = g_new0(OvStore, 1);
    store->path = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(store->path);
    if (create && !ov_directory_make(parent, error)) {
        g_prefix_error(error, "choose another place with --db: ");
        return NULL;
    }
    if (!check_header(store->path, error)) {
        return NULL;
    }
    bool on_disk = create || g_file_test(path, G_FILE_TEST_EXISTS);
    if (sqlite3_open(on_disk ? store->path : ":memory:", &store->db) != SQLITE_OK) {
        ov_sql_fail(store, error);
        return NULL;
    }
    /* The journal stays SQLite's default: WAL needs shared memory, which network file systems lack.
     */
    sqlite3_busy_timeout(store->db, FIRST_WAIT_MS);
    bool ready = migrate(store, error) && ov_sql_execute(store, "PRAGMA foreign_keys = ON", error);
    return ready ? g_steal_pointer(&store) : NULL;
}

bool ov_store_copy_to(OvStore *store, const char *path, GError **error)
{
    /* Nobody else knows the file yet, and a network file system may have no locks. */
    sqlite3 *copy = NULL;
    int code =
        sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, "unix-none");
    code = code == SQLITE_OK ? copy_pages(store->db, copy) : code;
    sqlite3_close(copy);
    return code == SQLITE_DONE || ov_fail(error, OV_ERROR_DATA, "cannot copy %s to %s: %s",
                                          store->path, path, sqlite3_errstr(code));
}

void ov_store_free(OvStore *store)
{
    if (store) {
        sqlite3_close(store->db);
        g_free(store->path);
        g_free(store);
    }
}
