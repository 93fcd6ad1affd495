#include "measure/results/content.h"

#include "base/files.h"

#include <sys/stat.h>

/* The fastest that GLib has; nobody forges a program's results. */
#define DIGEST G_CHECKSUM_MD5

bool ov_content_load(OvContent *content, const char *path, gsize most_bytes, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return ov_fail_errno(error, "cannot read the program's output %s", path);
    }
    content->size = status.st_size;
    if (content->size > most_bytes) {
        content->digest = ov_file_digest(path, DIGEST, error);
        return content->digest != NULL;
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
