#include "base/encoding.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_BYTES (2L << 30)

size_t ov_byte_order_mark_length(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static char *read_bounded(FILE *file, const char *path, gsize *length, GError **error)
{
    struct stat status;
    bool too_long = fstat(fileno(file), &status) == 0 && status.st_size > MOST_BYTES;
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[1 << 16];
    while (!too_long && !feof(file) && !ferror(file)) {
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, file));
        too_long = bytes->len > MOST_BYTES;
    }
    if (too_long) {
        ov_fail(error, OV_ERROR_DATA, "%s holds over %ld GiB; check the name, or split it", path,
                MOST_BYTES >> 30);
        return NULL;
    }
    if (ferror(file)) {
        ov_fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    *length = bytes->len;
    return g_string_free(g_steal_pointer(&bytes), FALSE);
}

char *ov_text_file_read(const char *path, gsize *length, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        ov_fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    g_autofree char *bytes = read_bounded(file, path, length, error);
    fclose(file);
    if (!bytes) {
        return NULL;
    }
    if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff")) {
        char *text = g_convert(bytes, (gssize)*length, "UTF-8", "UTF-16", NULL, length, NULL);
        *length = text ? *length : 0;
        return text ? text : g_strdup("");
    }
    size_t mark = ov_byte_order_mark_length(bytes);
    *length -= mark;
    memmove(bytes, bytes + mark, *length + 1);
    return g_steal_pointer(&bytes);
}
