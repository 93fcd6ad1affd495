#include "measure/workdir/mirror.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Files are kept a second time, so that the user may go on editing, up to this much in all. */
#define SPARE_BUDGET_BYTES (256L << 20)

enum {
    COARSEST_CLOCK_S = 2,
    NS_PER_US = 1000,
};

typedef struct {
    char *path;
    char *source; /* what a file is restored from */
    char *target; /* of a link; a directory has neither */
    mode_t mode;
    struct timespec modified;
    struct stat copy; /* as we left it */
    bool intact;
} Entry;

struct OvLayer {
    char *root;
    GPtrArray *entries; /* directories before their content */
    GHashTable *by_path;
};

struct OvMirror {
    OvHost *host;
    char *home, *scratch, *root;
    GPtrArray *layers; /* the first holds the originals */
    OvLayer *base;
    const OvLayer *cover;
    long spare_bytes;
    time_t horizon; /* a second that was safely past when the copying began */
};

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_free(entry->path);
    g_free(entry->source);
    g_free(entry->target);
    g_free(entry);
}

static void layer_free(gpointer data)
{
    OvLayer *layer = data;
    g_hash_table_unref(layer->by_path);
    g_ptr_array_unref(layer->entries);
    g_free(layer->root);
    g_free(layer);
}

static OvLayer *add_layer(OvMirror *mirror)
{
    OvLayer *layer = g_new0(OvLayer, 1);
    layer->root = g_strdup_printf("%s/layer-%u", mirror->home, mirror->layers->len);
    layer->entries = g_ptr_array_new_with_free_func(entry_free);
    layer->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(mirror->layers, layer);
    return layer;
}

static Entry *entry_at(const OvMirror *mirror, const char *path)
{
    Entry *covering = mirror->cover ? g_hash_table_lookup(mirror->cover->by_path, path) : NULL;
    return covering ? covering : g_hash_table_lookup(mirror->base->by_path, path);
}

static bool is_directory(const Entry *entry)
{
    return entry && !entry->source && !entry->target;
}

