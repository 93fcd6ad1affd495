#include "measure/workdir.h"

#include "base/words.h"
#include "measure/workdir/mirror.h"
#include "model/warning.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const OvSurveyLimit LIMIT = {OV_WORKDIR_MAX_BYTES, OV_WORKDIR_MAX_FILES, false};

/* Programs open ../data/in.txt unasked, so a small parent directory is copied as well. */
static const OvSurveyLimit PARENT_LIMIT = {32L << 20, 1000, true};

struct OvWorkdir {
    OvMirror *mirror;
    OvRelocation *relocation;
    char *directory; /* the user's, with links resolved */
    char *path;
    GStrv arguments;
    GStrv inputs; /* absolute */
};

/* Sets `*fits` to whether the tree is within `limit`, and so was copied. */
static bool copy_tree(OvWorkdir *workdir, const char *path, const OvSurveyLimit *limit, bool *fits,
                      GError **error)
{
    g_autoptr(GPtrArray) items = ov_survey(path, ov_mirror_scratch(workdir->mirror), limit);
    if (fits) {
        *fits = items != NULL;
    }
    return !items || ov_mirror_add(workdir->mirror, items, error);
}

/* The absolute path without links in its directories, so that one file has one copy. */
static char *resolve(const char *path)
{
    g_autofree char *whole = g_file_test(path, G_FILE_TEST_IS_DIR) ? realpath(path, NULL) : NULL;
    if (whole) {
        return g_steal_pointer(&whole);
    }
    g_autofree char *canonical = g_canonicalize_filename(path, "/");
    g_autofree char *name = g_path_get_basename(canonical);
    g_autofree char *parent = g_path_get_dirname(g_str_has_suffix(path, "/") ? canonical : path);
    g_autofree char *real_parent = realpath(parent, NULL);
    return real_parent && g_file_test(real_parent, G_FILE_TEST_IS_DIR)
               ? g_build_filename(real_parent, name, NULL)
               : NULL;
}

/* Whether the relative path leads to the same file in the copy, where links are directories and
 * there is no climbing above the root. */
static bool works_in_copy(const OvWorkdir *workdir, const char *relative)
{
    while (g_str_has_prefix(relative, "./")) {
        relative += 2;
    }
    g_autofree char *at = g_strdup(workdir->directory);
    for (; g_str_has_prefix(relative, "../") || g_str_equal(relative, "..");
         relative += 2 + (relative[2] == '/')) {
        if (g_str_equal(at, "/")) {
            return false;
        }
        char *parent = g_path_get_dirname(at);
        g_free(at);
        at = parent;
    }
    return !strstr(relative, "/../") && !g_str_has_suffix(relative, "/..");
}

/* A path that does not exist is an output, or the stem of inputs such as mesh.node and mesh.ele. */
static bool prepare_new_path(OvWorkdir *workdir, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *stem = g_strconcat(strrchr(path, '/') + 1, ".", NULL);
    g_autoptr(GDir) directory = g_dir_open(parent, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *sibling = g_build_filename(parent, name, NULL);
        if (g_str_has_prefix(name, stem) && !copy_tree(workdir, sibling, &LIMIT, NULL, error)) {
            return false;
        }
    }
    return ov_mirror_add_directory(workdir->mirror, parent, error);
}

static bool is_input(const OvWorkdir *workdir, const char *path)
{
    return ov_path_is_within_any(path, workdir->inputs);
}

