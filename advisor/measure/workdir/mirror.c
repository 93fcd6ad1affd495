#include "measure/workdir/mirror.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>

/* Files are kept a second time, so that the user may go on editing, up to this much in all. */
#define SPARE_BUDGET_BYTES (256L << 20)

enum {
    COARSEST_CLOCK_S = 2,
};

typedef struct {
    char *path;
    char *source; /* what a file is restored from; NULL for a directory */
    mode_t mode;
    struct timespec modified;
    struct stat copy; /* as we left it */
    bool intact;
} Entry;

struct OvMirror {
    OvHost *host;
    char *home, *scratch, *root;
    GPtrArray *entries; /* directories before their content */
    GHashTable *by_path;
    long spare_bytes;
};

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_free(entry->path);
    g_free(entry->source);
    g_free(entry);
}

OvMirror *ov_mirror_new(OvHost *host, GError **error)
{
    char *home = ov_host_make_directory(host, "work", error);
    if (!home) {
        return NULL;
    }
    OvMirror *mirror = g_new0(OvMirror, 1);
    mirror->host = host;
    mirror->home = home;
    mirror->scratch = g_path_get_dirname(home);
    mirror->root = g_build_filename(home, "root", NULL);
    mirror->entries = g_ptr_array_new_with_free_func(entry_free);
    mirror->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    return mirror;
}

void ov_mirror_free(OvMirror *mirror)
{
    if (!mirror) {
        return;
    }
    ov_tree_remove(mirror->home);
    g_free(mirror->home);
    g_free(mirror->scratch);
    g_free(mirror->root);
    g_hash_table_unref(mirror->by_path);
    g_ptr_array_unref(mirror->entries);
    g_free(mirror);
}

const char *ov_mirror_scratch(const OvMirror *mirror)
{
    return mirror->scratch;
}

char *ov_mirror_path(const OvMirror *mirror, const char *path)
{
    return g_strconcat(mirror->root, g_str_equal(path, "/") ? "" : path, NULL);
}

static bool copy_file(const OvMirror *mirror, const char *from, const char *to, GError **error)
{
    if (ov_host_stop_signal(mirror->host)) {
        return ov_fail(error, OV_ERROR_INTERRUPTED, "interrupted while copying %s", from);
    }
    if (!ov_file_copy(from, to, error)) {
        g_prefix_error(error, "set TMPDIR to a directory with room for the program's inputs: ");
        return false;
    }
    return true;
}

static bool create(const OvMirror *mirror, Entry *entry, GError **error)
{
    g_autofree char *copy = ov_mirror_path(mirror, entry->path);
    if (!(entry->source ? copy_file(mirror, entry->source, copy, error)
                        : ov_directory_make(copy, error))) {
        return false;
    }
    const struct timespec times[] = {entry->modified, entry->modified};
    return (chmod(copy, entry->mode) == 0 &&
            (!entry->source || utimensat(AT_FDCWD, copy, times, 0) == 0) &&
            lstat(copy, &entry->copy) == 0) ||
           ov_fail_errno(error, "cannot prepare the private copy %s", copy);
}

static Entry *add_entry(OvMirror *mirror, const char *path, mode_t mode)
{
    Entry *entry = g_new0(Entry, 1);
    entry->path = g_strdup(path);
    entry->mode = mode & 0777;
    g_ptr_array_add(mirror->entries, entry);
    g_hash_table_insert(mirror->by_path, entry->path, entry);
    return entry;
}

static bool add_parent(OvMirror *mirror, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_str_equal(path, "/") || ov_mirror_add_directory(mirror, parent, error);
}

bool ov_mirror_add_directory(OvMirror *mirror, const char *path, GError **error)
{
    return g_hash_table_contains(mirror->by_path, path) ||
           (add_parent(mirror, path, error) &&
            create(mirror, add_entry(mirror, path, 0700), error));
}

