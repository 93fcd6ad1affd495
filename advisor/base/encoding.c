#include "base/encoding.h"

#include <string.h>

size_t ov_byte_order_mark_length(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
