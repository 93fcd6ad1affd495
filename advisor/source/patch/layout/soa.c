#include "source/patch/layout/soa.h"

#include "source/facts/accesses.h"
#include "source/patch/layout/includes.h"
#include "source/tokens.h"

#include <string.h>

const char *ov_soa_format(OvSoa *soa, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(soa->strings, text);
}

const char *ov_soa_phrase(OvSoa *soa, const OvNode *node)
{
    g_autofree char *phrase = ov_span_phrase(node->span);
    return g_string_chunk_insert_const(soa->strings, phrase);
}

bool ov_soa_refuse(OvSoa *soa, const OvNode *node, const char *why, ...)
{
    va_list arguments;
    va_start(arguments, why);
    g_autofree char *reason = g_strdup_vprintf(why, arguments);
    va_end(arguments);
    bool by_name = node->symbol && (node->kind <= OV_NODE_INITIALIZER || node->in_macro);
    return ov_refuse(soa->refusal, node->span, "`%s` %s",
                     by_name ? node->symbol->name : ov_soa_phrase(soa, node), reason);
}

OvShape ov_soa_shape(const OvSoa *soa, const OvType *type)
{
    type = ov_type_referred(type);
    if (!type || !type->element || type->element->record != soa->record) {
        return OV_SHAPE_NONE;
    }
    if (type->library_name) {
        return g_str_equal(type->library_name, "vector")  ? OV_SHAPE_VECTOR
               : g_str_equal(type->library_name, "array") ? OV_SHAPE_FIXED
                                                          : OV_SHAPE_NONE;
    }
    return type->kind == OV_TYPE_POINTER ? OV_SHAPE_POINTER
           : type->kind == OV_TYPE_ARRAY ? OV_SHAPE_FIXED
                                         : OV_SHAPE_NONE;
}

static char *snake_case(const char *name)
{
    GString *snake = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (at > name && g_ascii_isupper(*at) && g_ascii_islower(at[-1])) {
            g_string_append_c(snake, '_');
        }
        g_string_append_c(snake, g_ascii_tolower(*at));
    }
    return g_string_free(snake, FALSE);
}

/* In the manner of the struct's own name: CellArrays, cell_arrays or cell_arrays_t. */
static const char *type_name(OvSoa *soa, const char *stem, const char *camel, const char *snake)
{
    bool is_camel = g_ascii_isupper(stem[0]) && !strchr(stem, '_');
    const char *wanted = ov_soa_format(soa, "%s%s%s", stem, is_camel ? camel : snake,
                                       g_str_has_suffix(soa->parts->type, "_t") ? "_t" : "");
    g_autofree char *name = ov_unused_name(soa->facts->syntax, wanted);
    return ov_soa_format(soa, "%s", name);
}

static bool has_word_from(const OvSyntax *syntax, const char *start)
{
    g_autofree char *upper = g_ascii_strup(start, -1);
    for (guint i = 0; i < syntax->files->len; i++) {
        const OvFile *file = syntax->files->pdata[i];
        if (strstr(file->text, start) || strstr(file->text, upper)) {
            return true;
        }
    }
    return false;
}

/* The typedef that has the struct's definition in it, or else the struct. */
static const OvNode *whole_definition(const OvSoa *soa)
{
    const OvNode *definition = soa->record->definition;
    const GPtrArray *declarations = soa->facts->syntax->declarations;
    for (guint i = 0; i < declarations->len; i++) {
        const OvNode *other = declarations->pdata[i];
        if (other->kind == OV_NODE_TYPEDEF && other->type->record == soa->record &&
            ov_span_holds(other->span, definition->span)) {
            return other;
        }
    }
    return definition;
}

static void choose_names(OvSoa *soa)
{
    const OvNode *definition = whole_definition(soa);
    g_autofree char *stem =
        ov_span_text(ov_token_at(definition->span.file, definition->name_offset));
    if (definition->kind == OV_NODE_TYPEDEF || soa->is_cxx) {
        g_free(soa->parts->type);
        soa->parts->type = g_strdup(stem);
    }
    if (g_str_has_suffix(stem, "_t") || g_str_has_suffix(stem, "_s")) {
        stem[strlen(stem) - 2] = '\0';
    }
    soa->arrays_type = type_name(soa, stem, "Arrays", "_arrays");
    soa->vector_type = type_name(soa, stem, "Vector", "_vector");
    soa->fixed_type = type_name(soa, stem, "FixedArrays", "_fixed_arrays");
    g_autofree char *snake = snake_case(stem);
    soa->prefix = ov_soa_format(soa, "%s_arrays", snake);
    for (int number = 2; has_word_from(soa->facts->syntax, ov_soa_format(soa, "%s_", soa->prefix));
         number++) {
        soa->prefix = ov_soa_format(soa, "%s_arrays%d", snake, number);
    }
    g_autofree char *upper = g_ascii_strup(soa->prefix, -1);
    soa->macro_prefix = ov_soa_format(soa, "%s", upper);
    soa->block = "block";
    while (ov_span_find(definition->span, soa->block, NULL) ||
           ov_is_macro(soa->facts->syntax, soa->block)) {
        soa->block = ov_soa_format(soa, "%s_", soa->block);
    }
    g_autoptr(GString) scope = g_string_new(soa->record->definition->type->spelling);
    g_string_replace(scope, "(anonymous namespace)::", "", 0);
    const char *last = strrchr(scope->str, ':');
    soa->scope = ov_soa_format(soa, "%.*s", last ? (int)(last + 1 - scope->str) : 0, scope->str);
}

