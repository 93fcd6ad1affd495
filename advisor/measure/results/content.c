#include "measure/results/content.h"

#include <stdio.h>
#include <sys/stat.h>

/* The fastest that GLib has; nobody forges a program's results. */
#define DIGEST G_CHECKSUM_MD5

static bool digest_file(OvContent *content, const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        return ov_fail_errno(error, "cannot read the program's output %s", path);
    }
    g_autoptr(GChecksum) checksum = g_checksum_new(DIGEST);
    guchar block[1 << 16];
    while (!feof(file) && !ferror(file)) {
        g_checksum_update(checksum, block, (gssize)fread(block, 1, sizeof block, file));
    }
    bool read = !ferror(file) || ov_fail_errno(error, "cannot read the program's output %s", path);
    fclose(file);
    content->digest = g_strdup(g_checksum_get_string(checksum));
    return read;
}

bool ov_content_load(OvContent *content, const char *path, gsize most_bytes, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return ov_fail_errno(error, "cannot read the program's output %s", path);
    }
    content->size = status.st_size;
    if (content->size > most_bytes) {
        return digest_file(content, path, error);
    }
    char *bytes = NULL;
    if (!g_file_get_contents(path, &bytes, &content->size, error)) {
        return false;
    }
    content->bytes = g_bytes_new_take(bytes, content->size);
    return true;
}

void ov_content_clear(OvContent *content)
{
    g_clear_pointer(&content->bytes, g_bytes_unref);
    g_clear_pointer(&content->digest, g_free);
}

void ov_content_shrink(OvContent *content)
{
    if (content->bytes) {
        content->digest = g_compute_checksum_for_bytes(DIGEST, content->bytes);
        g_clear_pointer(&content->bytes, g_bytes_unref);
    }
}

bool ov_content_equal(const OvContent *content, OvContent *other)
{
    if (content->size != other->size) {
        return false;
    }
    if (content->bytes) {
        return other->bytes && g_bytes_equal(content->bytes, other->bytes);
    }
    ov_content_shrink(other);
    return g_str_equal(content->digest, other->digest);
}
