/* The lines of an INI file that a person wrote. GKeyFile would lose line numbers and repeated keys,
 * and refuse a file without a group. */
#pragma once

#include "base/error.h"

typedef struct {
    long number;
    char *group; /* "" before the first header */
    char *key;   /* NULL on the header's own line */
    char *value; /* as typed, less the blanks around it; NULL if the line has no = */
} OvIniLine;

/* Every OvIniLine but blank ones and comments, in UTF-8. Groups and keys are in lower case, with -
 * for _. */
GPtrArray *ov_ini_read(const char *path, GError **error);
