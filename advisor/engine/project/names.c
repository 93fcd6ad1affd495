#include "engine/project/names.h"

static const guint MOST_TOLD = 5;

char *ov_names_phrase(const GPtrArray *names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *phrase = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        if (g_hash_table_add(seen, names->pdata[i]) && g_hash_table_size(seen) <= MOST_TOLD) {
            g_string_append_printf(phrase, "%s%s", i > 0 ? ", " : "", (char *)names->pdata[i]);
        }
    }
    if (g_hash_table_size(seen) > MOST_TOLD) {
        g_string_append_printf(phrase, " and %u more", g_hash_table_size(seen) - MOST_TOLD);
    }
    return g_string_free(phrase, names->len == 0);
}
