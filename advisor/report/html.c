#include "report/html.h"

#include "base/embedded.h"

#include <string.h>

enum {
    SHA256_BYTES = 32,
};

static const char WEB_FOLDER[] = "advisor/report/web/";

static char *joined_files(const char *ending)
{
    GString *text = g_string_new("\n");
    for (const OvEmbeddedFile *file = ov_embedded_files; file->name; file++) {
        if (g_str_has_prefix(file->name, WEB_FOLDER) && g_str_has_suffix(file->name, ending)) {
            g_string_append(text, file->start);
        }
    }
    return g_string_free(text, FALSE);
}

/* The page's policy lets the browser use the scripts and the style with these digests alone. */
static char *policy_digest(const char *text)
{
    guint8 digest[SHA256_BYTES];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* A copy in which no text can hide or reorder what stands beside it. */
static json_t *printable_copy(json_t *value)
{
    if (json_is_string(value)) {
        return ov_page_string(json_string_value(value));
    }
    json_t *copy = json_is_array(value)    ? json_array()
                   : json_is_object(value) ? json_object()
                                           : json_incref(value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_array_append_new(copy, printable_copy(json_array_get(value, i)));
    }
    for (void *item = json_object_iter(value); item; item = json_object_iter_next(value, item)) {
        g_autofree char *key = ov_printable(json_object_iter_key(item));
        json_object_set_new(copy, key, printable_copy(json_object_iter_value(item)));
    }
    return copy;
}

/* Without "<" nothing can end the element that holds it. */
static char *script_data(json_t *data)
{
    g_autofree char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(9));
    g_auto(GStrv) parts = g_strsplit(text, "<", -1);
    return g_strjoinv("\\u003c", parts);
}

static char *markup_text(const char *text)
{
    g_autofree char *printable = ov_printable(text);
    return g_markup_escape_text(printable, -1);
}

/* In one pass, so that a value is never taken for a {{name}}. */
static gboolean fill_in(const GMatchInfo *match, GString *page, void *values)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_string_append(page, g_hash_table_lookup(values, name));
    return FALSE;
}

static void add_hashed(GHashTable *values, const char *name, char *text)
{
    g_hash_table_insert(values, g_strconcat(name, "_digest", NULL), policy_digest(text));
    g_hash_table_insert(values, g_strdup(name), text);
}

static const char *title_of(const json_t *blocks)
{
    const json_t *first = json_array_get(blocks, 0);
    bool is_title = g_strcmp0(json_string_value(json_object_get(first, "kind")), "title") == 0;
    return is_title ? json_string_value(json_object_get(first, "text")) : "ovadvise";
}

char *ov_html_document(json_t *blocks, json_t *study, const char *plain)
{
    g_autoptr(json_t) raw_study = study;
    g_autoptr(json_t) data =
        json_pack("{soso?so}", "blocks", blocks, "study", printable_copy(raw_study), "licences",
                  ov_page_string(study ? ov_embedded_file("d3/licences.txt")->start : ""));
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(values, g_strdup("title"), markup_text(title_of(blocks)));
    g_hash_table_insert(values, g_strdup("plain"), markup_text(plain));
    g_hash_table_insert(values, g_strdup("data"), script_data(data));
    add_hashed(values, "style", joined_files(".css"));
    add_hashed(values, "library", g_strdup(study ? ov_embedded_file("d3/d3.js")->start : ""));
    add_hashed(values, "script", joined_files(".js"));

    g_autofree char *frame = joined_files(".html");
    g_autoptr(GRegex) slot = g_regex_new("{{(\\w+)}}", 0, 0, NULL);
    return g_regex_replace_eval(slot, g_strchug(frame), -1, 0, 0, fill_in, values, NULL);
}