/* Copies what `word` names, if anything. Sets `*replacement` if the program needs another word. */
static bool copy_named(OvWorkdir *workdir, const char *word, char **replacement,
                       GPtrArray *warnings, GError **error)
{
    bool is_absolute = g_path_is_absolute(word);
    bool stays = !is_absolute && works_in_copy(workdir, word);
    g_autofree char *given = g_build_filename(is_absolute ? "/" : workdir->directory, word, NULL);
    g_autofree char *canonical = g_canonicalize_filename(given, "/");
    g_autofree char *resolved = resolve(given);
    struct stat status;
    bool exists = stat(given, &status) == 0;
    if (!word[0] || !resolved || (!stays && ov_path_is_of_kernel(canonical)) ||
        (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))) {
        return true;
    }
    const char *path = stays ? canonical : resolved;
    bool is_bounded = exists && S_ISDIR(status.st_mode) && !is_input(workdir, path) &&
                      (!stays || ov_path_is_within(workdir->directory, path));
    bool fits = true;
    if (!(exists ? copy_tree(workdir, path, is_bounded ? &LIMIT : NULL, &fits, error)
                 : prepare_new_path(workdir, path, error))) {
        return false;
    }
    if (!stays && fits) {
        g_autofree char *copy = ov_mirror_path(workdir->mirror, path);
        *replacement = g_strconcat(copy, g_str_has_suffix(word, "/") ? "/" : "", NULL);
    } else if (!stays) {
        g_autofree char *shown = g_filename_display_name(path);
        *replacement = g_strdup(given);
        ov_warn(warnings, "directory_in_place",
                "%s is too large to copy, so runs use it in place: what they write there is "
                "neither checked nor undone. Name it with --input to copy it anyway",
                shown);
    }
    return true;
}

static bool add_argument(OvWorkdir *workdir, const char *argument, GPtrArray *warnings,
                         GError **error)
{
    const char *equals = strchr(argument, '=');
    g_autofree char *whole = g_build_filename(workdir->directory, argument, NULL);
    bool has_key = equals && !g_path_is_absolute(argument) && access(whole, F_OK) != 0;
    const char *word = has_key ? equals + 1 : argument;
    g_autofree char *replacement = NULL;
    if (!copy_named(workdir, word, &replacement, warnings, error)) {
        return false;
    }
    ov_words_addf(&workdir->arguments, "%.*s%s", (int)(word - argument), argument,
                  replacement ? replacement : word);
    return true;
}

static bool add_input(OvWorkdir *workdir, const char *input, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(input, workdir->directory);
    if (access(path, R_OK) != 0) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "--input %s: %s. Name a file or directory that the program reads", input,
                       g_strerror(errno));
    }
    g_autofree char *resolved = resolve(path);
    ov_words_add(&workdir->inputs, resolved ? resolved : path);
    return copy_tree(workdir, path, NULL, NULL, error);
}

static bool copy_directory(OvWorkdir *workdir, GPtrArray *warnings, GError **error)
{
    bool fits = false;
    if (!ov_mirror_add_directory(workdir->mirror, workdir->directory, error) ||
        !copy_tree(workdir, workdir->directory, &LIMIT, &fits, error)) {
        return false;
    }
    if (fits) {
        g_autofree char *parent = g_path_get_dirname(workdir->directory);
        return copy_tree(workdir, parent, &PARENT_LIMIT, NULL, error);
    }
    if (!is_input(workdir, workdir->directory)) {
        g_autofree char *shown = g_filename_display_name(workdir->directory);
        ov_warn(warnings, "inputs_not_copied",
                "%s holds more than %ld MiB or %ld files, so runs see only what the arguments "
                "name. Name anything else that the program reads with --input",
                shown, OV_WORKDIR_MAX_BYTES >> 20, OV_WORKDIR_MAX_FILES);
    }
    return true;
}

static bool copy_trees(OvWorkdir *workdir, const OvTrees *trees, GPtrArray *warnings,
                       GError **error)
{
    for (guint i = 0; i < trees->items->len; i++) {
        const OvSurveyed *item = trees->items->pdata[i];
        if (item->is_in_place && !ov_path_is_of_system(item->target)) {
            g_autofree char *shown = g_filename_display_name(item->path);
            ov_warn(warnings, "directory_in_place",
                    "the link %s leads to too much to copy, so builds and runs use that in place: "
                    "what they write there is neither checked nor undone. Name it with --input to "
                    "copy it anyway",
                    shown);
        }
    }
    ov_words_extend(&workdir->inputs, trees->places);
    return ov_mirror_add(workdir->mirror, trees->items, error);
}

