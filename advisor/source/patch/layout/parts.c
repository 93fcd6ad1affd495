#include "source/patch/layout/parts.h"

#include "source/forms.h"
#include "source/tokens.h"

#include <string.h>

void ov_part_free(OvPart *part)
{
    if (part) {
        g_free(part->name);
        g_free(part->path);
        g_free(part->type);
        g_free(part->dimensions);
        g_ptr_array_unref(part->children);
        g_free(part);
    }
}

static OvPart *new_part(const char *name, char *type, char *dimensions)
{
    OvPart *part = g_new0(OvPart, 1);
    part->name = g_strdup(name);
    part->path = g_strdup(name);
    part->type = type;
    part->dimensions = dimensions;
    part->children = g_ptr_array_new_with_free_func((GDestroyNotify)ov_part_free);
    return part;
}

bool ov_struct_has_defaults(const OvStruct *record)
{
    bool has_defaults = record->has_special_members;
    for (guint i = 0; i < record->fields->len; i++) {
        const OvSymbol *field = record->fields->pdata[i];
        const OvStruct *nested = ov_type_innermost(field->type)->record;
        has_defaults |= (field->definition && field->definition->children[0]) ||
                        (nested && ov_struct_has_defaults(nested));
    }
    return has_defaults;
}

/* Elements are built more often than before, and in other places. */
static bool check_repeatable(const OvNode *root, const OvStruct *record, OvRefusal *refusal)
{
    OV_EACH_NODE (node, root) {
        const OvSymbol *symbol = node->symbol;
        bool is_global = node->kind == OV_NODE_NAME && symbol && symbol->kind == OV_SYMBOL_GLOBAL;
        bool is_place = (node->kind == OV_NODE_THIS && node->parent->kind != OV_NODE_MEMBER) ||
                        node->op == OV_OP_ADDRESS ||
                        (node->kind == OV_NODE_MEMBER && node->type->kind == OV_TYPE_ARRAY &&
                         node->parent->kind != OV_NODE_SUBSCRIPT);
        if (is_place || (is_global && !node->type->is_const) ||
            (node->kind == OV_NODE_CALL &&
             !ov_is_library_call(node, "max min lowest infinity epsilon quiet_NaN sqrt")) ||
            node->kind == OV_NODE_NEW) {
            return ov_refuse(refusal, node->span, "constructing a %s does more than store values",
                             record->name);
        }
    }
    return true;
}

static bool needs_no_arguments(const OvNode *function)
{
    return function->count == 0 || function->children[0]->kind != OV_NODE_VARIABLE ||
           function->children[0]->children[0];
}

static bool check_methods(const OvStruct *record, OvRefusal *refusal)
{
    bool has_constructor = false;
    bool has_default = false;
    for (guint i = 0; i < record->definition->count; i++) {
        const OvNode *member = record->definition->children[i];
        if (member->kind != OV_NODE_FUNCTION) {
            continue;
        }
        const OvSymbol *method = member->symbol;
        const OvType *first =
            member->count > 0 ? ov_type_referred(member->children[0]->type) : NULL;
        bool copies = method->is_constructor && first && first->record == record;
        if (copies || method->is_virtual || method->name[0] == '~' ||
            g_str_equal(method->name, "operator=")) {
            return ov_refuse(refusal, member->span, "%s has its own %s", record->name,
                             copies                 ? "copy constructor"
                             : method->is_virtual   ? "virtual function"
                             : *method->name == '~' ? "destructor"
                                                    : "assignment operator");
        }
        if (method->is_constructor) {
            has_constructor = true;
            has_default |=
                needs_no_arguments(member) && !ov_span_find(member->span, "delete", NULL);
            if (!check_repeatable(method->definition ? method->definition : member, record,
                                  refusal)) {
                return false;
            }
        }
    }
    return has_constructor == has_default ||
           ov_refuse(refusal, record->definition->span, "%s has no default constructor",
                     record->name);
}

