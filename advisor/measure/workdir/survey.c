#include "measure/workdir/survey.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const OvSurveyLimit LINKED_LIMIT = {1L << 30, 50000};

typedef struct {
    GPtrArray *items;
    const OvSurveyLimit *limit;
    struct stat scratch;
    long bytes;
    char *const *places; /* NULL if all links are followed */
} Survey;

typedef struct Ancestor {
    const struct stat *status;
    const struct Ancestor *parent;
    const char *path;
    const char *followed; /* where it leads, if it is a link out of the places */
} Ancestor;

bool ov_path_is_of_kernel(const char *path)
{
    return ov_path_is_within(path, "/dev") || ov_path_is_within(path, "/proc") ||
           ov_path_is_within(path, "/sys");
}

bool ov_path_is_of_system(const char *path)
{
    return ov_path_is_of_kernel(path) ||
           g_regex_match_simple("^(/usr(/local)?)?/(s?bin|lib(64|exec)?|include|share)(/|$)", path,
                                G_REGEX_RAW, 0);
}

bool ov_path_is_within_any(const char *path, char *const *directories)
{
    for (; directories && *directories; directories++) {
        if (ov_path_is_within(path, *directories)) {
            return true;
        }
    }
    return false;
}

static void surveyed_free(gpointer data)
{
    g_free(((OvSurveyed *)data)->target);
    g_free(((OvSurveyed *)data)->path);
    g_free(data);
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_wanted(const Survey *survey, const char *path, const struct stat *status,
                      const Ancestor *ancestor)
{
    if (!S_ISDIR(status->st_mode)) {
        return S_ISREG(status->st_mode) && access(path, R_OK) == 0;
    }
    for (; ancestor; ancestor = ancestor->parent) {
        if (is_same_file(status, ancestor->status)) {
            return false;
        }
    }
    return !is_same_file(status, &survey->scratch) && !g_str_equal(path, "/dev") &&
           !g_str_equal(path, "/proc") && !g_str_equal(path, "/sys");
}

/* Where a link leads, or will once the build has made its target. NULL for any other file. */
static char *destination_of(const char *path)
{
    g_autofree char *text = g_file_read_link(path, NULL);
    char *real = text ? realpath(path, NULL) : NULL;
    if (real || !text) {
        return real;
    }
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *real_parent = realpath(parent, NULL);
    return real_parent ? g_canonicalize_filename(text, real_parent) : NULL;
}

/* The name under which the copy has `real` anyway, if it does. */
static char *name_in_copy(const Survey *survey, const char *real, const Ancestor *ancestor)
{
    for (char *const *place = survey->places; *place; place++) {
        if (ov_path_is_within(real, *place) || ov_path_is_within(*place, real)) {
            return g_strdup(real);
        }
    }
    for (; ancestor; ancestor = ancestor->parent) {
        if (ancestor->followed && ov_path_is_within(real, ancestor->followed)) {
            return g_strconcat(ancestor->path, real + strlen(ancestor->followed), NULL);
        }
    }
    return NULL;
}

static bool keep_if_link(Survey *survey, const char *path, const char *real, const Ancestor *parent)
{
    OvSurveyed item = {.target = name_in_copy(survey, real, parent)};
    if (!item.target) {
        g_autoptr(
            GPtrArray) content = ov_path_is_of_system(real) ? NULL : ov_survey(real, "", &LINKED_LIMIT);
        if (content) {
            return false;
        }
        item.target = g_strdup(real);
        item.is_in_place = true;
    }
    item.path = g_strdup(path);
    g_ptr_array_add(survey->items, g_memdup2(&item, sizeof item));
    return true;
}

/* Returns false once over the limit. */
static bool visit(Survey *survey, const char *path, const Ancestor *parent)
{
    g_autofree char *real = survey->places ? destination_of(path) : NULL;
    if (real && keep_if_link(survey, path, real, parent)) {
        return true;
    }
    OvSurveyed item = {0};
    if (stat(path, &item.status) != 0 || !is_wanted(survey, path, &item.status, parent)) {
        return true;
    }
    item.path = g_strdup(path);
    g_ptr_array_add(survey->items, g_memdup2(&item, sizeof item));
    survey->bytes += S_ISREG(item.status.st_mode) ? item.status.st_size : 0;
    const OvSurveyLimit *limit = survey->limit;
    /* The first item is the directory itself. */
    if (limit && (survey->bytes > limit->bytes || survey->items->len > limit->files + 1)) {
        return false;
    }
    const Ancestor self = {&item.status, parent, path, real};
    g_autoptr(GDir) directory = S_ISDIR(item.status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (g_str_equal(name, ".git") || (name[0] == '.' && limit && limit->skips_hidden)) {
            continue;
        }
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (!visit(survey, child, &self)) {
            return false;
        }
    }
    return true;
}

GPtrArray *ov_survey(const char *path, const char *scratch, const OvSurveyLimit *limit)
{
    return ov_survey_with_links(path, scratch, limit, NULL);
}

GPtrArray *ov_survey_with_links(const char *path, const char *scratch, const OvSurveyLimit *limit,
                                char *const *places)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(surveyed_free);
    Survey survey = {.items = items, .limit = limit, .places = places};
    stat(scratch, &survey.scratch);
    return visit(&survey, path, NULL) ? g_steal_pointer(&items) : NULL;
}

GPtrArray *ov_survey_places(char *const *places, const char *scratch)
{
    GPtrArray *all = ov_survey_with_links(*places, scratch, NULL, places);
    for (char *const *place = places + 1; *place; place++) {
        g_ptr_array_extend_and_steal(all, ov_survey_with_links(*place, scratch, NULL, places));
    }
    return all;
}
