#include "toolchain/cache.h"

#include "base/files.h"
#include "base/home.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <utime.h>

#define DIGEST G_CHECKSUM_MD5 /* against accidents alone */

/* No write takes this long, so an older unfinished file is that of a process that was killed. */
static const gint64 ABANDONED_AFTER_US = 600L * G_USEC_PER_SEC;

char *ov_cache_directory(void)
{
    return ov_user_path("XDG_CACHE_HOME", ".cache", "ovadvise/builds");
}

static gint64 microseconds(struct timespec time)
{
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* NULL if an input is gone, or has changed since `settled_us`. */
static char *entry_path(const char *cache, const char *key, char *const *inputs, gint64 settled_us)
{
    g_autoptr(GString) state = g_string_new(key);
    for (; *inputs; inputs++) {
        struct stat file;
        if (stat(*inputs, &file) != 0 || microseconds(file.st_ctim) > settled_us) {
            return NULL;
        }
        g_string_append_printf(state, "\n%s %ju %jd %jd %jd", *inputs, (uintmax_t)file.st_ino,
                               (intmax_t)file.st_size, (intmax_t)microseconds(file.st_mtim),
                               (intmax_t)microseconds(file.st_ctim));
    }
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, state->str, -1);
    return g_build_filename(cache, name, NULL);
}

static char *list_path(const char *cache, const char *key)
{
    return g_strdup_printf("%s/%s.inputs", cache, key);
}

bool ov_cache_fetch(const char *cache, const char *key, const char *binary)
{
    g_autofree char *list = list_path(cache, key);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(list, &text, NULL, NULL)) {
        return false;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *entry = lines[0] ? entry_path(cache, key, lines + 1, G_MAXINT64) : NULL;
    g_autofree char *digest =
        entry && ov_file_copy(entry, binary, NULL) ? ov_file_digest(binary, DIGEST, NULL) : NULL;
    if (!digest || !g_str_equal(digest, lines[0])) {
        remove(binary);
        return false;
    }
    utime(entry, NULL);
    utime(list, NULL);
    return true;
}

void ov_cache_store(const char *cache, const char *key, char *const *inputs, gint64 started_us,
                    const char *binary)
{
    g_autofree char *entry = entry_path(cache, key, inputs, started_us);
    g_autofree char *digest = entry ? ov_file_digest(binary, DIGEST, NULL) : NULL;
    if (!digest || !ov_directory_make(cache, NULL)) {
        return;
    }
    g_autofree char *partial = g_strdup_printf("%s.%08x.partial", entry, g_random_int());
    if (!ov_file_copy(binary, partial, NULL) || rename(partial, entry) != 0) {
        remove(partial);
        return;
    }
    g_autofree char *list = list_path(cache, key);
    g_autofree char *names = g_strjoinv("\n", (GStrv)inputs);
    g_autofree char *text = g_strjoin("\n", digest, names, NULL);
    g_file_set_contents_full(list, text, -1,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
}

typedef struct {
    char *path;
    gint64 used_us;
    long bytes;
} CachedFile;

static int latest_first(const void *left, const void *right)
{
    const CachedFile *a = left;
    const CachedFile *b = right;
    return (a->used_us < b->used_us) - (a->used_us > b->used_us);
}

/* Ours, or GLib's draft of a list. */
static bool is_unfinished(const char *name)
{
    return g_str_has_suffix(name, ".partial") || strstr(name, ".inputs.");
}

void ov_cache_trim(const char *cache, long max_bytes)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(CachedFile));
    g_autoptr(GDir) listing = g_dir_open(cache, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(cache, name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0) {
            continue;
        }
        if (is_unfinished(name) &&
            g_get_real_time() - microseconds(status.st_mtim) > ABANDONED_AFTER_US) {
            remove(path);
        } else {
            CachedFile file = {g_steal_pointer(&path), microseconds(status.st_mtim),
                               status.st_size};
            g_array_append_val(files, file);
        }
    }
    g_array_sort(files, latest_first);
    long total_bytes = 0;
    for (guint i = 0; i < files->len; i++) {
        CachedFile *file = &g_array_index(files, CachedFile, i);
        total_bytes += file->bytes;
        if (total_bytes > max_bytes) {
            remove(file->path);
        }
        g_free(file->path);
    }
}