OvWorkdir *ov_workdir_new(OvHost *host, const char *directory, char *const *inputs,
                          char *const *arguments, GPtrArray *warnings, GError **error)
{
    return ov_workdir_with_trees(host, NULL, directory, inputs, arguments, warnings, error);
}

OvWorkdir *ov_workdir_with_trees(OvHost *host, const OvTrees *trees, const char *directory,
                                 char *const *inputs, char *const *arguments, GPtrArray *warnings,
                                 GError **error)
{
    g_autoptr(OvWorkdir) workdir = g_new0(OvWorkdir, 1);
    workdir->arguments = g_new0(char *, 1);
    workdir->directory = realpath(directory, NULL);
    if (!workdir->directory) {
        ov_fail_errno(error, "cannot use the working directory %s", directory);
        return NULL;
    }
    workdir->mirror = ov_mirror_new(host, error);
    bool copied = workdir->mirror && (!trees || copy_trees(workdir, trees, warnings, error));
    for (; copied && inputs && *inputs; inputs++) {
        copied = add_input(workdir, *inputs, error);
    }
    copied = copied && copy_directory(workdir, warnings, error);
    for (; copied && arguments && *arguments; arguments++) {
        copied = add_argument(workdir, *arguments, warnings, error);
    }
    if (!copied) {
        return NULL;
    }
    workdir->path = ov_mirror_path(workdir->mirror, workdir->directory);
    return g_steal_pointer(&workdir);
}

void ov_workdir_free(OvWorkdir *workdir)
{
    if (!workdir) {
        return;
    }
    ov_mirror_free(workdir->mirror);
    ov_relocation_free(workdir->relocation);
    free(workdir->directory);
    g_free(workdir->path);
    g_strfreev(workdir->arguments);
    g_strfreev(workdir->inputs);
    g_free(workdir);
}

const char *ov_workdir_path(const OvWorkdir *workdir)
{
    return workdir->path;
}

char *const *ov_workdir_arguments(const OvWorkdir *workdir)
{
    return workdir->arguments;
}

static void written_file_free(gpointer data)
{
    OvWrittenFile *file = data;
    g_free(file->name);
    g_free(file->path);
    g_free(file);
}

static int compare_names(gconstpointer one, gconstpointer other)
{
    return strcmp((*(OvWrittenFile *const *)one)->name, (*(OvWrittenFile *const *)other)->name);
}

GPtrArray *ov_workdir_written_files(OvWorkdir *workdir, GError **error)
{
    g_autoptr(GPtrArray) paths = ov_mirror_written(workdir->mirror, error);
    if (!paths) {
        return NULL;
    }
    GPtrArray *files = g_ptr_array_new_with_free_func(written_file_free);
    size_t prefix = g_str_equal(workdir->directory, "/") ? 1 : strlen(workdir->directory) + 1;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        bool is_below = ov_path_is_within(path, workdir->directory) && strlen(path) > prefix;
        OvWrittenFile *file = g_new0(OvWrittenFile, 1);
        file->name = g_strdup(is_below ? path + prefix : path);
        file->path = ov_mirror_path(workdir->mirror, path);
        g_ptr_array_add(files, file);
    }
    g_ptr_array_sort(files, compare_names);
    return files;
}

bool ov_workdir_reset(OvWorkdir *workdir, const char *binary, GError **error)
{
    ov_mirror_cover(workdir->mirror, binary ? ov_mirror_layer_of(workdir->mirror, binary) : NULL);
    return ov_mirror_restore(workdir->mirror, error);
}

OvMirror *ov_workdir_mirror(const OvWorkdir *workdir)
{
    return workdir->mirror;
}

void ov_workdir_relocate(OvWorkdir *workdir, char *const *places)
{
    workdir->relocation = ov_relocation_new(workdir->mirror, places);
}

const OvRelocation *ov_workdir_relocation(const OvWorkdir *workdir)
{
    return workdir->relocation;
}
