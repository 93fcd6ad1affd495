#include "source/patch/layout/includes.h"
#include "source/patch/layout/soa.h"
#include "source/tokens.h"

#include <string.h>

/* `static const struct Cell *restrict cells[N]` has its type in "const struct Cell", and the
 * declarator "*restrict " before its name. */
typedef struct {
    OvSpan type, declarator, name;
    bool is_auto, is_typedef;
} Written;

static const OvMention *mention_in(const OvSoa *soa, const OvNode *owner, guint before)
{
    for (guint i = 0; i < soa->record->mentions->len; i++) {
        const OvMention *mention = soa->record->mentions->pdata[i];
        if (mention->owner == owner && mention->span.end <= before) {
            return mention;
        }
    }
    return NULL;
}

/* The start of the statement's text: a later declarator's own span begins at its name. */
static guint statement_begin(const OvNode *declaration)
{
    bool is_listed = declaration->parent && declaration->parent->kind == OV_NODE_DECLARATIONS;
    return is_listed ? declaration->parent->span.begin : declaration->span.begin;
}

/* Widens a type's name over `struct`, its namespaces, and std::vector<...>. */
static bool widen(OvSpan *type, guint from, bool is_vector, bool with_const)
{
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(OvSpan));
    OvSpan before = {type->file, from, type->begin};
    OV_EACH_TOKEN(token, before)
    {
        g_array_append_val(tokens, token);
    }
    bool is_open = is_vector;
    for (guint i = tokens->len; i-- > 0;) {
        OvSpan token = g_array_index(tokens, OvSpan, i);
        bool qualifies = type->file->text[type->begin] == ':' && token.end == type->begin &&
                         ov_token_is_name(token);
        if (!qualifies && !ov_token_is(token, ": struct class") &&
            !(is_open && ov_token_is(token, "< vector")) &&
            !(with_const && ov_token_is(token, "const"))) {
            break;
        }
        is_open &= !ov_token_is(token, "vector");
        type->begin = token.begin;
    }
    OvSpan next = ov_token_after(*type);
    if (is_vector && !ov_token_is(next, ">")) {
        return false;
    }
    if (is_vector || (with_const && ov_token_is(next, "const"))) {
        type->end = next.end;
    }
    return !is_open;
}

/* After the last comma outside brackets. */
static guint own_declarator_begin(OvSpan text)
{
    guint begin = text.begin;
    OV_EACH_TOKEN(token, text)
    {
        if (ov_token_is(token, "( [ {")) {
            token = ov_token_closing(token);
        } else if (ov_token_is(token, ",")) {
            begin = token.end;
        }
    }
    return begin;
}

static bool read_written(OvSoa *soa, const OvNode *node, Written *written)
{
    const OvFile *file = node->span.file;
    const OvType *type = node->kind == OV_NODE_FUNCTION ? node->type->element : node->type;
    guint name = MIN(node->name_offset, node->span.end);
    OvSpan bracket;
    if (!*node->symbol->name) {
        name = ov_span_find(node->span, "[ =", &bracket) ? bracket.begin : node->span.end;
    }
    const OvMention *mention = mention_in(soa, node, name);
    OvSpan head = {file, statement_begin(node), name};
    *written = (Written){.name = {file, name, name + strlen(node->symbol->name)}};
    if (mention) {
        written->type = mention->span;
        written->is_typedef = !mention->type->record;
    }
    written->is_auto =
        !mention && node->kind == OV_NODE_VARIABLE && ov_span_find(head, "auto", &written->type);
    bool is_vector = ov_soa_shape(soa, type) == OV_SHAPE_VECTOR;
    bool is_spelled = mention && !written->is_typedef;
    if (node->in_macro || (mention && mention->in_macro)) {
        return ov_soa_refuse(soa, node, "is declared by a macro");
    }
    if ((!mention && !written->is_auto) || ov_span_find(head, "volatile constexpr _Atomic", NULL) ||
        !widen(&written->type, head.begin, is_vector && is_spelled,
               !is_vector && !written->is_typedef)) {
        return ov_soa_refuse(soa, node, "is declared in a form that cannot be rewritten");
    }
    guint begin = own_declarator_begin((OvSpan){file, written->type.end, name});
    written->declarator = (OvSpan){file, begin, name};
    return (!ov_span_find(written->declarator, "( > {", NULL) &&
            (ov_place_sees(soa->facts->syntax, written->type, soa->record->definition->span) ||
             ov_soa_refuse(soa, node, "is declared where the fields of %s are not known",
                           soa->record->name))) ||
           ov_soa_refuse(soa, node, "is declared in a form that cannot be rewritten");
}

