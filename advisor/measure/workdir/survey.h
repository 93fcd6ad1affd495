/* Lists what a copy of a file or directory would hold. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    char *path; /* absolute, as the program will name it: links in it are not resolved */
    struct stat status;
} OvSurveyed;

typedef struct {
    long bytes, files;
    bool skips_hidden;
} OvSurveyLimit;

/* Returns OvSurveyed items, directories before their content, or NULL as soon as they exceed
 * `limit`, which may be NULL. Follows links. Leaves out the directory `scratch`, .git, whatever
 * cannot be read, and all but directories and regular files. */
GPtrArray *ov_survey(const char *path, const char *scratch, const OvSurveyLimit *limit);

/* Whether `path` is `directory` or lies below it. Both are absolute and canonical. */
bool ov_path_is_within(const char *path, const char *directory);

/* Whether it lies in /dev, /proc or /sys. */
bool ov_path_is_of_kernel(const char *path);
