#include "toolchain/overlay_check.h"

#include <stdint.h>
#include <sys/stat.h>

/* The same for every name of a file; NULL if there is no such file. */
static char *identity_of(const char *root, const char *path)
{
    g_autofree char *whole = g_strconcat(root, path, NULL);
    struct stat status;
    return stat(whole, &status) == 0
               ? g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
               : NULL;
}

static bool is_among(GHashTable *identities, const char *root, const char *path)
{
    g_autofree char *identity = identity_of(root, path);
    return identity && g_hash_table_contains(identities, identity);
}

char *ov_overlay_objection(const OvOverlay *overlay, char *const *read)
{
    if (!read) {
        return g_strdup("the compiler did not list the files of the patched program; leave out "
                        "flags that write dependency files");
    }
    g_autoptr(GHashTable) identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *read; read++) {
        char *identity = identity_of("", *read);
        if (!identity) {
            return g_strdup_printf(
                "cannot tell whether %s is a patched file; give it a plainer name", *read);
        }
        g_hash_table_add(identities, identity);
    }
    for (char **path = overlay->patched; path && *path; path++) {
        if (is_among(identities, "", *path)) {
            return g_strdup_printf("the patch cannot be tried, since the compiler would still read "
                                   "the unpatched %s; include it by a relative path or through -I, "
                                   "under one name",
                                   *path);
        }
        if (!is_among(identities, overlay->root, *path)) {
            return g_strdup_printf(
                "the patch changes %s, which the compiler does not read with these flags", *path);
        }
    }
    return NULL;
}