/* Removes one of `signs`, and any restrict, which only a pointer can have. */
static void remove_signs(OvSoa *soa, const Written *written, const char *signs, bool is_restrict)
{
    const char *text = written->name.file->text;
    OvSpan sign;
    if (!ov_span_find(written->declarator, signs, &sign)) {
        sign = (OvSpan){written->name.file, written->declarator.begin, written->declarator.begin};
    }
    OvSpan next = ov_token_after(sign);
    while (next.begin < written->name.begin &&
           (ov_token_is(next, signs) ||
            (is_restrict && ov_token_is_name(next) && !ov_token_is(next, "const")))) {
        sign.end = next.end;
        next = ov_token_after(sign);
    }
    if (sign.begin == sign.end) {
        return;
    }
    sign.end += strspn(text + sign.end, " \t");
    bool is_last = ov_token_is(next, ", )");
    while (is_last && text[sign.begin - 1] == ' ') {
        sign.begin--;
    }
    bool is_spaced = is_last || g_ascii_isspace(text[sign.begin - 1]) ||
                     g_ascii_isspace(text[sign.end]) || text[sign.begin - 1] == ',';
    ov_patch_replace(soa->patch, sign, "%s", is_spaced ? "" : " ");
}

/* Removes the brackets after the name, and returns what was in them. */
static char *remove_brackets(OvSoa *soa, const Written *written)
{
    OvSpan opening = ov_token_after(written->name);
    if (!ov_token_is(opening, "[")) {
        return g_strdup("");
    }
    OvSpan closing = ov_token_closing(opening);
    ov_patch_replace(soa->patch, (OvSpan){opening.file, opening.begin, closing.end}, "%s", "");
    return ov_span_phrase((OvSpan){opening.file, opening.end, closing.begin});
}

static bool is_all_zeros(const OvNode *list)
{
    return list->kind == OV_NODE_LIST
               ? list->count == 0 || (list->count == 1 && is_all_zeros(list->children[0]))
               : list->kind == OV_NODE_INTEGER && list->integer == 0;
}

static bool keep_zeros(OvSoa *soa, const OvNode *node)
{
    const OvNode *value = node->children[0];
    if (!value || value->kind == OV_NODE_CONSTRUCT) {
        return true;
    }
    if (!is_all_zeros(value) || value->in_macro ||
        (value->count > 0 && ov_struct_has_defaults(soa->record))) {
        return ov_soa_refuse(soa, node, "has a list of initial values");
    }
    if (value->count > 0) {
        ov_patch_replace(soa->patch, value->span, soa->is_cxx ? "{}" : "{0}");
    }
    return true;
}

static guint sharing_count(const OvSoa *soa, OvSpan type)
{
    guint count = 0;
    for (guint i = 0; i < soa->record->mentions->len; i++) {
        count += ov_span_holds(type, ((OvMention *)soa->record->mentions->pdata[i])->span);
    }
    return count;
}

/* In C each use of the macro is another type, so declarations of one array share a tag. */
static const char *fixed_type_in_c(OvSoa *soa, const OvNode *node, const char *count)
{
    const GPtrArray *declarations = node->symbol->declarations;
    if (declarations->len == 1) {
        return ov_soa_format(soa, "struct %s_FIELDS(%s)", soa->macro_prefix, count);
    }
    const char *tag = ov_soa_format(soa, "struct %s_%s", soa->prefix, node->symbol->name);
    for (guint i = 0; i < declarations->len; i++) {
        const OvNode *other = declarations->pdata[i];
        if (other != node && ov_place_sees(soa->facts->syntax, node->span, other->span)) {
            return tag;
        }
    }
    return ov_soa_format(soa, "%s %s_FIELDS(%s)", tag, soa->macro_prefix, count);
}