static bool add_file(OvMirror *mirror, const OvSurveyed *item, GError **error)
{
    if (!add_parent(mirror, item->path, error)) {
        return false;
    }
    Entry *entry = add_entry(mirror, item->path, item->status.st_mode | S_IRUSR);
    /* File times advance in ticks. From a time in the past, every write shows. */
    entry->modified = item->status.st_mtim;
    entry->modified.tv_sec = MIN(entry->modified.tv_sec, time(NULL) - COARSEST_CLOCK_S);
    if (mirror->spare_bytes + item->status.st_size > SPARE_BUDGET_BYTES) {
        entry->source = g_strdup(item->path);
        return create(mirror, entry, error);
    }
    mirror->spare_bytes += item->status.st_size;
    entry->source = g_strdup_printf("%s/%u", mirror->home, mirror->entries->len);
    return copy_file(mirror, item->path, entry->source, error) && create(mirror, entry, error);
}

/* Others go on working while we copy, and their temporary files come and go. */
static bool add_file_if_still_there(OvMirror *mirror, const OvSurveyed *item, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (add_file(mirror, item, &cause)) {
        return true;
    }
    Entry *entry = g_hash_table_lookup(mirror->by_path, item->path);
    if (!entry || cause->code != OV_ERROR_MISSING) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_hash_table_remove(mirror->by_path, item->path);
    g_ptr_array_remove(mirror->entries, entry);
    return true;
}

bool ov_mirror_add(OvMirror *mirror, const GPtrArray *items, GError **error)
{
    for (guint i = 0; i < items->len; i++) {
        const OvSurveyed *item = items->pdata[i];
        if (g_hash_table_contains(mirror->by_path, item->path)) {
            continue;
        }
        if (!(S_ISDIR(item->status.st_mode) ? ov_mirror_add_directory(mirror, item->path, error)
                                            : add_file_if_still_there(mirror, item, error))) {
            return false;
        }
    }
    return true;
}

static bool same_time(struct timespec one, struct timespec other)
{
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

static bool is_unwritten(const Entry *entry, const struct stat *now)
{
    return entry->source && S_ISREG(now->st_mode) && now->st_ino == entry->copy.st_ino &&
           now->st_size == entry->copy.st_size && same_time(now->st_mtim, entry->copy.st_mtim);
}

/* Lists written files into `written`; or, if that is NULL, removes all that is not as it was. */
static bool walk(OvMirror *mirror, const char *path, GPtrArray *written, GError **error)
{
    g_autofree char *copy = ov_mirror_path(mirror, path);
    Entry *entry = g_hash_table_lookup(mirror->by_path, path);
    struct stat now;
    if (lstat(copy, &now) != 0) {
        return errno == ENOENT || ov_fail_errno(error, "cannot examine %s", copy);
    }
    if (S_ISDIR(now.st_mode) && (written || (entry && !entry->source))) {
        if ((now.st_mode & 07777) != 0700) {
            chmod(copy, 0700);
        }
        if (entry && !entry->source) {
            entry->intact = true;
        }
        g_autoptr(GDir) directory = g_dir_open(copy, 0, error);
        for (const char *name; directory && (name = g_dir_read_name(directory));) {
            g_autofree char *child = g_build_filename(path, name, NULL);
            if (!walk(mirror, child, written, error)) {
                return false;
            }
        }
        return directory != NULL;
    }
    if (written) {
        if (S_ISREG(now.st_mode) && !(entry && is_unwritten(entry, &now))) {
            g_ptr_array_add(written, g_strdup(path));
        }
    } else if (entry && is_unwritten(entry, &now) && now.st_mode == entry->copy.st_mode &&
               same_time(now.st_ctim, entry->copy.st_ctim)) {
        entry->intact = true;
    } else {
        ov_tree_remove(copy);
        if (lstat(copy, &now) == 0) {
            return ov_fail(error, OV_ERROR_SYSTEM, "cannot remove %s, which a run left", copy);
        }
    }
    return true;
}

GPtrArray *ov_mirror_written(OvMirror *mirror, GError **error)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    return walk(mirror, "/", written, error) ? g_steal_pointer(&written) : NULL;
}

bool ov_mirror_restore(OvMirror *mirror, GError **error)
{
    for (guint i = 0; i < mirror->entries->len; i++) {
        ((Entry *)mirror->entries->pdata[i])->intact = false;
    }
    bool restored = walk(mirror, "/", NULL, error);
    for (guint i = 0; restored && i < mirror->entries->len; i++) {
        Entry *entry = mirror->entries->pdata[i];
        restored = entry->intact || create(mirror, entry, error);
    }
    return restored;
}
