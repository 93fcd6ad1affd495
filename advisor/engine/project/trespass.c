#include "engine/project/trespass.h"

#include "base/home.h"
#include "engine/project/names.h"
#include "model/warning.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    FRESH_S = 2,
};

char *ov_copy_to_write(const OvRelocation *relocation, const OvShimArrival *arrival)
{
    g_autofree char *path = g_canonicalize_filename(arrival->argv[0], arrival->directory);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *real_parent = realpath(parent, NULL);
    g_autofree char *own = g_build_filename(real_parent ? real_parent : parent, name, NULL);
    g_autofree char *copy = ov_relocate(relocation, own);
    return g_str_equal(copy, own) ? NULL : g_steal_pointer(&copy);
}

static bool is_stream(const struct stat *file, int fd)
{
    struct stat stream;
    return fstat(fd, &stream) == 0 && stream.st_ino == file->st_ino &&
           stream.st_dev == file->st_dev;
}

/* A file that was written as the study began is its log, such as that of `| tee`. */
static bool has_changed(const OvProject *project, const struct stat *then, const struct stat *now)
{
    return S_ISREG(now->st_mode) && !is_stream(now, STDOUT_FILENO) &&
           !is_stream(now, STDERR_FILENO) &&
           (!then ||
            (then->st_mtime != now->st_mtime && then->st_mtime < project->surveyed - FRESH_S));
}

void ov_warn_of_changes(const OvProject *project, const char *database, GPtrArray *warnings)
{
    g_autofree char *store = database ? realpath(database, NULL) : NULL;
    g_autofree char *cache_name = ov_user_path("XDG_CACHE_HOME", ".cache", "ovadvise");
    g_autofree char *cache = cache_name ? realpath(cache_name, NULL) : NULL;
    const OvTrees *trees = &project->trees;
    g_autoptr(GHashTable) before = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < trees->items->len; i++) {
        OvSurveyed *item = trees->items->pdata[i];
        g_hash_table_insert(before, item->path, &item->status);
    }
    g_autoptr(GPtrArray) items =
        ov_survey_places(trees->places, ov_mirror_scratch(ov_workdir_mirror(project->workdir)));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < items->len; i++) {
        const OvSurveyed *item = items->pdata[i];
        g_autofree char *name = ov_workload_relative(project->program, item->path);
        /* Hidden files are those of editors, and our own. So are the database's companions. */
        if (!(store && g_str_has_prefix(item->path, store)) &&
            !(cache && ov_path_is_within(item->path, cache)) &&
            !g_regex_match_simple("(^|/)\\.[^/]*(/|$)", name, G_REGEX_RAW, 0) &&
            has_changed(project, g_hash_table_lookup(before, item->path), &item->status)) {
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    g_autofree char *list = ov_names_phrase(names);
    if (list) {
        ov_warn(warnings, "tree_changed",
                "%s changed in your own tree during the study. If --build or --run wrote that, it "
                "was not checked: let them use relative paths, which stay in the private copy",
                list);
    }
}
