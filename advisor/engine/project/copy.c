#include "engine/project/copy.h"

#include "base/files.h"
#include "base/words.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const OvSurveyLimit NEEDED_LIMIT = {4L << 30, 200000};
static const OvSurveyLimit GUESSED_LIMIT = {256L << 20, 10000};
static const off_t LARGEST_TEXT_BYTES = 64L << 20;
static const time_t LONG_AGO_S = 86400; /* not 0, which some tools take for a missing file */

typedef struct {
    GStrv places;
    const char *scratch;
    const char *directory;
} Gathering;

char *ov_cmake_cache_value(const char *cache, const char *name)
{
    g_autofree char *start = g_strdup_printf("\n%s:", name);
    const char *line = cache ? strstr(cache, start) : NULL;
    const char *equals = line ? strchr(line, '=') : NULL;
    return equals ? g_strndup(equals + 1, strcspn(equals + 1, "\r\n")) : NULL;
}

/* Returns false only if it is over the limit. */
static bool gather(Gathering *gathering, const char *name, const OvSurveyLimit *limit)
{
    g_autofree char *given = g_canonicalize_filename(name, gathering->directory);
    g_autofree char *path = realpath(given, NULL);
    if (!path || ov_path_is_within_any(path, gathering->places) || ov_path_is_of_kernel(path)) {
        return true;
    }
    g_auto(GStrv) places = g_strdupv(gathering->places);
    ov_words_add(&places, path);
    g_autoptr(GPtrArray) items = ov_survey_with_links(path, gathering->scratch, limit, places);
    if (items) {
        ov_words_add(&gathering->places, path);
    }
    return items != NULL;
}

static bool gather_needed(Gathering *gathering, const char *name, GError **error)
{
    return gather(gathering, name, &NEEDED_LIMIT) ||
           ov_fail(error, OV_ERROR_USAGE,
                   "the build runs in a copy of %s, which holds more than %ld GiB or %ld files. "
                   "Move large data out of it and leave a link in its place, or start in a smaller "
                   "directory",
                   name, NEEDED_LIMIT.bytes >> 30, NEEDED_LIMIT.files);
}

/* The first group of each match. */
static GStrv all_matches(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GStrv found = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 1);
        ov_words_add(&found, word);
    }
    return found;
}

/* As in `-L /usr/lib` and `--prefix /opt`: no part of the project, and often huge. */
static bool names_installation(const char *option, const char *path)
{
    return g_path_is_absolute(path) && ov_word_among(option, "-I -L -isystem --prefix");
}

/* The directories in commands such as `cmake ..`, `make -C ../src` and `/src/configure`. */
static GStrv named_directories(const OvWorkload *program)
{
    g_auto(GStrv) words = NULL;
    ov_words_parse(&words, program->build, NULL);
    GStrv named = NULL;
    g_autofree char *at = g_strdup(program->directory);
    for (char **word = words; word && *word; word++) {
        g_auto(
            GStrv) name = all_matches("^(?:-[SBC]|--directory=)?([^-].*?)(?:/configure)?[;)]?$", *word);
        if (!name || (word > words && names_installation(word[-1], *name))) {
            continue;
        }
        g_autofree char *path = g_canonicalize_filename(*name, at);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            ov_words_add(&named, path);
        }
        if (word > words && g_regex_match_simple("^\\(?cd$", word[-1], G_REGEX_RAW, 0)) {
            g_free(at);
            at = g_steal_pointer(&path);
        }
    }
    return named;
}

