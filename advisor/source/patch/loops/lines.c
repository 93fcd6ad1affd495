#include "source/patch/loops/lines.h"

#include "base/words.h"
#include "source/patch/loops/checks.h"

#include <string.h>

static guint line_end(const OvFile *file, guint offset)
{
    return offset + strcspn(file->text + offset, "\r\n");
}

static guint next_line(const OvFile *file, guint offset)
{
    guint line = ov_file_line(file, offset);
    return line < file->line_starts->len ? g_array_index(file->line_starts, guint, line)
                                         : file->length;
}

static guint skip_spaces(const OvFile *file, guint offset)
{
    return offset + strspn(file->text + offset, " \t");
}

static bool begins_line(const OvFile *file, guint offset)
{
    return skip_spaces(file, ov_file_line_start(file, offset)) == offset;
}

static bool is_preprocessor_line(const OvFile *file, guint start, const char *word)
{
    guint first = skip_spaces(file, start);
    return file->text[first] == '#' &&
           g_str_has_prefix(file->text + skip_spaces(file, first + 1), word);
}

/* The start of an #if on the line above the one that starts at `start`; else `start`. */
static guint with_opening_if(const OvFile *file, guint start)
{
    guint above = ov_file_line(file, start) > 1 ? ov_file_line_start(file, start - 1) : start;
    return is_preprocessor_line(file, above, "if") ? above : start;
}

static bool is_wrapped(const OvDirective *directive)
{
    const OvFile *file = directive->span.file;
    guint start = ov_file_line_start(file, directive->span.begin);
    return with_opening_if(file, start) < start &&
           is_preprocessor_line(file, next_line(file, directive->span.end), "endif");
}

guint ov_statement_top(const OvNode *statement)
{
    const OvFile *file = statement->span.file;
    if (!statement->construct) {
        return ov_file_line_start(file, statement->span.begin);
    }
    const OvDirective *directive = statement->construct->directive;
    guint start = ov_file_line_start(file, directive->span.begin);
    return is_wrapped(directive) ? with_opening_if(file, start) : start;
}

guint ov_statement_bottom(const OvNode *statement)
{
    const OvFile *file = statement->span.file;
    guint at = skip_spaces(file, ov_statement_span(statement).end);
    for (guint next; (next = ov_file_skip_filler(file, at)) > at;) {
        at = skip_spaces(file, next);
    }
    return at;
}

bool ov_check_own_lines(const OvRequest *request, const OvNode *first, const OvNode *last)
{
    const OvFile *file = first->span.file;
    if (!begins_line(file, first->span.begin)) {
        return ov_refuse(request->refusal, first->span,
                         "the statement shares its first line with other code");
    }
    guint bottom = last ? ov_statement_bottom(last) : 0;
    return !last || bottom == line_end(file, bottom) ||
           ov_refuse(request->refusal, (OvSpan){file, bottom, bottom},
                     "the statement shares its last line with other code");
}

char *ov_directive_indent(const OvSyntax *syntax, const OvNode *statement)
{
    const OvFile *file = statement->span.file;
    const OvDirective *nearest = NULL;
    long distance = G_MAXLONG;
    for (guint i = 0; i < syntax->functions->len; i++) {
        const OvSourceFunction *function = syntax->functions->pdata[i];
        for (guint k = 0; k < function->constructs->len; k++) {
            const OvDirective *directive =
                ((OvConstruct *)function->constructs->pdata[k])->directive;
            long apart = ABS((long)directive->span.begin - (long)statement->span.begin);
            if (directive->span.file == file && !directive->in_macro && apart < distance) {
                nearest = directive;
                distance = apart;
            }
        }
    }
    bool is_at_margin = nearest && ov_file_column(file, nearest->span.begin) == 1;
    return is_at_margin ? g_strdup("") : ov_indent_at(file, statement->span.begin);
}

void ov_remove_text(OvPatch *patch, OvSpan span)
{
    const OvFile *file = span.file;
    span.end = skip_spaces(file, span.end);
    if (begins_line(file, span.begin) && span.end == line_end(file, span.end)) {
        span = (OvSpan){file, ov_file_line_start(file, span.begin), next_line(file, span.end)};
    } else if (span.end == line_end(file, span.end)) {
        while (strchr(" \t", file->text[span.begin - 1])) {
            span.begin--;
        }
    }
    ov_patch_replace(patch, span, "%s", "");
}

void ov_remove_directive(OvPatch *patch, const OvDirective *directive)
{
    OvSpan span = directive->span;
    const OvFile *file = span.file;
    if (is_wrapped(directive) && skip_spaces(file, span.end) == line_end(file, span.end)) {
        span.begin = skip_spaces(file, with_opening_if(file, ov_file_line_start(file, span.begin)));
        span.end = line_end(file, next_line(file, span.end));
    }
    ov_remove_text(patch, span);
}

void ov_indent_lines(OvPatch *patch, OvSpan span, const char *step)
{
    const OvFile *file = span.file;
    guint token = span.begin;
    for (guint start = span.begin; start < span.end; start = next_line(file, start)) {
        /* A string that runs over lines must keep its bytes. */
        while ((token = ov_file_skip_blanks(file, token)) < start &&
               ov_file_skip_token(file, token) <= start) {
            token = ov_file_skip_token(file, token);
        }
        bool is_blank = skip_spaces(file, start) == line_end(file, start);
        if (token >= start && !is_blank && file->text[start] != '#') {
            ov_patch_insert(patch, file, start, "%s", step);
        }
    }
}