static bool check_plain(const OvStruct *record, OvRefusal *refusal);

static bool check_field(const OvSymbol *field, OvRefusal *refusal)
{
    const OvNode *node = field->definition;
    const OvType *held = ov_type_innermost(field->type);
    if (!node || !*field->name) {
        return ov_refuse(refusal, field->owner->definition->span, "%s has a member without a name",
                         field->owner->name);
    }
    if (field->is_bit_field) {
        return ov_refuse(refusal, node->span, "`%s` is a bit-field", field->name);
    }
    bool is_row = g_strcmp0(held->library_name, "array") == 0 && !held->element->is_const &&
                  ov_type_is_number(held->element);
    bool is_value = is_row || (held->kind >= OV_TYPE_INTEGER && held->kind <= OV_TYPE_POINTER);
    if (held->is_const || held->is_volatile || field->type->size <= 0 ||
        !(is_value || (held->record && held->record->definition))) {
        return ov_refuse(refusal, node->span, "the field `%s` is a %s, which is not plain data",
                         field->name, field->type->spelling);
    }
    return (!node->children[0] || check_repeatable(node->children[0], field->owner, refusal)) &&
           (!held->record || check_plain(held->record, refusal));
}

static bool check_plain(const OvStruct *record, OvRefusal *refusal)
{
    OvSpan span = record->definition->span;
    if (record->is_union || record->has_bases || record->is_template) {
        return ov_refuse(refusal, span, "%s %s", *record->name ? record->name : "one of the fields",
                         record->is_union    ? "is a union"
                         : record->has_bases ? "has a base class"
                                             : "is a template");
    }
    for (guint i = 0; i < record->fields->len; i++) {
        if (!check_field(record->fields->pdata[i], refusal)) {
            return false;
        }
    }
    return check_methods(record, refusal);
}

/* From a declarator's name back over its stars. */
static guint declarator_begin(const OvNode *field, guint from)
{
    OvSpan star;
    OvSpan before = {field->span.file, from, field->name_offset};
    return ov_span_find(before, "*", &star) && !field->type->library_name ? star.begin
                                                                          : field->name_offset;
}

/* `double x, *y` gives each field a span from `double` on. */
static char *written_type(const OvNode *field)
{
    const OvFile *file = field->span.file;
    const OvNode *first = field;
    guint own = field->span.begin;
    for (guint i = field->index; i-- > 0;) {
        const OvNode *earlier = field->parent->children[i];
        if (earlier->span.begin == field->span.begin) {
            own = MAX(own, earlier->span.end);
            first = earlier;
        }
    }
    g_autofree char *specifier = ov_span_phrase(
        (OvSpan){file, field->span.begin, declarator_begin(first, field->span.begin)});
    g_autofree char *stars =
        ov_span_phrase((OvSpan){file, declarator_begin(field, own), field->name_offset});
    return g_strconcat(specifier, *stars ? " " : "", stars, NULL);
}

/* Whether the text names something that has a meaning only inside the struct. */
static bool names_member(const OvNode *definition, OvSpan text)
{
    for (guint i = 0; i < definition->count; i++) {
        const OvNode *member = definition->children[i];
        bool is_field = member->symbol && member->symbol->kind == OV_SYMBOL_FIELD;
        g_autofree char *name = ov_span_text(ov_token_at(text.file, member->name_offset));
        if (!is_field && !(member->symbol && member->symbol->is_constructor) &&
            ov_span_find(text, name, NULL)) {
            return true;
        }
    }
    return ov_span_find(definition->span, "enum", NULL) && ov_span_find(text, "[", NULL);
}

