/* A list of files in a message. */
#pragma once

#include <glib.h>

/* Each string once, and only the first few: "a, b, c, d, e and 3 more". NULL for none. */
char *ov_names_phrase(const GPtrArray *names);