OvMirror *ov_mirror_new(OvHost *host, GError **error)
{
    g_autofree char *made = ov_host_make_directory(host, "work", error);
    char *home = made ? realpath(made, NULL) : NULL; /* as processes there will see it */
    if (!home) {
        return NULL;
    }
    OvMirror *mirror = g_new0(OvMirror, 1);
    mirror->host = host;
    mirror->horizon = time(NULL) - COARSEST_CLOCK_S - 1;
    mirror->home = home;
    mirror->scratch = g_path_get_dirname(home);
    mirror->root = g_build_filename(home, "root", NULL);
    mirror->layers = g_ptr_array_new_with_free_func(layer_free);
    mirror->base = add_layer(mirror);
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
    g_ptr_array_unref(mirror->layers);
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
    if (entry->target) {
        return (symlink(entry->target, copy) == 0 && lstat(copy, &entry->copy) == 0) ||
               ov_fail_errno(error, "cannot make the link %s", copy);
    }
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

static Entry *add_entry(OvLayer *layer, const char *path, mode_t mode)
{
    Entry *entry = g_new0(Entry, 1);
    entry->path = g_strdup(path);
    entry->mode = mode & 0777;
    g_ptr_array_add(layer->entries, entry);
    g_hash_table_insert(layer->by_path, entry->path, entry);
    return entry;
}

static bool add_parent(OvMirror *mirror, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_str_equal(path, "/") || ov_mirror_add_directory(mirror, parent, error);
}

/* What lies behind a link is copied under its own name, or is the user's and must be left alone. */
static bool needs_no_copy(const OvMirror *mirror, const char *path)
{
    g_autofree char *known = g_strdup(path);
    const Entry *entry = NULL;
    while (!(entry = g_hash_table_lookup(mirror->base->by_path, known)) && strrchr(known, '/')) {
        *strrchr(known, '/') = '\0';
    }
    return entry && (entry->target || g_str_equal(known, path));
}

bool ov_mirror_add_directory(OvMirror *mirror, const char *path, GError **error)
{
    return needs_no_copy(mirror, path) ||
           (add_parent(mirror, path, error) &&
            create(mirror, add_entry(mirror->base, path, 0700), error));
}

/* File times advance in ticks. From a time in the past, every write shows. Recent times are pressed
 * into one second, since make needs them in their order. */
static struct timespec in_the_past(const OvMirror *mirror, struct timespec time)
{
    const long most_s = NS_PER_US - 1;
    long after_s = MIN(time.tv_sec - mirror->horizon, most_s);
    return after_s < 0 ? time
                       : (struct timespec){mirror->horizon,
                                           after_s * G_USEC_PER_SEC + time.tv_nsec / NS_PER_US};
}

static bool add_file(OvMirror *mirror, const OvSurveyed *item, GError **error)
{
    if (!add_parent(mirror, item->path, error)) {
        return false;
    }
    Entry *entry = add_entry(mirror->base, item->path, item->status.st_mode | S_IRUSR);
    entry->modified = in_the_past(mirror, item->status.st_mtim);
    if (mirror->spare_bytes + item->status.st_size > SPARE_BUDGET_BYTES) {
        entry->source = g_strdup(item->path);
        return create(mirror, entry, error);
    }
    mirror->spare_bytes += item->status.st_size;
    entry->source = g_strdup_printf("%s/%u", mirror->home, mirror->base->entries->len);
    return copy_file(mirror, item->path, entry->source, error) && create(mirror, entry, error);
}

/* Others go on working while we copy, and their temporary files come and go. */
static bool add_file_if_still_there(OvMirror *mirror, const OvSurveyed *item, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (add_file(mirror, item, &cause)) {
        return true;
    }
    Entry *entry = g_hash_table_lookup(mirror->base->by_path, item->path);
    if (!entry || cause->code != OV_ERROR_MISSING) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_hash_table_remove(mirror->base->by_path, item->path);
    g_ptr_array_remove(mirror->base->entries, entry);
    return true;
}

static bool add_link(OvMirror *mirror, const OvSurveyed *item, GError **error)
{
    if (!add_parent(mirror, item->path, error)) {
        return false;
    }
    Entry *entry = add_entry(mirror->base, item->path, 0);
    entry->target =
        item->is_in_place ? g_strdup(item->target) : ov_mirror_path(mirror, item->target);
    return create(mirror, entry, error);
}

bool ov_mirror_add(OvMirror *mirror, const GPtrArray *items, GError **error)
{
    bool added = true;
    for (guint i = 0; added && i < items->len; i++) {
        const OvSurveyed *item = items->pdata[i];
        if (S_ISDIR(item->status.st_mode)) {
            added = ov_mirror_add_directory(mirror, item->path, error);
        } else if (!needs_no_copy(mirror, item->path)) {
            added = item->target ? add_link(mirror, item, error)
                                 : add_file_if_still_there(mirror, item, error);
        }
    }
    return added;
}

GPtrArray *ov_mirror_files(const OvMirror *mirror)
{
    GPtrArray *paths = g_ptr_array_new();
    for (guint i = 0; i < mirror->base->entries->len; i++) {
        const Entry *entry = mirror->base->entries->pdata[i];
        if (entry->source) {
            g_ptr_array_add(paths, entry->path);
        }
    }
    return paths;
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

static bool is_untouched(const Entry *entry, const struct stat *now)
{
    return (entry->target ? now->st_ino == entry->copy.st_ino : is_unwritten(entry, now)) &&
           now->st_mode == entry->copy.st_mode && same_time(now->st_ctim, entry->copy.st_ctim);
}

/* Lists written files into `written`; or, if that is NULL, removes all that is not as it was. */
static bool walk(OvMirror *mirror, const char *path, GPtrArray *written, GError **error)
{
    g_autofree char *copy = ov_mirror_path(mirror, path);
    Entry *entry = entry_at(mirror, path);
    struct stat now;
    if (lstat(copy, &now) != 0) {
        return errno == ENOENT || ov_fail_errno(error, "cannot examine %s", copy);
    }
    if (S_ISDIR(now.st_mode) && (written || is_directory(entry))) {
        if ((now.st_mode & 07777) != 0700) {
            chmod(copy, 0700);
        }
        if (is_directory(entry)) {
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
    } else if (entry && is_untouched(entry, &now)) {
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
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_ptr_array_extend(entries, mirror->base->entries, NULL, NULL);
    if (mirror->cover) {
        g_ptr_array_extend(entries, mirror->cover->entries, NULL, NULL);
    }
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        entry->intact = entry_at(mirror, entry->path) != entry;
    }
    bool restored = walk(mirror, "/", NULL, error);
    for (guint i = 0; restored && i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        restored = entry->intact || create(mirror, entry, error);
    }
    return restored;
}

/* Makes `entry` stand for what lies at its path now, which `layer` then keeps. */
static bool keep(const OvMirror *mirror, const OvLayer *layer, Entry *entry, GError **error)
{
    g_autofree char *copy = ov_mirror_path(mirror, entry->path);
    g_autofree char *kept = g_strconcat(layer->root, entry->path, NULL);
    g_autofree char *parent = g_path_get_dirname(kept);
    struct stat now;
    if (lstat(copy, &now) != 0) {
        return ov_fail_errno(error, "cannot examine %s", copy);
    }
    entry->mode = (now.st_mode & 0777) | S_IRUSR;
    entry->modified = now.st_mtim;
    entry->copy = (struct stat){0}; /* a hard link: it must be replaced before anything writes */
    g_clear_pointer(&entry->source, g_free);
    g_free(entry->target);
    entry->target = S_ISLNK(now.st_mode) ? g_file_read_link(copy, NULL) : NULL;
    entry->source = entry->target ? NULL : g_strdup(kept);
    return ov_directory_make(parent, error) &&
           (link(copy, kept) == 0 || entry->target || copy_file(mirror, copy, kept, error));
}

bool ov_mirror_adopt(OvMirror *mirror, const char *path, GError **error)
{
    if (!add_parent(mirror, path, error)) {
        return false;
    }
    Entry *entry = g_hash_table_lookup(mirror->base->by_path, path);
    return keep(mirror, mirror->base, entry ? entry : add_entry(mirror->base, path, 0), error);
}

static bool lift(OvMirror *mirror, OvLayer *layer, const char *path, const GRegex *wanted,
                 GError **error)
{
    g_autofree char *copy = ov_mirror_path(mirror, path);
    const Entry *original = g_hash_table_lookup(mirror->base->by_path, path);
    struct stat now;
    if (lstat(copy, &now) != 0) {
        return true;
    }
    if (!S_ISDIR(now.st_mode)) {
        bool is_new = (S_ISREG(now.st_mode) || S_ISLNK(now.st_mode)) &&
                      !(original && is_untouched(original, &now));
        return !is_new || !g_regex_match(wanted, path, 0, NULL) ||
               keep(mirror, layer, add_entry(layer, path, 0), error);
    }
    if (!is_directory(original)) {
        add_entry(layer, path, 0700);
    }
    g_autoptr(GDir) directory = g_dir_open(copy, 0, error);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (!lift(mirror, layer, child, wanted, error)) {
            return false;
        }
    }
    return directory != NULL;
}

const OvLayer *ov_mirror_lift(OvMirror *mirror, const GRegex *wanted, GError **error)
{
    OvLayer *layer = add_layer(mirror);
    return lift(mirror, layer, "/", wanted, error) ? layer : NULL;
}

void ov_mirror_cover(OvMirror *mirror, const OvLayer *layer)
{
    mirror->cover = layer;
}

const OvLayer *ov_mirror_layer_of(const OvMirror *mirror, const char *kept_path)
{
    for (guint i = 1; i < mirror->layers->len; i++) {
        const OvLayer *layer = mirror->layers->pdata[i];
        if (ov_path_is_within(kept_path, layer->root)) {
            return layer;
        }
    }
    return NULL;
}

const char *ov_layer_root(const OvLayer *layer)
{
    return layer->root;
}