/* "" for what cannot be a build file, such as a pipe or a large input. */
static char *text_of(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    char *text = NULL;
    struct stat status;
    bool may_read =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_TEXT_BYTES;
    return may_read && g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* A directory that CMake or configure has set up knows where its sources are. */
static GStrv source_directories(const char *directory)
{
    g_autofree char *cache = text_of(directory, "CMakeCache.txt");
    g_autofree char *makefile = text_of(directory, "Makefile");
    g_autofree char *home = ov_cmake_cache_value(cache, "CMAKE_HOME_DIRECTORY");
    GStrv found = all_matches("^abs_top_(?:src|build)dir = (/.*)$", makefile);
    if (home) {
        ov_words_add(&found, home);
    }
    return found;
}

static void gather_guesses(Gathering *gathering)
{
    for (g_autofree char *top = g_strdup(gathering->directory); !g_str_equal(top, "/");) {
        g_autofree char *below = top;
        g_autofree char *git = g_build_filename(below, ".git", NULL);
        top = g_path_get_dirname(below);
        if (g_file_test(git, G_FILE_TEST_EXISTS)) {
            gather(gathering, below, &GUESSED_LIMIT);
            break;
        }
    }
    /* A link may lead above the project, to the data beside it. */
    g_autoptr(GPtrArray) items =
        ov_survey_places(gathering->places, gathering->scratch);
    for (guint i = 0; i < items->len; i++) {
        const OvSurveyed *item = items->pdata[i];
        if (item->target && ov_path_is_within(item->path, item->target)) {
            gather(gathering, item->target, &GUESSED_LIMIT);
        }
    }
    g_autoptr(GDir) listing = g_dir_open(gathering->directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_regex_match_simple("(?i)make|\\.mk$|\\.sh$", name, G_REGEX_RAW, 0)) {
            continue;
        }
        g_autofree char *text = text_of(gathering->directory, name);
        if (strstr(text, "generated by automake")) {
            continue; /* its paths are those of `make distcheck` */
        }
        g_auto(GStrv) above = all_matches("(?:^|[\\s=\"']|-[IL])(\\.\\.(?:/[\\w.+-]+)*)", text);
        for (char **path = above; path && *path; path++) {
            gather(gathering, *path, &GUESSED_LIMIT);
        }
    }
}

bool ov_project_survey(OvHost *host, const OvWorkload *program, OvTrees *trees, GError **error)
{
    g_autofree char *probe = ov_host_make_directory(host, "survey", error);
    if (!probe) {
        return false;
    }
    g_autofree char *scratch = g_path_get_dirname(probe);
    Gathering gathering = {NULL, scratch, program->directory};
    g_auto(GStrv) named = g_strdupv(OV_WORDS(program->directory));
    g_auto(GStrv) in_command = named_directories(program);
    ov_words_extend(&named, in_command);
    bool fits = true;
    for (char **directory = named; fits && *directory; directory++) {
        g_auto(GStrv) sources = source_directories(*directory);
        fits = gather_needed(&gathering, *directory, error);
        for (char **source = sources; fits && source && *source; source++) {
            fits = gather_needed(&gathering, *source, error);
        }
    }
    for (char **input = program->inputs; fits && input && *input; input++) {
        gather(&gathering, *input, NULL);
    }
    if (!fits || !gathering.places) {
        g_strfreev(gathering.places);
        return fits &&
               ov_fail(error, OV_ERROR_USAGE, "%s cannot be copied; start in another directory",
                       program->directory);
    }
    gather_guesses(&gathering);
    *trees = (OvTrees){gathering.places, ov_survey_places(gathering.places, scratch)};
    /* A tree that is read-only, as a shared one is, can still be built in the copy. */
    for (guint i = 0; i < trees->items->len; i++) {
        ((OvSurveyed *)trees->items->pdata[i])->status.st_mode |= S_IWUSR;
    }
    return true;
}

/* A home directory is often reached through a link, and build systems record the path as typed.
 * The copy gets the same link, so that such paths can be relocated too. */
