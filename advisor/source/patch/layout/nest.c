#include "source/patch/layout/nest.h"

#include "base/words.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

#include <string.h>

bool ov_is_known_before(const OvLoopFacts *nest, const OvNode *expression)
{
    OV_EACH_NODE (node, expression) {
        const OvSymbol *symbol = node->symbol;
        if (node->kind == OV_NODE_NAME && symbol && symbol->definition &&
            ov_node_within(symbol->definition, nest->node)) {
            return false;
        }
    }
    const GPtrArray *constructs = nest->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        const OvConstruct *construct = constructs->pdata[i];
        if (ov_node_within(construct->statement, nest->node) &&
            ov_path_is_privatized(expression, construct->directive)) {
            return false;
        }
    }
    const OvNode *path = ov_is_library_call(expression, "size") && expression->count == 1
                             ? expression->children[0]
                             : expression;
    return ov_is_plain_path(nest->facts, path) && !ov_path_change(path, nest->node);
}

const OvDirective *ov_hindering_directive(const OvLoopFacts *nest)
{
    const GPtrArray *constructs = nest->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        const OvConstruct *construct = constructs->pdata[i];
        const OvDirective *directive = construct->directive;
        const OvNode *place = construct->statement ? construct->statement : construct->block;
        bool is_known = g_str_has_prefix(directive->name, "parallel for") ||
                        ov_word_among(directive->name, "simd atomic") ||
                        (place == nest->node && (g_str_has_prefix(directive->name, "for") ||
                                                 g_str_equal(directive->name, "parallel")));
        bool has_own_copies =
            ov_directive_clause(directive, "default") &&
            g_strcmp0(ov_directive_clause(directive, "default")->argument, "shared");
        if (ov_node_within(place, nest->node) &&
            (!is_known || has_own_copies || directive->in_macro)) {
            return directive;
        }
    }
    return NULL;
}

/* Only the nest's own directives may lie between, perhaps under an #if. */
static bool is_clear(OvSpan gap)
{
    int open = 0;
    g_autoptr(GArray) lines = ov_preprocessor_lines(gap);
    for (guint i = 0; i < lines->len; i++) {
        OvSpan line = g_array_index(lines, OvSpan, i);
        OvSpan word = ov_preprocessor_word(line);
        open += ov_token_is(word, "if ifdef ifndef") - ov_token_is(word, "endif");
        if (open < 0 || !ov_token_is(word, "if ifdef ifndef endif pragma") ||
            ov_span_find(line, "barrier flush taskwait", NULL)) {
            return false;
        }
    }
    return open == 0;
}

bool ov_place_before(const OvNode *nest, guint *line_end)
{
    const OvFile *file = nest->span.file;
    const OvNode *block = nest->parent;
    if (block->kind != OV_NODE_BLOCK || nest->in_macro || block->in_macro) {
        return false;
    }
    /* A jump must not pass the declarations by. */
    for (guint i = 0; i < block->count; i++) {
        if (block->children[i]->kind == OV_NODE_LABEL) {
            return false;
        }
    }
    guint before = nest->index > 0 ? ov_statement_span(block->children[nest->index - 1]).end
                                   : block->span.begin + 1;
    guint end = before;
    while (end < nest->span.begin && !strchr("\r\n", file->text[end])) {
        end = MAX(end + 1, ov_file_skip_filler(file, end));
    }
    if (end >= nest->span.begin) {
        return false;
    }
    guint next = g_array_index(file->line_starts, guint, ov_file_line(file, end));
    *line_end = strchr("\r\n", file->text[next]) ? next : end;
    return is_clear((OvSpan){file, before, nest->span.begin});
}
