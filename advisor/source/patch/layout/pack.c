#include "source/patch/layout/pack.h"

#include "source/patch/layout/includes.h"
#include "source/patch/layout/pack_plan.h"
#include "source/patch/layout/parts.h"
#include "source/patch/loops/lines.h"
#include "source/tokens.h"

#include <string.h>

/* One of the packed arrays. */
typedef struct {
    char *path; /* ".pos.x" */
    char *name, *type;
    char *accessor; /* "AT(j, x)", if a macro reads it; the copy then holds for other definitions */
} Column;

typedef struct {
    const OvPackPlan *plan;
    OvPatch *patch;
    GArray *columns;
    char *array, *count, *indent, *step;
    bool is_cxx, has_accessors;
} Packing;

static void clear_column(gpointer item)
{
    Column *column = item;
    g_free(column->path);
    g_free(column->name);
    g_free(column->type);
    g_free(column->accessor);
}

static void clear_packing(Packing *packing)
{
    ov_patch_free(packing->patch);
    g_array_unref(packing->columns);
    g_free(packing->array);
    g_free(packing->count);
    g_free(packing->indent);
    g_free(packing->step);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Packing, clear_packing)

static char *path_of(const OvPackPlan *plan, const OvNode *read)
{
    GString *path = g_string_new(NULL);
    for (const OvNode *end = ov_pack_outermost(plan, read)->children[0]; read != end;
         read = read->children[0]) {
        g_string_prepend(path, read->symbol->name);
        g_string_prepend_c(path, '.');
    }
    return g_string_free(path, FALSE);
}

/* A typedef's name is kept, so that the copy follows it; C++ may have it in another scope. */
static char *column_type(const Packing *packing, const OvSymbol *field)
{
    g_autoptr(OvPart) part = ov_part_of_field(field, NULL);
    bool is_scoped = packing->is_cxx && strchr(field->owner->definition->type->spelling, ':');
    if (!part || is_scoped || field->type->is_const) {
        const char *spelling = field->type->spelling;
        return g_strdup(spelling + (g_str_has_prefix(spelling, "const ") ? strlen("const ") : 0));
    }
    return g_strdup(part->type);
}

static const Column *column_for(Packing *packing, const OvNode *read)
{
    g_autofree char *path = path_of(packing->plan, read);
    for (guint i = 0; i < packing->columns->len; i++) {
        if (g_str_equal(g_array_index(packing->columns, Column, i).path, path)) {
            return &g_array_index(packing->columns, Column, i);
        }
    }
    g_autoptr(GString) wanted = g_string_new("packed");
    g_strdelimit(g_string_append(wanted, path)->str, ".", '_');
    for (guint i = 0; i < packing->columns->len; i++) {
        if (g_str_equal(g_array_index(packing->columns, Column, i).name, wanted->str)) {
            g_string_append_c(wanted, '_'); /* .pos_x beside .pos.x */
        }
    }
    Column column = {
        g_steal_pointer(&path), ov_unused_name(packing->plan->loop->facts->syntax, wanted->str),
        column_type(packing, read->symbol), read->in_macro ? ov_span_phrase(read->span) : NULL};
    packing->has_accessors |= read->in_macro;
    g_array_append_val(packing->columns, column);
    return &g_array_index(packing->columns, Column, packing->columns->len - 1);
}

static void write_declarations(const Packing *packing, GString *text)
{
    const char *indent = packing->indent;
    const char *count = packing->count;
    g_autoptr(GString) failed = g_string_new(NULL);
    for (guint i = 0; i < packing->columns->len; i++) {
        const Column *column = &g_array_index(packing->columns, Column, i);
        if (packing->is_cxx) {
            g_string_append_printf(text, "%sstd::vector<%s> %s(%s);\n", indent, column->type,
                                   column->name, count);
        } else {
            g_string_append_printf(text, "%s%s *%s = malloc(%s * sizeof *%s);\n", indent,
                                   column->type, column->name, count, column->name);
            g_string_append_printf(failed, "%s!%s", i > 0 ? " || " : "", column->name);
        }
    }
    if (!packing->is_cxx) {
        g_string_append_printf(text, "%sif (%s) {\n%s%sabort();\n%s}\n", indent, failed->str,
                               indent, packing->step, indent);
    }
}

