#include "source/patch/layout/accessors.h"

#include "source/tokens.h"

/* The tree has no places inside a macro's use. But text without operators, loose brackets and
 * further macros cannot join with what stands around it. */
static bool is_only_a_path(const OvSyntax *syntax, OvSpan text)
{
    int depth = 0;
    OV_EACH_TOKEN(token, text)
    {
        g_autofree char *word = ov_span_text(token);
        depth += ov_token_is(token, "( [") - ov_token_is(token, ") ]");
        bool is_plain = ov_token_is_name(token)
                            ? !ov_is_macro(syntax, word)
                            : g_ascii_isdigit(*word) || ov_token_is(token, "( ) [ ] . ->") ||
                                  (depth > 0 && ov_token_is(token, ","));
        if (!is_plain || depth < 0) {
            return false;
        }
    }
    return depth == 0;
}

bool ov_is_accessor_use(const OvSyntax *syntax, const OvNode *node, const OvNode *nest)
{
    if (!node->in_macro || node->parent->in_macro) {
        return false;
    }
    OvSpan first = ov_token_at(node->span.file, node->span.begin);
    OvSpan arguments = {first.file, first.end, node->span.end};
    g_autofree char *name = ov_span_text(first);
    g_autoptr(GArray) definitions = ov_macro_definitions(syntax, name);
    bool is_accessor = definitions->len > 0 && is_only_a_path(syntax, arguments);
    for (guint i = 0; is_accessor && i < definitions->len; i++) {
        OvSpan definition = g_array_index(definitions, OvSpan, i);
        is_accessor = !ov_span_holds(nest->span, definition) && is_only_a_path(syntax, definition);
    }
    return is_accessor;
}
