#include "measure/workdir/survey.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    GPtrArray *items;
    const OvSurveyLimit *limit;
    struct stat scratch;
    long bytes;
} Survey;

typedef struct Ancestor {
    const struct stat *status;
    const struct Ancestor *parent;
} Ancestor;

bool ov_path_is_within(const char *path, const char *directory)
{
    size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

bool ov_path_is_of_kernel(const char *path)
{
    return ov_path_is_within(path, "/dev") || ov_path_is_within(path, "/proc") ||
           ov_path_is_within(path, "/sys");
}

static void surveyed_free(gpointer data)
{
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

/* Returns false once over the limit. */
static bool visit(Survey *survey, const char *path, const Ancestor *parent)
{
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
    const Ancestor self = {&item.status, parent};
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
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(surveyed_free);
    Survey survey = {.items = items, .limit = limit};
    stat(scratch, &survey.scratch);
    return visit(&survey, path, NULL) ? g_steal_pointer(&items) : NULL;
}
