#include "fuzz/pragmas.h"
#include "profile/regions/directives.h"

void describe_barriers(GString *all, const char *text)
{
    g_autoptr(GArray) directives = ov_pragmas_parse(text);
    int last_line = 0;
    for (guint i = 0; i < directives->len; i++) {
        const OvPragma *found = &g_array_index(directives, OvPragma, i);
        g_assert_true(last_line < found->line && found->line <= found->last_line);
        last_line = found->last_line;
        g_assert_cmpint(last_line, <=, found->function_end);
        g_assert_true(ov_pragma_at(directives, last_line) == found);
        g_string_append_printf(all, "\n%d %d %d %d %d", found->kind, found->line, last_line,
                               found->function_end, found->nowait);
    }
}
