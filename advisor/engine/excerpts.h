/* Keeps the source around each finding, since the files will change and a stored study must not. */
#pragma once

#include "model/study.h"

/* `line` to `end_line` of a file's bytes with a little around them; NULL if it has no such line.
 * `end_line` may be unknown. */
OvExcerpt *ov_excerpt_of(const char *bytes, long line, long end_line);

/* Gives one to each finding that has none yet, and whose file can be read. */
void ov_keep_excerpts(OvStudy *study);
