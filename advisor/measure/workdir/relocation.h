/* Leads absolute paths that name the user's files to their private copies instead. */
#pragma once

#include "measure/workdir/mirror.h"

typedef struct OvRelocation OvRelocation;

/* `places` are the absolute paths, in each spelling, whose content has been copied. */
OvRelocation *ov_relocation_new(const OvMirror *mirror, char *const *places);
void ov_relocation_free(OvRelocation *relocation);

/* `text` may be a word, a command or a file. Relocating twice changes nothing more. A NULL
 * relocation changes nothing at all. */
char *ov_relocate(const OvRelocation *relocation, const char *text);
GStrv ov_relocate_words(const OvRelocation *relocation, char *const *words);

/* The changes to our environment, such as to PATH and LD_LIBRARY_PATH. */
GStrv ov_relocate_environment(const OvRelocation *relocation);

/* `text` with the paths of copies turned into the user's own. */
char *ov_unrelocate(const OvRelocation *relocation, const char *text);

bool ov_is_in_copy(const OvRelocation *relocation, const char *path);