static char *packing_text(const Packing *packing)
{
    const OvBounds *bounds = ov_loop_bounds(packing->plan->loop);
    const OvSyntax *syntax = packing->plan->loop->facts->syntax;
    const char *indent = packing->indent;
    g_autofree char *bound = ov_span_phrase(bounds->bound->span);
    g_autofree char *index = packing->has_accessors ? g_strdup(bounds->counter->name)
                                                    : ov_unused_name(syntax, "element");
    bool is_simple = bounds->bound->kind != OV_NODE_BINARY && !bounds->bound->in_macro;
    const char *open = is_simple ? "" : "(";
    const char *close = is_simple ? "" : ")";
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%s/* The nest below reads these fields again and again. */\n",
                           indent);
    g_string_append_printf(text, "%sconst size_t %s = %s%s%s > 0 ? (size_t)%s%s%s : 1;\n", indent,
                           packing->count, open, bound, close, open, bound, close);
    write_declarations(packing, text);
    const char *type = bounds->bound->type->is_unsigned ? "size_t" : "long";
    g_string_append_printf(text, "%sfor (%s %s = %ld; %s < %s%s%s; %s++) {\n", indent, type, index,
                           packing->plan->first, index, open, bound, close, index);
    for (guint i = 0; i < packing->columns->len; i++) {
        const Column *column = &g_array_index(packing->columns, Column, i);
        g_autofree char *field = g_strdup_printf("%s[%s]%s", packing->array, index, column->path);
        g_string_append_printf(text, "%s%s%s[%s] = %s;\n", indent, packing->step, column->name,
                               index, column->accessor ? column->accessor : field);
    }
    g_string_append_printf(text, "%s}", indent);
    return g_string_free(text, FALSE);
}

static void add_frees(const Packing *packing)
{
    const OvNode *nest = packing->plan->nest->node;
    g_autoptr(GString) frees = g_string_new(NULL);
    for (guint i = 0; i < packing->columns->len; i++) {
        g_string_append_printf(frees, "\n%sfree(%s);", packing->indent,
                               g_array_index(packing->columns, Column, i).name);
    }
    ov_patch_insert(packing->patch, nest->span.file, ov_statement_bottom(nest), "%s", frees->str);
}

static void add_assumptions(const Packing *packing)
{
    g_autofree char *bound = ov_span_phrase(ov_loop_bounds(packing->plan->loop)->bound->span);
    if (packing->plan->may_read_more) {
        ov_patch_assume(packing->patch, "%s has %s elements whenever line %ld is reached",
                        packing->array, bound, ov_node_line(packing->plan->nest->node));
    }
    if (packing->plan->may_overlap) {
        ov_patch_assume(packing->patch,
                        "No other pointer that the nest at line %ld writes through points into %s",
                        ov_node_line(packing->plan->nest->node), packing->array);
    }
}

OvPatch *ov_pack_patch(const OvLoopFacts *loop, const OvStruct *record, OvRefusal *refusal)
{
    g_auto(OvPackPlan) plan = {0};
    if (!ov_pack_plan(loop, record, &plan, refusal)) {
        return NULL;
    }
    const OvNode *nest = plan.nest->node;
    const OvFile *file = nest->span.file;
    /* Inside a macro it has no text, and is only named in the assumptions. */
    g_autofree char *array = plan.array->parent->in_macro && plan.array->symbol
                                 ? g_strdup(plan.array->symbol->name)
                                 : ov_span_phrase(plan.array->span);
    g_auto(Packing) packing = {
        .plan = &plan,
        .patch = ov_patch_new("pack(%s)@%ld", *record->name ? record->name : "struct",
                              ov_node_line(nest)),
        .columns = g_array_new(FALSE, FALSE, sizeof(Column)),
        .array = plan.array->in_parentheses ? g_strdup_printf("(%s)", array) : g_strdup(array),
        .count = ov_unused_name(loop->facts->syntax, "packed_length"),
        .indent = ov_indent_at(file, nest->span.begin),
        .step = ov_indent_step(file, nest->span.begin)};
    g_array_set_clear_func(packing.columns, clear_column);
    bool is_c = false;
    ov_file_languages(loop->facts->syntax, file, &is_c, &packing.is_cxx);
    if (is_c == packing.is_cxx) {
        ov_refuse(refusal, nest->span, "both C and C++ sources have this loop");
        return NULL;
    }
    for (guint i = 0; i < plan.reads->len; i++) {
        const OvNode *read = plan.reads->pdata[i];
        ov_patch_replace(packing.patch, read->span, "%s[%s]", column_for(&packing, read)->name,
                         ov_loop_bounds(loop)->counter->name);
    }
    for (guint i = 0; i < plan.aliases->len; i++) {
        ov_remove_text(packing.patch, ((OvNode *)plan.aliases->pdata[i])->span);
    }
    g_autofree char *text = packing_text(&packing);
    ov_patch_insert(packing.patch, file, plan.place, "\n%s", text);
    ov_patch_include(packing.patch, nest->span, packing.is_cxx ? "vector" : "stdlib.h");
    if (!packing.is_cxx) {
        add_frees(&packing);
    }
    add_assumptions(&packing);
    /* Two copies in one block would have the same names, and the nest must stay between the copy
     * and its release. */
    g_ptr_array_add(packing.patch->claims, (gpointer)record);
    g_ptr_array_add(packing.patch->claims, nest->parent);
    for (const OvLoopFacts *outer = plan.nest; outer; outer = outer->parent) {
        g_ptr_array_add(packing.patch->claims, (gpointer)outer->node);
    }
    return ov_patch_check(packing.patch, refusal) ? g_steal_pointer(&packing.patch) : NULL;
}