static bool add_spelling(OvMirror *mirror, const char *typed, char *const *places, GStrv *spellings,
                         GError **error)
{
    g_autofree char *spelling = g_strdup(typed);
    g_autofree char *real = realpath(typed, NULL);
    if (!real || !ov_path_is_within_any(real, places) || ov_path_is_within_any(typed, *spellings)) {
        return true;
    }
    for (;;) {
        g_autofree char *parent = g_path_get_dirname(spelling);
        g_autofree char *real_parent = realpath(parent, NULL);
        if (!real_parent || !ov_path_is_within_any(real_parent, places)) {
            break;
        }
        g_free(spelling);
        spelling = g_steal_pointer(&parent);
    }
    g_autofree char *target = realpath(spelling, NULL);
    g_autofree char *target_copy = ov_mirror_path(mirror, target);
    g_autofree char *link = ov_mirror_path(mirror, spelling);
    g_autofree char *parent = g_path_get_dirname(spelling);
    ov_words_add(spellings, spelling);
    g_autofree char *link_parent = ov_mirror_path(mirror, parent);
    g_autofree char *real_link_parent = realpath(link_parent, NULL);
    if (real_link_parent && !g_str_equal(real_link_parent, link_parent)) {
        return true; /* the copy has a link on the way there already */
    }
    /* If the name is taken, a small parent directory was copied with all that its links lead to. */
    ov_tree_remove(link);
    return ov_mirror_add_directory(mirror, parent, error) &&
           (symlink(target_copy, link) == 0 || ov_fail_errno(error, "cannot make %s", link)) &&
           ov_mirror_adopt(mirror, spelling, error);
}

