/* What the user may have meant by a name that does not exist. */
#pragma once

#include <glib.h>

/* The fewest characters to add, drop, change or swap with a neighbour, to turn `a` into `b`. */
size_t ov_edit_distance(const char *a, const char *b);

/* The first of the `names` that is most like `typed`; one that begins or ends as typed comes first.
 * NULL only if there are no names. */
const char *ov_nearest_name(const char *typed, char *const *names);
