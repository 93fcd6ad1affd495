#include "base/embedded.h"

const OvEmbeddedFile *ov_embedded_file(const char *name)
{
    for (const OvEmbeddedFile *file = ov_embedded_files; file->name; file++) {
        if (g_str_equal(file->name, name)) {
            return file;
        }
    }
    g_error("%s is not embedded", name);
}

GKeyFile *ov_embedded_key_file(const char *name)
{
    const OvEmbeddedFile *file = ov_embedded_file(name);
    GKeyFile *keys = g_key_file_new();
    GError *error = NULL;
    if (!g_key_file_load_from_data(keys, file->start, file->end - file->start, G_KEY_FILE_NONE,
                                   &error)) {
        g_error("%s: %s", name, error->message);
    }
    return keys;
}