static bool check_definition(OvSoa *soa, const OvNode *loop)
{
    const OvNode *definition = soa->record->definition;
    if (!definition || !*soa->record->name) {
        return ov_refuse(soa->refusal, loop->span, "the struct %s",
                         definition ? "has no name" : "is not defined in the program's own files");
    }
    if (definition->parent) {
        return ov_refuse(soa->refusal, definition->span, "%s is defined inside a %s",
                         soa->record->name,
                         definition->parent->kind == OV_NODE_STRUCT ? "class" : "function");
    }
    bool is_c = false;
    ov_file_languages(soa->facts->syntax, definition->span.file, &is_c, &soa->is_cxx);
    if (is_c && soa->is_cxx) {
        return ov_refuse(soa->refusal, definition->span, "both C and C++ sources use %s",
                         soa->record->name);
    }
    return true;
}

static bool add_hot_arrays(OvSoa *soa, const OvLoopFacts *loop)
{
    const GPtrArray *accesses = ov_nest_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        if (!access->is_element || !access->element || access->element->record != soa->record) {
            continue;
        }
        if (!access->storage) {
            return ov_soa_refuse(soa, access->node, "is in an array whose origin is not known");
        }
        const OvNode *walk = ov_soa_walk_by(access->storage);
        if (walk) {
            if (!ov_soa_count_instead(soa, walk)) {
                return false;
            }
        } else if (!ov_soa_is_alias(access->storage)) {
            ov_soa_add_holder(soa, access->storage);
        } else if (!ov_soa_add_alias(soa, access->storage)) {
            return false;
        }
    }
    return soa->holders->len + soa->values->len > 0 ||
           ov_refuse(soa->refusal, loop->node->span, "the loop uses no array of %s",
                     soa->record->name);
}

static void clear_soa(OvSoa *soa)
{
    ov_patch_free(soa->patch);
    ov_part_free(soa->parts);
    g_string_chunk_free(soa->strings);
    g_ptr_array_unref(soa->holders);
    g_ptr_array_unref(soa->aliases);
    g_ptr_array_unref(soa->values);
    g_hash_table_unref(soa->seen);
    g_array_unref(soa->elements);
    g_array_unref(soa->views);
    g_array_unref(soa->dropped);
    g_ptr_array_unref(soa->in_macro);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvSoa, clear_soa)

OvPatch *ov_soa_patch(const OvLoopFacts *loop, const OvStruct *record, OvRefusal *refusal)
{
    g_auto(OvSoa) soa = {.facts = loop->facts,
                 .loop = loop,
                 .record = record,
                 .patch = ov_patch_new("soa(%s)", record->name),
                 .refusal = refusal,
                 .strings = g_string_chunk_new(256),
                 .holders = g_ptr_array_new(),
                 .aliases = g_ptr_array_new(),
                 .values = g_ptr_array_new(),
                 .seen = g_hash_table_new(NULL, NULL),
                 .elements = g_array_new(FALSE, FALSE, sizeof(OvElement)),
                 .views = g_array_new(FALSE, FALSE, sizeof(OvView)),
                 .dropped = g_array_new(FALSE, FALSE, sizeof(OvSpan)),
                 .in_macro = g_ptr_array_new()};
    soa.parts = check_definition(&soa, loop->node) ? ov_parts_read(record, refusal) : NULL;
    if (!soa.parts) {
        return NULL;
    }
    choose_names(&soa);
    if (!add_hot_arrays(&soa, loop) || !ov_soa_follow(&soa) || !ov_soa_check_declarators(&soa) ||
        !ov_soa_check_hidden(&soa) || !ov_soa_edit_elements(&soa) ||
        !ov_soa_edit_macro_arguments(&soa) || !ov_soa_add_helpers(&soa) ||
        !ov_patch_check(soa.patch, refusal)) {
        return NULL;
    }
    g_ptr_array_add(soa.patch->claims, (gpointer)record);
    g_ptr_array_extend(soa.patch->claims, soa.holders, NULL, NULL);
    g_ptr_array_extend(soa.patch->claims, soa.aliases, NULL, NULL);
    return g_steal_pointer(&soa.patch);
}
