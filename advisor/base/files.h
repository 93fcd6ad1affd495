/* File operations that GLib's core lacks. */
#pragma once

#include "base/error.h"

/* Copies a regular file's bytes, permissions and modification time, replacing `to`. */
bool ov_file_copy(const char *from, const char *to, GError **error);

/* In hexadecimal. Holds little of the file in memory at a time. */
char *ov_file_digest(const char *path, GChecksumType type, GError **error);

/* Whether it starts as a program, a library or an object file does. */
bool ov_file_is_elf(const char *path);

/* Creates a directory and its parents, for this user alone. */
bool ov_directory_make(const char *path, GError **error);

/* Removes a file or a whole directory, as far as it can. Never follows a symbolic link. */
void ov_tree_remove(const char *path);

/* The start and the end of a log as valid UTF-8, cut to about `max_lines`; "" if unreadable. */
char *ov_log_head(const char *path, int max_lines);
char *ov_log_tail(const char *path, int max_lines);
