#include "base/paths.h"

#include <stdlib.h>
#include <string.h>

char *ov_real_path(const char *directory, const char *path)
{
    g_autofree char *whole =
        g_build_filename(g_path_is_absolute(path) ? "/" : directory, path, NULL);
    return realpath(whole, NULL);
}

const char *ov_path_below(const char *directory, const char *path)
{
    size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);
    if (strncmp(path, directory, length) != 0 || (path[length] && path[length] != '/')) {
        return NULL;
    }
    return path + length + (path[length] == '/');
}

bool ov_path_is_within(const char *path, const char *directory)
{
    return ov_path_below(directory, path) != NULL;
}
