#include "db/precedents.h"

#include "db/connection.h"

static char *text_at(sqlite3_stmt *row, int column)
{
    return (char *)sqlite3_column_text(row, column);
}

void ov_store_scan_precedents(OvStore *store,
                              void (*visit)(const OvPrecedent *precedent, void *context),
                              void *context)
{
    g_autoptr(sqlite3_stmt) row = ov_sql_prepare(
        store,
        "SELECT study, name, is_kernel, source_hash, host, cpu, target, architecture, features "
        "FROM precedent WHERE name NOT NULL ORDER BY study DESC, rowid DESC",
        NULL);
    g_autoptr(GString) last_name = g_string_new(NULL);
    long last_study = OV_UNKNOWN;
    while (row && sqlite3_step(row) == SQLITE_ROW) {
        OvPrecedent precedent = {sqlite3_column_int64(row, 0),
                                 text_at(row, 1),
                                 sqlite3_column_int(row, 2),
                                 text_at(row, 3),
                                 text_at(row, 4),
                                 text_at(row, 5),
                                 text_at(row, 6),
                                 text_at(row, 7),
                                 text_at(row, 8)};
        if (precedent.study != last_study || !g_str_equal(precedent.name, last_name->str)) {
            last_study = precedent.study;
            g_string_assign(last_name, precedent.name);
            visit(&precedent, context);
        }
    }
}

GPtrArray *ov_store_precedents(OvStore *store, long study, const char *name)
{
    g_autoptr(sqlite3_stmt) query = ov_sql_prepare(
        store, "SELECT * FROM precedent WHERE study = ? AND name = ? ORDER BY rowid", NULL);
    GPtrArray *precedents = NULL;
    if (query) {
        sqlite3_bind_int64(query, 1, study);
        sqlite3_bind_text(query, 2, name, -1, SQLITE_STATIC);
        precedents = ov_sql_read(store, query, &ov_precedent_type, NULL);
    }
    return precedents ? precedents : g_ptr_array_new();
}
