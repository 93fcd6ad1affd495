#pragma once

#include <stdbool.h>
#include <stddef.h>

bool read_journal(const char *bytes, size_t size);
