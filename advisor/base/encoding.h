/* What editors put into text that is no part of it. */
#pragma once

#include <stddef.h>

/* The bytes of the UTF-8 byte-order mark that `text` starts with; 0 if it has none. */
size_t ov_byte_order_mark_length(const char *text);
