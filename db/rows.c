#include "db/connection.h"

#include "base/words.h"
#include "model/record_json.h"

#include <stdlib.h>

static bool is_stored_as_json(OvFieldKind kind)
{
    return kind == OV_FIELD_WORDS || kind == OV_FIELD_SETTINGS || kind == OV_FIELD_RECORD ||
           kind == OV_FIELD_LIST;
}

static void bind_value(sqlite3_stmt *statement, int index, const json_t *value)
{
    if (json_is_string(value)) {
        sqlite3_bind_text(statement, index, json_string_value(value), -1, SQLITE_TRANSIENT);
    } else if (json_is_real(value)) {
        sqlite3_bind_double(statement, index, json_real_value(value));
    } else if (json_is_integer(value) || json_is_boolean(value)) {
        sqlite3_bind_int64(statement, index, json_is_true(value) ? 1 : json_integer_value(value));
    } else if (!json_is_null(value)) {
        sqlite3_bind_text(statement, index, json_dumps(value, JSON_COMPACT), -1, free);
    }
}

static char *upsert_sql(const char *table, json_t *columns)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    for (void *item = json_object_iter(columns); item;
         item = json_object_iter_next(columns, item)) {
        const char *comma = names->len > 0 ? ", " : "";
        g_string_append_printf(names, "%s\"%s\"", comma, json_object_iter_key(item));
        g_string_append_printf(marks, "%s:%s", comma, json_object_iter_key(item));
    }
    return g_strdup_printf("INSERT INTO %s (%s) VALUES (%s) ON CONFLICT DO UPDATE SET (%s) = (%s)",
                           table, names->str, marks->str, names->str, marks->str);
}

bool ov_sql_write(OvStore *store, const char *table, const OvKey *keys, const OvRecordType *type,
                  const void *record, char *const *omitted, GError **error)
{
    g_autoptr(json_t) columns = json_object();
    for (; keys && keys->name; keys++) {
        json_object_set_new(columns, keys->name, json_integer(keys->value));
    }
    for (const OvField *field = type->fields; field < type->fields + type->field_count; field++) {
        if (!ov_words_contain(omitted, field->name)) {
            json_object_set_new(columns, field->name, ov_field_to_json(field, record));
        }
    }
    g_autofree char *sql = upsert_sql(table, columns);
    g_autoptr(sqlite3_stmt) statement = ov_sql_prepare(store, sql, error);
    if (!statement) {
        return false;
    }
    int index = 0;
    for (void *item = json_object_iter(columns); item;
         item = json_object_iter_next(columns, item)) {
        bind_value(statement, ++index, json_object_iter_value(item));
    }
    return sqlite3_step(statement) == SQLITE_DONE || ov_sql_fail(store, error);
}

static json_t *column_value(sqlite3_stmt *row, int column, OvFieldKind kind)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_NULL) {
        return json_null();
    }
    if (type == SQLITE_FLOAT) {
        return json_real(sqlite3_column_double(row, column));
    }
    if (type == SQLITE_INTEGER) {
        json_int_t number = sqlite3_column_int64(row, column);
        return kind == OV_FIELD_FLAG ? json_boolean(number) : json_integer(number);
    }
    const char *text = (const char *)sqlite3_column_text(row, column);
    return is_stored_as_json(kind) ? json_loads(text, JSON_DECODE_ANY, NULL) : json_string(text);
}

static bool read_row(sqlite3_stmt *row, const OvRecordType *type, void *record, GError **error)
{
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        for (const OvField *field = type->fields; field < type->fields + type->field_count;
             field++) {
            if (!g_str_equal(field->name, sqlite3_column_name(row, column))) {
                continue;
            }
            g_autoptr(json_t) value = column_value(row, column, field->kind);
            if (!value) {
                return ov_fail(error, OV_ERROR_DATA, "\"%s\" cannot be read", field->name);
            }
            if (!ov_field_from_json(field, value, record, error)) {
                return false;
            }
        }
    }
    return true;
}

GPtrArray *ov_sql_read(OvStore *store, sqlite3_stmt *statement, const OvRecordType *type,
                       GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(type->free);
    int step = SQLITE_ROW;
    while ((step = sqlite3_step(statement)) == SQLITE_ROW) {
        void *record = ov_record_new(type);
        g_ptr_array_add(records, record);
        if (!read_row(statement, type, record, error)) {
            g_prefix_error(error, "%s holds a damaged study; repeat that study: ", store->path);
            return NULL;
        }
    }
    return step == SQLITE_DONE || ov_sql_fail(store, error) ? g_steal_pointer(&records) : NULL;
}
