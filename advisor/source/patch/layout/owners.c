#include "source/patch/layout/soa.h"
#include "source/tokens.h"

/* A holder that is a field of `type`, at any depth; else NULL. */
static const OvSymbol *holder_in(const OvSoa *soa, const OvType *type)
{
    const OvStruct *record = type ? ov_type_innermost(type)->record : NULL;
    for (guint i = 0; record && i < record->fields->len; i++) {
        const OvSymbol *field = record->fields->pdata[i];
        const OvSymbol *holder =
            g_hash_table_contains(soa->seen, field) ? field : holder_in(soa, field->type);
        if (holder) {
            return holder;
        }
    }
    return NULL;
}

static const OvSymbol *holder_behind(const OvSoa *soa, const OvType *type)
{
    return holder_in(soa, type && type->kind == OV_TYPE_POINTER ? type->element : type);
}

static bool is_aggregate(const OvType *type)
{
    return type->kind == OV_TYPE_STRUCT || type->kind == OV_TYPE_ARRAY;
}

static bool fills_alone(const OvNode *value, const OvType *type)
{
    return !is_aggregate(type) || value->kind == OV_NODE_LIST || value->kind == OV_NODE_STRING ||
           (type->record && value->type->record == type->record);
}

static guint position_of(const OvStruct *record, const OvSymbol *field)
{
    guint position = G_MAXUINT;
    g_ptr_array_find(record->fields, field, &position);
    return position;
}

/* Finds the values that a list gives to holders. */
static bool check_list(OvSoa *soa, const OvNode *list)
{
    const OvStruct *record = list->type->record;
    bool is_zero = list->count == 1 && list->children[0]->kind == OV_NODE_INTEGER &&
                   list->children[0]->integer == 0 && !soa->is_cxx;
    bool is_copy = list->count == 1 && record && list->children[0]->type->record == record;
    bool is_designated = false;
    for (guint i = 0; !is_zero && !is_copy && i < list->count; i++) {
        const OvNode *value = list->children[i];
        guint position = is_designated ? G_MAXUINT : i;
        if (value->kind == OV_NODE_OTHER && value->count > 1) {
            is_designated = true;
            position = record && value->count == 2 ? position_of(record, value->children[0]->symbol)
                                                   : G_MAXUINT;
            value = value->children[value->count - 1];
        }
        const OvSymbol *field =
            record && position < record->fields->len ? record->fields->pdata[position] : NULL;
        bool is_holder = field && g_hash_table_contains(soa->seen, field);
        if ((record && !field) || !fills_alone(value, field ? field->type : list->type->element) ||
            (is_holder && ov_soa_shape(soa, field->type) == OV_SHAPE_FIXED)) {
            return ov_refuse(soa->refusal, list->span,
                             "this list does not show plainly what `%s` gets",
                             holder_in(soa, list->type)->name);
        }
        if (is_holder) {
            ov_soa_add_value(soa, value);
        }
    }
    return true;
}

/* Only where the size is needed for the object's own memory does its change not show. */
static bool is_harmless_size(const OvNode *size)
{
    const OvNode *user = size->parent;
    while (user->op == OV_OP_MULTIPLY) {
        user = user->parent;
    }
    return ov_is_library_call(user, "malloc calloc realloc aligned_alloc memset memcpy memmove");
}

static bool check_node(OvSoa *soa, const OvNode *node)
{
    const OvNode *parent = node->parent;
    const OvSymbol *holder = node->kind >= OV_NODE_INTEGER ? holder_behind(soa, node->type) : NULL;
    if (!holder) {
        return true;
    }
    if (node->kind == OV_NODE_LIST && is_aggregate(node->type) && !check_list(soa, node)) {
        return false;
    }
    const OvType *cast = parent->kind == OV_NODE_CAST ? parent->type : NULL;
    bool is_punned = cast && cast->kind == OV_TYPE_POINTER && cast->element->kind != OV_TYPE_VOID &&
                     holder_behind(soa, cast) != holder;
    bool is_measured =
        parent->is_sizeof && node->type->kind != OV_TYPE_POINTER && !is_harmless_size(parent);
    bool is_lost = ov_is_library_call(parent, "fread fwrite read write memcmp") ||
                   (parent->kind == OV_NODE_CALL && parent->symbol && !parent->symbol->is_system &&
                    !parent->symbol->definition);
    return !(is_punned || is_measured || is_lost) ||
           ov_soa_refuse(soa, parent, "depends on the layout of %s, which holds the array as `%s`",
                         holder->owner->name, holder->name);
}

static bool check_struct(OvSoa *soa, const OvStruct *record)
{
    const OvSymbol *holder = record->definition ? holder_in(soa, record->definition->type) : NULL;
    if (!holder) {
        return true;
    }
    if (record->is_union || record->is_template || record == soa->record) {
        return ov_soa_refuse(soa, holder->definition, "is a member of %s",
                             record->is_union      ? "a union"
                             : record->is_template ? "a template"
                                                   : "the struct that it points to");
    }
    for (guint i = 0; i < record->mentions->len; i++) {
        const OvMention *mention = record->mentions->pdata[i];
        if (mention->owner->is_sizeof && !ov_span_find(mention->owner->span, "*", NULL) &&
            !is_harmless_size(mention->owner)) {
            return ov_soa_refuse(soa, mention->owner, "would change with the member `%s`",
                                 holder->name);
        }
    }
    return true;
}

bool ov_soa_check_owners(OvSoa *soa)
{
    const OvSyntax *syntax = soa->facts->syntax;
    for (guint i = 0; i < syntax->declarations->len; i++) {
        const OvNode *root = syntax->declarations->pdata[i];
        OV_EACH_NODE (node, root) {
            if (!check_node(soa, node)) {
                return false;
            }
        }
    }
    for (guint i = 0; i < syntax->structs->len; i++) {
        if (!check_struct(soa, syntax->structs->pdata[i])) {
            return false;
        }
    }
    return true;
}
