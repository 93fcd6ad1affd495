/* Lists what a copy of a file or directory would hold. */
#pragma once

#include "base/paths.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct {
    char *path; /* absolute, as the program will name it: links in it are not resolved */
    struct stat status;
    char *target;     /* set for a link that stays one; absolute */
    bool is_in_place; /* the link leads to the target itself, and not to its copy */
} OvSurveyed;

typedef struct {
    long bytes, files;
    bool skips_hidden;
} OvSurveyLimit;

/* Returns OvSurveyed items, directories before their content, or NULL as soon as they exceed
 * `limit`, which may be NULL. Follows links. Leaves out the directory `scratch`, .git, whatever
 * cannot be read, and all but directories and regular files. */
GPtrArray *ov_survey(const char *path, const char *scratch, const OvSurveyLimit *limit);

/* The same for a tree that gets built, where two names of a file must stay one file. Links into
 * `places` stay links. What others lead to is copied, unless it is the system's or very large. */
GPtrArray *ov_survey_with_links(const char *path, const char *scratch, const OvSurveyLimit *limit,
                                char *const *places);

/* That for each of `places`, of which there is at least one, without a limit. */
GPtrArray *ov_survey_places(char *const *places, const char *scratch);

/* Whether it is a device or was installed with the system. */
bool ov_path_is_of_system(const char *path);

bool ov_path_is_within_any(const char *path, char *const *directories);

/* Whether it lies in /dev, /proc or /sys. */
bool ov_path_is_of_kernel(const char *path);