static bool retype_fixed(OvSoa *soa, const OvNode *node, const Written *written)
{
    g_autofree char *count = remove_brackets(soa, written);
    if (!*count || node->type->kind != OV_TYPE_ARRAY || node->type->count <= 0) {
        return ov_soa_refuse(soa, node, "is not declared with a constant length of its own");
    }
    for (guint i = 0; i < soa->record->mentions->len; i++) {
        const OvMention *other = soa->record->mentions->pdata[i];
        OvSpan opening = ov_token_after_name(other->owner);
        if (sharing_count(soa, written->type) > 1 && ov_span_holds(written->type, other->span) &&
            ov_token_is(opening, "[")) {
            g_autofree char *own = ov_span_phrase(
                (OvSpan){opening.file, opening.end, ov_token_closing(opening).begin});
            if (!g_str_equal(own, count)) {
                return ov_soa_refuse(soa, node, "shares its declaration with another length");
            }
        }
    }
    soa->needs |= OV_NEEDS_FIXED;
    const char *argument = strchr(count, '>') ? ov_soa_format(soa, "(%s)", count) : count;
    ov_patch_replace(soa->patch, written->type, "%s",
                     soa->is_cxx
                         ? ov_soa_format(soa, "%s%s<%s>", soa->scope, soa->fixed_type, argument)
                         : fixed_type_in_c(soa, node, count));
    return keep_zeros(soa, node);
}

/* In `P a[n], b[n]` both change, since they have one type. */
static void add_siblings(OvSoa *soa, const OvNode *declaration, OvSpan type)
{
    for (guint i = 0; i < soa->record->mentions->len; i++) {
        const OvMention *mention = soa->record->mentions->pdata[i];
        const OvNode *other = mention->owner;
        OvShape shape = ov_soa_shape(soa, other->type);
        if (ov_span_holds(type, mention->span) && other->kind == OV_NODE_VARIABLE && shape &&
            shape == ov_soa_shape(soa, declaration->type) && !ov_soa_is_alias(other->symbol)) {
            ov_soa_add_holder(soa, other->symbol);
        }
    }
}

/* std::array<Cell, N> loses its first argument. */
static bool retype_library_array(OvSoa *soa, const OvNode *node)
{
    const OvMention *mention = mention_in(soa, node, node->name_offset);
    OvSpan type = mention ? mention->span : node->span;
    OvSpan head = {type.file, statement_begin(node), type.begin};
    OvSpan comma = ov_token_after(type);
    OvSpan name;
    bool is_held =
        node->type->kind != OV_TYPE_REFERENCE || node->symbol->kind == OV_SYMBOL_PARAMETER;
    if (!mention || mention->in_macro || !mention->type->record || node->in_macro || !is_held ||
        node->kind != OV_NODE_VARIABLE || !ov_token_is(comma, ",") ||
        !ov_span_find(head, "std array", &name) || ov_span_find(head, "constexpr", NULL) ||
        !ov_place_sees(soa->facts->syntax, type, soa->record->definition->span)) {
        return ov_soa_refuse(soa, node, "is declared in a form that cannot be rewritten");
    }
    add_siblings(soa, node, type);
    soa->needs |= OV_NEEDS_FIXED;
    name.end = ov_token_after(comma).begin;
    ov_patch_replace(soa->patch, name, "%s%s<", soa->scope, soa->fixed_type);
    return keep_zeros(soa, node);
}

