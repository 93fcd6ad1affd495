/* A table as columns of text that fit the page. */
#pragma once

#include <glib.h>

/* `rows` are GStrv of one length, and `alignment` is as in OvTable. The last column wraps, and an
 * overlong name gets a line to itself. What is still too wide continues in further blocks, each
 * with the column that names the rows. */
void ov_text_table(GString *out, const GPtrArray *rows, const char *alignment);
