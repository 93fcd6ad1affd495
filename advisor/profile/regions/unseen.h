/* Explains regions that the preloaded library cannot have seen. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Warns of each program that is linked statically or has libgomp linked into it. Looks at
 * `executable`, which may be NULL, and at those that announced themselves in `directory`. Returns
 * whether there was one. */
bool ov_regions_warn_of_unseen(const char *directory, const char *executable, GPtrArray *warnings);