/* The end of the `)` or `else` that a lone body follows. */
static guint head_end(const OvNode *body)
{
    OvSpan lead_in = ov_lead_in(body);
    const OvFile *file = lead_in.file;
    guint end = lead_in.begin;
    for (guint at; (at = ov_file_skip_blanks(file, end)) < lead_in.end && file->text[at] != '#';) {
        end = ov_file_skip_token(file, at);
    }
    return end;
}

bool ov_check_room(const OvRequest *request, const OvNode *statement)
{
    const OvNode *parent = statement->parent;
    for (guint i = 0; i < parent->count; i++) {
        if (parent->kind == OV_NODE_LABEL ||
            (parent->children[i] && parent->children[i]->kind == OV_NODE_LABEL)) {
            return ov_refuse(request->refusal, statement->span,
                             "a jump to a label here could pass over new declarations");
        }
    }
    return ov_check_own_lines(request, statement, statement);
}

bool ov_make_room(const OvRequest *request, OvPatch *patch, const OvNode *statement)
{
    if (statement->parent->kind != OV_NODE_BLOCK) {
        ov_patch_insert(patch, statement->span.file, head_end(statement), " {");
    }
    ov_claim_loops(patch, statement);
    return ov_check_room(request, statement);
}

void ov_close_room(OvPatch *patch, const OvNode *statement)
{
    if (statement->parent->kind != OV_NODE_BLOCK) {
        g_autofree char *indent = ov_indent_at(statement->span.file, statement->parent->span.begin);
        ov_patch_insert(patch, statement->span.file, ov_statement_bottom(statement), "\n%s}",
                        indent);
    }
}

void ov_begin_body_with(OvPatch *patch, const OvNode *loop, const char *line)
{
    const OvNode *body = loop->children[OV_LOOP_BODY];
    const OvFile *file = loop->span.file;
    OvSpan closing = ov_token_closing(ov_loop_opening(loop));
    g_autofree char *outer = ov_indent_at(file, loop->span.begin);
    g_autofree char *step = ov_indent_step(file, loop->span.begin);
    bool has_braces = file->text[body->span.begin] == '{';
    guint start = has_braces ? body->span.begin + 1 : closing.end;
    bool is_one_line =
        ov_file_line(file, ov_token_at(file, start).begin) == ov_file_line(file, start);
    g_autofree char *gap = is_one_line ? g_strdup(" ") : g_strconcat("\n", outer, step, NULL);
    if (!has_braces) {
        ov_patch_insert(patch, file, start, " {");
    }
    /* A comment on the head's line stays there. */
    guint place = start;
    for (guint at = skip_spaces(file, start), next;
         !is_one_line && (next = ov_file_skip_filler(file, at)) > at;
         at = skip_spaces(file, next)) {
        place = next;
    }
    ov_patch_insert(patch, file, place, "%s%s", gap, line);
    if (!has_braces) {
        guint end = ov_statement_span(body).end;
        ov_patch_replace(patch, (OvSpan){file, end - 1, end}, "%c%s%s}", file->text[end - 1],
                         is_one_line ? " " : "\n", is_one_line ? "" : outer);
    }
}

void ov_claim_loops(OvPatch *patch, const OvNode *root)
{
    OV_EACH_NODE (node, root) {
        if (ov_node_is_loop(node)) {
            g_ptr_array_add(patch->claims, (gpointer)node);
        }
    }
}

static bool updates_something_named(const OvNode *statement, const char *stem)
{
    OV_EACH_NODE (node, statement) {
        if (node != statement && ov_node_is_target(node) && ov_span_names(node->span, stem)) {
            return true;
        }
    }
    return false;
}

char *ov_fresh_name(const OvRequest *request, const OvNode *statement, const char *stem,
                    const char *suffix, char *const *taken)
{
    const OvNode *parent = statement->parent;
    int number = 1;
    for (guint i = 0; parent->kind == OV_NODE_BLOCK && i < statement->index; i++) {
        const OvNode *earlier = parent->children[i];
        bool may_be_patched = earlier->construct ||
                              (ov_node_is_loop(earlier) && ov_loop_at(request->facts, earlier) &&
                               ov_loop_at(request->facts, earlier)->inner->len == 0);
        number += may_be_patched && updates_something_named(earlier, stem);
    }
    const char *joint = g_str_has_suffix(stem, "_") ? "" : "_";
    for (;; number++) {
        char *name = number == 1 ? g_strconcat(stem, joint, suffix, NULL)
                                 : g_strdup_printf("%s%s%s%d", stem, joint, suffix, number);
        if (!ov_words_contain(taken, name) &&
            !ov_span_names(ov_file_span(statement->span.file), name) &&
            !ov_is_macro(request->facts->syntax, name)) {
            return name;
        }
        g_free(name);
    }
}

char *ov_number_type_name(const OvRequest *request, const OvSymbol *holder, const OvType *type)
{
    const GPtrArray *declarations = request->facts->syntax->declarations;
    const OvNode *definition = holder ? holder->definition : NULL;
    for (guint i = 0; definition && i < declarations->len; i++) {
        const OvNode *alias = declarations->pdata[i];
        if (alias->kind != OV_NODE_TYPEDEF || alias->in_macro || alias->type != type) {
            continue;
        }
        g_autofree char *name = ov_span_text(ov_token_at(alias->span.file, alias->name_offset));
        if (ov_span_names(definition->span, name) &&
            ov_span_names(request->loop->function->node->span, name)) {
            return g_steal_pointer(&name);
        }
    }
    return g_strdup(type->spelling);
}
