#include "engine/import.h"

#include "base/encoding.h"
#include "import/oneview.h"
#include "model/parcel_json.h"

#include <string.h>

static GPtrArray *read_json(const char *name, const char *text, gsize length, GError **error)
{
    json_error_t fault;
    g_autoptr(json_t) document = json_loadb(text, length, JSON_REJECT_DUPLICATES, &fault);
    g_autoptr(GError) failure = NULL;
    GPtrArray *parcels = document ? ov_parcels_from_json(document, &failure) : NULL;
    if (!document) {
        ov_fail(error, OV_ERROR_DATA,
                "%s is cut short or damaged at line %d, column %d: %s. Export it again", name,
                fault.line, fault.column, fault.text);
    } else if (!parcels) {
        ov_fail(error, OV_ERROR_DATA, "%s: %s. `ovadvise export` writes what can be imported", name,
                failure->message);
    }
    return parcels;
}

static GPtrArray *read_oneview(const char *path, GError **error)
{
    OvStudy *study = ov_oneview_import(path, error);
    if (!study) {
        return NULL;
    }
    g_free(study->uid);
    study->uid = g_strconcat("oneview-", study->program->source_hash, NULL);
    OvParcel *parcel = ov_parcel_new();
    parcel->study = study;
    GPtrArray *parcels = g_ptr_array_new_with_free_func(ov_parcel_type.free);
    g_ptr_array_add(parcels, parcel);
    return parcels;
}

static GPtrArray *read_path(const char *path, const char *name, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return read_oneview(path, error);
    }
    gsize length = 0;
    g_autofree char *text = ov_text_file_read(path, &length, error);
    if (!text) {
        return NULL;
    }
    char first = text[strspn(text, " \t\r\n")];
    if (first == '{') {
        return read_json(name, text, length, error);
    }
    if (g_str_has_prefix(text, "SQLite format")) {
        ov_fail(error, OV_ERROR_DATA,
                "%s is a database. Use `ovadvise export --db FILE | ovadvise import -`", name);
    } else if (length == 0) {
        ov_fail(error, OV_ERROR_DATA, "%s is empty. Export or save it again", name);
    } else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        ov_fail(error, OV_ERROR_DATA, "%s is no export. Save a ONE View table as a file first",
                name);
    } else {
        return read_oneview(path, error);
    }
    return NULL;
}

GPtrArray *ov_parcels_read(char *const *paths, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(ov_parcel_type.free);
    for (; *paths; paths++) {
        bool piped = g_str_equal(*paths, "-");
        const char *name = piped ? "standard input" : *paths;
        GPtrArray *parcels = read_path(piped ? "/dev/stdin" : *paths, name, error);
        if (!parcels) {
            return NULL;
        }
        for (guint i = 0; i < parcels->len; i++) {
            OvStudy *study = ((OvParcel *)parcels->pdata[i])->study;
            ov_origin_free(study->origin);
            study->origin = ov_origin_new();
            study->origin->file = piped ? g_strdup(name) : g_canonicalize_filename(name, NULL);
            study->origin->imported = ov_time_text(now);
            study->origin->former_id = study->study;
        }
        g_ptr_array_extend_and_steal(all, parcels);
    }
    return g_steal_pointer(&all);
}