OvPart *ov_part_of_field(const OvSymbol *field, OvRefusal *refusal)
{
    const OvNode *node = field->definition;
    OvSpan name = ov_token_at(node->span.file, node->name_offset);
    OvSpan dimensions = {name.file, name.end, name.end};
    while (ov_token_is(ov_token_after(dimensions), "[")) {
        dimensions.end = ov_token_closing(ov_token_after(dimensions)).end;
    }
    OvSpan before = {name.file, node->span.begin, name.begin};
    if (node->in_macro || !ov_token_is(name, field->name) ||
        ov_span_find(before, "mutable alignas _Alignas __attribute__", NULL) ||
        !ov_token_is(ov_token_after(dimensions), "; , = {") ||
        names_member(node->parent, (OvSpan){name.file, before.begin, dimensions.end})) {
        ov_refuse(refusal, node->span, "the type of `%s` cannot be written outside its struct",
                  field->name);
        return NULL;
    }
    OvPart *part = new_part(field->name, written_type(node), ov_span_phrase(dimensions));
    part->field = field;
    part->record = field->type->record;
    if (strpbrk(part->type, "({")) {
        ov_refuse(refusal, node->span, "the type of `%s` has no plain name", field->name);
        g_clear_pointer(&part, ov_part_free);
    }
    return part;
}

static bool check_text(const OvStruct *record, OvRefusal *refusal)
{
    OvSpan span = record->definition->span;
    OvSpan found;
    if (record->definition->in_macro || ov_span_find(span, "#", &found)) {
        return ov_refuse(refusal, span, "the fields of %s depend on the preprocessor",
                         record->name);
    }
    bool is_open =
        !ov_token_is(ov_token_at(span.file, span.begin), "class") ||
        (ov_span_find(span, "{", &found) && ov_token_is(ov_token_after(found), "public"));
    return (is_open && !ov_span_find(span, "private protected", NULL)) ||
           ov_refuse(refusal, span, "%s has members that are not public", record->name);
}

static void prefix_names(OvPart *part, const OvPart *parent)
{
    g_autofree char *name = part->name;
    g_autofree char *path = part->path;
    part->name = g_strjoin("_", parent->name, name, NULL);
    part->path = g_strjoin(".", parent->path, path, NULL);
}

static bool add_children(OvPart *part, OvRefusal *refusal)
{
    if (!check_text(part->record, refusal)) {
        return false;
    }
    for (guint i = 0; i < part->record->fields->len; i++) {
        OvPart *child = ov_part_of_field(part->record->fields->pdata[i], refusal);
        if (!child) {
            return false;
        }
        g_ptr_array_add(part->children, child);
        if (part->field) {
            prefix_names(child, part);
        }
        if (child->record && !add_children(child, NULL)) {
            g_ptr_array_set_size(child->children, 0); /* it can still be an array as it is */
        }
    }
    return true;
}

/* How code at the struct's own level names it: by a typedef, or in C by `struct` and its tag. */
static char *written_name(const OvStruct *record)
{
    OvSpan span = record->definition->span;
    OvSpan tag = ov_token_after(ov_token_at(span.file, span.begin));
    bool has_tag = ov_token_is(tag, record->name);
    return g_strconcat(has_tag ? "struct " : "", record->name, NULL);
}

OvPart *ov_parts_read(const OvStruct *record, OvRefusal *refusal)
{
    g_autoptr(OvPart) root = new_part("", written_name(record), g_strdup(""));
    root->record = record;
    return check_plain(record, refusal) && add_children(root, refusal) ? g_steal_pointer(&root)
                                                                       : NULL;
}

OvPart *ov_part_selected(const OvPart *part, const OvNode *node)
{
    for (guint i = 0; node->kind == OV_NODE_MEMBER && i < part->children->len; i++) {
        OvPart *child = part->children->pdata[i];
        if (child->field == node->symbol) {
            return child;
        }
    }
    return NULL;
}

GPtrArray *ov_part_leaves(const OvPart *part)
{
    GPtrArray *leaves = g_ptr_array_new();
    for (guint i = 0; i < part->children->len; i++) {
        OvPart *child = part->children->pdata[i];
        if (child->children->len == 0) {
            g_ptr_array_add(leaves, child);
        } else {
            g_ptr_array_extend_and_steal(leaves, ov_part_leaves(child));
        }
    }
    return leaves;
}