static GStrv spellings_of(OvMirror *mirror, const OvWorkload *program, char *const *places,
                          const GPtrArray *items, GError **error)
{
    g_auto(GStrv) typed = g_strdupv(OV_WORDS(program->directory));
    for (guint i = 0; i < items->len; i++) {
        const char *path = ((OvSurveyed *)items->pdata[i])->path;
        g_autofree char *cache =
            g_str_has_suffix(path, "/CMakeCache.txt") ? text_of("/", path) : NULL;
        g_auto(GStrv) known =
            all_matches("^CMAKE_(?:HOME_DIRECTORY|CACHEFILE_DIR):\\w+=(/.*)$", cache ? cache : "");
        ov_words_extend(&typed, known);
    }
    g_auto(GStrv) spellings = g_strdupv((GStrv)places);
    for (char **path = typed; *path; path++) {
        if (!add_spelling(mirror, *path, places, &spellings, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&spellings);
}

static bool was_built(const char *path, const char *head)
{
    return g_str_has_prefix(head, "\177ELF") || g_str_has_prefix(head, "!<arch>") ||
           g_str_has_prefix(head, "!<thin>") || g_str_has_prefix(head, "BC\xc0\xde") ||
           g_regex_match_simple("\\.(l[oa]|[gp]ch)$", path, G_REGEX_RAW, 0);
}

static bool write_in_place(const char *copy, const char *text, GError **error)
{
    struct stat status = {.st_mode = 0600};
    stat(copy, &status);
    return g_file_set_contents_full(copy, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error) &&
           (chmod(copy, status.st_mode) == 0 || ov_fail_errno(error, "cannot prepare %s", copy));
}

/* Older, and not removed: a library that came with the project has no rule that would remake it. */
static bool prepare_file(OvWorkdir *workdir, const char *path, GError **error)
{
    g_autofree char *copy = ov_mirror_path(ov_workdir_mirror(workdir), path);
    char head[512] = "";
    struct stat status;
    FILE *file = lstat(copy, &status) == 0 && S_ISREG(status.st_mode) ? fopen(copy, "rb") : NULL;
    if (!file) {
        return true;
    }
    size_t head_size = fread(head, 1, sizeof head - 1, file);
    fclose(file);
    g_autofree char *text = NULL;
    gsize size = 0;
    bool is_text = strlen(head) == head_size && status.st_size <= LARGEST_TEXT_BYTES &&
                   g_file_get_contents(copy, &text, &size, NULL) && strlen(text) == size;
    g_autofree char *relocated = is_text ? ov_relocate(ov_workdir_relocation(workdir), text) : NULL;
    bool changes = is_text && !g_str_equal(text, relocated);
    if (!changes && !was_built(path, head)) {
        return true;
    }
    struct timespec time = was_built(path, head) ? (struct timespec){LONG_AGO_S} : status.st_mtim;
    return (!changes || write_in_place(copy, relocated, error)) &&
           (utimensat(AT_FDCWD, copy, (struct timespec[]){time, time}, 0) == 0 ||
            ov_fail_errno(error, "cannot prepare %s", copy)) &&
           ov_mirror_adopt(ov_workdir_mirror(workdir), path, error);
}

/* Builds ask git for a version. The copy borrows the objects, which git only reads. */
static bool copy_repository(OvMirror *mirror, const char *place, GError **error)
{
    g_autofree char *git = g_build_filename(place, ".git", NULL);
    g_autofree char *objects = g_build_filename(git, "objects", NULL);
    if (!g_file_test(objects, G_FILE_TEST_IS_DIR)) {
        return true;
    }
    for (char **name = OV_WORDS("HEAD", "refs", "packed-refs", "index", "shallow"); *name; name++) {
        g_autofree char *path = g_build_filename(git, *name, NULL);
        g_autoptr(GPtrArray) items = ov_survey(path, ov_mirror_scratch(mirror), NULL);
        if (!ov_mirror_add(mirror, items, error)) {
            return false;
        }
    }
    g_autofree char *info = g_build_filename(objects, "info", NULL);
    g_autofree char *alternates = g_build_filename(info, "alternates", NULL);
    g_autofree char *copy = ov_mirror_path(mirror, alternates);
    return ov_mirror_add_directory(mirror, info, error) && write_in_place(copy, objects, error) &&
           ov_mirror_adopt(mirror, alternates, error);
}

bool ov_project_prepare_copy(OvWorkdir *workdir, const OvWorkload *program, const OvTrees *trees,
                             GError **error)
{
    OvMirror *mirror = ov_workdir_mirror(workdir);
    g_auto(GStrv) spellings = spellings_of(mirror, program, trees->places, trees->items, error);
    if (!spellings) {
        return false;
    }
    ov_workdir_relocate(workdir, spellings);
    g_autoptr(GPtrArray) files = ov_mirror_files(mirror);
    bool prepared = true;
    for (guint i = 0; prepared && i < files->len; i++) {
        prepared = prepare_file(workdir, files->pdata[i], error);
    }
    for (char *const *place = trees->places; prepared && *place; place++) {
        prepared = copy_repository(mirror, *place, error);
    }
    return prepared;
}

bool ov_is_left_over(const char *copy)
{
    struct stat status;
    return stat(copy, &status) == 0 && status.st_mtime == LONG_AGO_S;
}

bool ov_project_write(OvWorkdir *workdir, const char *path, const char *text, GError **error)
{
    const OvMirror *mirror = ov_workdir_mirror(workdir);
    g_autoptr(GPtrArray) files = ov_mirror_files(mirror);
    g_autofree char *relocated = ov_relocate(ov_workdir_relocation(workdir), text);
    struct stat wanted = {0};
    stat(path, &wanted);
    bool is_written = false;
    for (guint i = 0; i < files->len; i++) {
        struct stat status;
        if (stat(files->pdata[i], &status) == 0 && status.st_ino == wanted.st_ino &&
            status.st_dev == wanted.st_dev) {
            g_autofree char *copy = ov_mirror_path(mirror, files->pdata[i]);
            if (!write_in_place(copy, relocated, error)) {
                return false;
            }
            is_written = true;
        }
    }
    return is_written ||
           ov_fail(error, OV_ERROR_MISSING,
                   "%s is not in the private copy, so it cannot be patched there; name its "
                   "directory with --input",
                   path);
}
