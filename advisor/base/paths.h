/* Where a file really is, whatever symbolic links lead to it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `path`, from `directory` if it is relative, without symbolic links; NULL if it is not there. */
char *ov_real_path(const char *directory, const char *path);

/* The part of `path` below `directory`, "" for the directory itself, or NULL. Both are real. */
const char *ov_path_below(const char *directory, const char *path);

/* Whether there is such a part. */
bool ov_path_is_within(const char *path, const char *directory);
