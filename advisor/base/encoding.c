#include "base/encoding.h"

#include <string.h>

size_t ov_byte_order_mark_length(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

char *ov_text_file_read(const char *path, gsize *length, GError **error)
{
    g_autofree char *bytes = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &bytes, length, &failure)) {
        ov_fail(error, OV_ERROR_SYSTEM, "%s", failure->message);
        return NULL;
    }
    if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff")) {
        char *text = g_convert(bytes, (gssize)*length, "UTF-8", "UTF-16", NULL, length, NULL);
        return text ? text : g_strdup("");
    }
    size_t mark = ov_byte_order_mark_length(bytes);
    *length -= mark;
    memmove(bytes, bytes + mark, *length + 1);
    return g_steal_pointer(&bytes);
}
