/* What editors put into text that is no part of it. */
#pragma once

#include "base/error.h"

/* The bytes of the UTF-8 byte-order mark that `text` starts with; 0 if it has none. */
size_t ov_byte_order_mark_length(const char *text);

/* The contents without a byte-order mark. UTF-16, which PowerShell writes, becomes UTF-8. */
char *ov_text_file_read(const char *path, gsize *length, GError **error);