bool ov_soa_retype(OvSoa *soa, const OvNode *declaration)
{
    const OvType *type =
        declaration->kind == OV_NODE_FUNCTION ? declaration->type->element : declaration->type;
    OvShape shape = ov_soa_shape(soa, type);
    Written written;
    if (declaration->parent && declaration->parent->kind == OV_NODE_RANGE_FOR) {
        return ov_soa_refuse(soa, declaration, "is one of several arrays in a container");
    }
    if (shape == OV_SHAPE_FIXED && ov_type_referred(type)->library_name) {
        return retype_library_array(soa, declaration);
    }
    if (!read_written(soa, declaration, &written)) {
        return false;
    }
    add_siblings(soa, declaration, written.type);
    if (shape == OV_SHAPE_FIXED) {
        return retype_fixed(soa, declaration, &written);
    }
    bool is_vector = shape == OV_SHAPE_VECTOR;
    soa->needs |= is_vector ? OV_NEEDS_VECTOR | OV_NEEDS_ALLOC : 0;
    if (!written.is_auto) {
        ov_patch_replace(soa->patch, written.type, "%s%s", soa->scope,
                         is_vector ? soa->vector_type : soa->arrays_type);
    }
    if (!is_vector) {
        remove_signs(soa, &written, "*", type->is_restrict);
        g_free(declaration->kind == OV_NODE_VARIABLE ? remove_brackets(soa, &written) : NULL);
    }
    return true;
}

bool ov_soa_retype_as_index(OvSoa *soa, const OvNode *declaration, const char *type)
{
    Written written;
    if (!read_written(soa, declaration, &written)) {
        return false;
    }
    ov_patch_replace(soa->patch, written.type, "%s", type);
    remove_signs(soa, &written, "* & const", declaration->type->is_restrict);
    return true;
}

bool ov_soa_retype_temporary(OvSoa *soa, const OvNode *node)
{
    const OvMention *mention = mention_in(soa, node, node->span.end);
    if (!mention) {
        return true; /* the type is that of a declaration */
    }
    OvSpan type = mention->span;
    if (mention->in_macro || !widen(&type, node->span.begin, mention->type->record, false)) {
        return ov_soa_refuse(soa, node, "names the vector in a form that cannot be rewritten");
    }
    soa->needs |= OV_NEEDS_VECTOR | OV_NEEDS_ALLOC;
    ov_patch_replace(soa->patch, type, "%s%s", soa->scope, soa->vector_type);
    return true;
}

/* What a declaration turns into: nothing new, an index, or by its shape. */
static int fate_of(const OvSoa *soa, const OvNode *declaration)
{
    const OvSymbol *symbol = declaration->symbol;
    if (g_ptr_array_find(soa->aliases, symbol, NULL)) {
        return -1;
    }
    bool is_function = declaration->kind == OV_NODE_FUNCTION;
    return g_ptr_array_find(soa->holders, symbol, NULL)
               ? (int)ov_soa_shape(soa, is_function ? symbol->type->element : symbol->type)
               : 0;
}

static bool check_pair(OvSoa *soa, const OvNode *changed, const OvNode *other)
{
    return fate_of(soa, changed) == fate_of(soa, other) ||
           ov_soa_refuse(soa, changed,
                         "shares its declaration with `%s`, which cannot change alike",
                         other->symbol ? other->symbol->name : "");
}

static bool check_siblings(OvSoa *soa, const OvNode *declaration)
{
    const OvMention *own = mention_in(soa, declaration, declaration->span.end);
    for (guint i = 0; own && i < soa->record->mentions->len; i++) {
        const OvMention *other = soa->record->mentions->pdata[i];
        if (ov_span_holds(own->span, other->span) && other->owner->kind <= OV_NODE_VARIABLE &&
            !check_pair(soa, declaration, other->owner)) {
            return false;
        }
    }
    const OvNode *list = declaration->parent;
    for (guint i = 0; !own && list && list->kind == OV_NODE_DECLARATIONS && i < list->count; i++) {
        if (!check_pair(soa, declaration, list->children[i])) {
            return false;
        }
    }
    return true;
}

bool ov_soa_check_declarators(OvSoa *soa)
{
    for (guint i = 0; i < soa->holders->len + soa->aliases->len; i++) {
        const OvSymbol *symbol = i < soa->holders->len ? soa->holders->pdata[i]
                                                       : soa->aliases->pdata[i - soa->holders->len];
        for (guint j = 0; symbol->declarations && j < symbol->declarations->len; j++) {
            if (!check_siblings(soa, symbol->declarations->pdata[j])) {
                return false;
            }
        }
    }
    return true;
}
