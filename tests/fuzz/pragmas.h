#pragma once

#include <glib.h>

void describe_barriers(GString *all, const char *text);
