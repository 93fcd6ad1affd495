#include "source/patch/layout/soa.h"

#include "base/words.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

static const struct {
    const char *name;
    OvNeeds needs;
} VECTOR_METHODS[] = {
    {"size", 0},
    {"reserve", 0},
    {"empty", OV_NEEDS_EMPTY},
    {"clear", OV_NEEDS_CLEAR},
    {"resize", OV_NEEDS_RESIZE},
    {"assign", OV_NEEDS_RESIZE | OV_NEEDS_ASSIGN},
    {"push_back", OV_NEEDS_PUSH},
    {"emplace_back", OV_NEEDS_PUSH | OV_NEEDS_EMPLACE},
    {"pop_back", OV_NEEDS_POP},
};

static const OvNode *without_cast(const OvNode *node)
{
    return node->kind == OV_NODE_CAST ? node->children[0] : node;
}

bool ov_soa_is_allocation(const OvNode *node)
{
    return node->kind == OV_NODE_NEW ||
           ov_is_library_call(without_cast(node), "malloc calloc aligned_alloc");
}

static bool is_element_size(const OvSoa *soa, const OvNode *node)
{
    if (!node->is_sizeof || node->in_macro || node->kind != OV_NODE_INTEGER ||
        node->integer != soa->record->size) {
        return false;
    }
    for (guint i = 0; i < soa->record->mentions->len; i++) {
        const OvMention *mention = soa->record->mentions->pdata[i];
        if (mention->owner == node && mention->type->record) {
            return !ov_span_find(node->span, "* alignof _Alignof", NULL);
        }
    }
    return node->count == 1 && node->children[0]->type->record == soa->record;
}

static void drop(OvSoa *soa, const OvFile *file, guint begin, guint end, const char *text)
{
    OvSpan span = {file, begin, end};
    g_array_append_val(soa->dropped, span);
    ov_patch_replace(soa->patch, span, "%s", text);
}

static bool is_product(const OvNode *node)
{
    return node->kind == OV_NODE_BINARY && node->op == OV_OP_MULTIPLY && !node->in_macro;
}

/* The text that counts the elements in a number of bytes, and a cast that it then needs. */
static bool find_count(const OvSoa *soa, const OvNode *bytes, OvSpan *count, const char **cast)
{
    *cast = "";
    for (guint side = 0; is_product(bytes) && side < 2; side++) {
        if (is_element_size(soa, bytes->children[side])) {
            *count = bytes->children[1 - side]->span;
            return bytes->children[1 - side]->op != OV_OP_COMMA;
        }
    }
    /* sizeof(T) * rows * columns multiplies in size_t. */
    for (const OvNode *left = bytes; is_product(left) && (left == bytes || !left->in_parentheses);
         left = left->children[0]) {
        if (is_element_size(soa, left->children[0])) {
            OvSpan sign = ov_token_past_parentheses(left->children[0]->span);
            *count = (OvSpan){sign.file, ov_token_after(sign).begin, bytes->span.end};
            *cast = "(size_t)";
            return true;
        }
    }
    return false;
}

static void call_with_count(OvSoa *soa, OvSpan whole, OvSpan count, const char *opening)
{
    drop(soa, whole.file, whole.begin, count.begin, opening);
    drop(soa, whole.file, count.end, whole.end, ")");
}

static bool replace_new(OvSoa *soa, const OvNode *node)
{
    OvSpan opening;
    if (!ov_span_find(node->span, "[", &opening) || node->count == 0 ||
        !ov_soa_shape(soa, node->type)) {
        return ov_soa_refuse(soa, node, "makes one object, and is used where the array is");
    }
    OvSpan closing = ov_token_closing(opening);
    g_autofree char *rest = ov_span_phrase((OvSpan){closing.file, closing.end, node->span.end});
    OvSpan head = {opening.file, node->span.begin, opening.begin};
    if (ov_span_find(head, "(", NULL) || (*rest && !ov_word_among(rest, "() {}")) ||
        ov_span_find(soa->record->definition->span, "new", NULL)) {
        return ov_soa_refuse(soa, node, "has initial values or its own allocator");
    }
    bool has_defaults = ov_struct_has_defaults(soa->record);
    soa->needs |= OV_NEEDS_ALLOC | OV_NEEDS_NEW | (*rest && !has_defaults ? OV_NEEDS_ZEROS : 0);
    call_with_count(soa, node->span, (OvSpan){opening.file, opening.end, closing.begin},
                    ov_soa_format(soa, "%s%s_new(", soa->scope, soa->prefix));
    return true;
}

bool ov_soa_allocate(OvSoa *soa, const OvNode *node)
{
    if (node->kind == OV_NODE_NEW) {
        return replace_new(soa, node);
    }
    const OvNode *call = without_cast(node);
    OvSpan count = {0};
    const char *cast = "";
    long alignment = 0;
    if (call->in_macro) {
        return ov_soa_refuse(soa, node, "allocates the array in a macro");
    }
    if (ov_is_library_call(call, "aligned_alloc") &&
        (!ov_node_constant(call->children[0], &alignment) || alignment > 64)) {
        return ov_soa_refuse(soa, node, "may ask for more alignment than a cache line's");
    }
    bool is_zeroed = ov_is_library_call(call, "calloc");
    bool is_counted = !is_zeroed && find_count(soa, call->children[call->count - 1], &count, &cast);
    for (guint side = 0; is_zeroed && side < 2; side++) {
        if (is_element_size(soa, call->children[side])) {
            count = call->children[1 - side]->span;
            is_counted = true;
        }
    }
    if (!is_counted) {
        return ov_soa_refuse(soa, call, "is not written as a count times the size of a %s",
                             soa->record->name);
    }
    soa->needs |= OV_NEEDS_ALLOC | (is_zeroed ? OV_NEEDS_ZEROS : 0);
    call_with_count(soa, node->span, count,
                    ov_soa_format(soa, "%s%s_alloc(%s", soa->scope, soa->prefix, cast));
    return true;
}

bool ov_soa_delete(OvSoa *soa, const OvNode *node)
{
    const OvNode *array = node->children[0];
    OvSpan opening;
    if (!ov_span_find((OvSpan){node->span.file, node->span.begin, array->span.begin}, "[",
                      &opening)) {
        return ov_soa_refuse(soa, node, "deletes one object");
    }
    soa->needs |= OV_NEEDS_ALLOC | OV_NEEDS_FREE;
    call_with_count(soa, node->span, array->span,
                    ov_soa_format(soa, "%s%s_free(", soa->scope, soa->prefix));
    return true;
}

static bool is_vector(const OvSoa *soa, const OvNode *node)
{
    return ov_soa_shape(soa, node->type) == OV_SHAPE_VECTOR;
}

static bool add_all(OvSoa *soa, const OvNode *call)
{
    for (guint i = 0; i < call->count; i++) {
        if (!ov_soa_shape(soa, call->children[i]->type)) {
            return ov_soa_refuse(soa, call->children[i], "is used as the array, and is none");
        }
        ov_soa_add_value(soa, call->children[i]);
    }
    return true;
}

/* A count, and perhaps a value for each element. */
static bool takes_count(const OvSoa *soa, const OvNode *call)
{
    guint first = call->has_target;
    return call->count > first && call->count <= first + 2 &&
           call->children[first]->type->kind == OV_TYPE_INTEGER &&
           (call->count == first + 1 || call->children[first + 1]->type->record == soa->record);
}

static bool construct_vector(OvSoa *soa, const OvNode *node)
{
    bool is_copy = node->count == 1 && is_vector(soa, node->children[0]);
    if (node->count > 0 && !is_copy && !takes_count(soa, node)) {
        return ov_soa_refuse(soa, node, "fills the vector from a list or a range");
    }
    soa->needs |= node->count > 0 && !is_copy ? OV_NEEDS_RESIZE : 0;
    return (!is_copy || add_all(soa, node)) && ov_soa_retype_temporary(soa, node);
}

bool ov_soa_library_result(OvSoa *soa, const OvNode *call)
{
    if (call->kind == OV_NODE_CONSTRUCT && is_vector(soa, call)) {
        return construct_vector(soa, call);
    }
    if (ov_is_library_call(call, "data") && call->has_target &&
        ov_soa_shape(soa, call->children[0]->type) == OV_SHAPE_FIXED) {
        soa->needs |= OV_NEEDS_VIEW;
        return add_all(soa, call);
    }
    if (ov_is_library_call(call, "data move operator=") && call->count > 0 &&
        is_vector(soa, call->children[0])) {
        soa->needs |= ov_is_library_call(call, "data") ? OV_NEEDS_DATA : 0;
        return add_all(soa, call);
    }
    return ov_refuse(soa->refusal, call->span, "the array comes from %s", call->symbol->name);
}

static bool call_method(OvSoa *soa, const OvNode *call)
{
    const OvNode *vector = call->children[0];
    const char *name = call->symbol->name;
    if (ov_word_among(name, "front back")) {
        const char *last = ov_soa_format(soa, "%s.size() - 1", ov_soa_phrase(soa, vector));
        return ov_is_plain_path(soa->facts, vector)
                   ? ov_soa_add_element(soa, (OvElement){call, vector, *name == 'f' ? "0" : last})
                   : ov_soa_refuse(soa, vector, "would have to be evaluated twice");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(VECTOR_METHODS); i++) {
        OvNeeds needs = VECTOR_METHODS[i].needs;
        if (g_str_equal(name, VECTOR_METHODS[i].name) &&
            (!(needs & OV_NEEDS_RESIZE) || takes_count(soa, call)) &&
            (!(needs & OV_NEEDS_EMPLACE) || ov_value_is_dropped(call))) {
            soa->needs |= needs;
            return true;
        }
    }
    return ov_soa_refuse(soa, call, "needs the elements to lie side by side, or a std::vector");
}

void ov_soa_rename_call(OvSoa *soa, const OvNode *call, const char *helper)
{
    OvSpan name = call->span;
    OvSpan opening;
    ov_span_find(name, "(", &opening);
    name.end = opening.begin;
    ov_patch_replace(soa->patch, name, "%s%s_%s", soa->scope, soa->prefix, helper);
}

/* The length of a fixed array, as its declaration has it; NULL unless that is a macro or number. */
static const char *written_length(OvSoa *soa, const OvNode *array)
{
    const OvNode *definition = array->symbol ? array->symbol->definition : NULL;
    const OvNode *length = definition && definition->count == 2 && !array->type->library_name
                               ? definition->children[1]
                               : NULL;
    if (!length || length->kind != OV_NODE_INTEGER || length->span.file != array->span.file) {
        return NULL;
    }
    return ov_token_at(length->span.file, length->span.begin).end == length->span.end
               ? ov_soa_phrase(soa, length)
               : NULL;
}

/* memset(a, 0, sizeof a). */
static bool zero_whole(OvSoa *soa, const OvNode *call)
{
    const OvNode *array = call->children[0];
    const char *length = written_length(soa, array);
    if (!length) {
        return ov_soa_refuse(soa, call, "works on the bytes of the array");
    }
    soa->needs |= OV_NEEDS_FILL;
    ov_soa_rename_call(soa, call, "zero");
    OvSpan comma = ov_token_past_parentheses(array->span);
    drop(soa, comma.file, comma.end, call->span.end, ov_soa_format(soa, " %s)", length));
    return true;
}

void ov_soa_replace_length(OvSoa *soa, const OvNode *size)
{
    const OvNode *ratio = size->parent;
    const OvNode *whole = ratio->op == OV_OP_DIVIDE && !ratio->in_macro ? ratio->children[0] : NULL;
    const OvNode *array =
        whole && whole->is_sizeof && whole->count == 1 ? whole->children[0] : NULL;
    const char *length = array && ov_soa_shape(soa, array->type) == OV_SHAPE_FIXED &&
                                 g_ptr_array_find(soa->holders, array->symbol, NULL)
                             ? written_length(soa, array)
                             : NULL;
    if (length && !whole->in_macro && !whole->in_parentheses &&
        whole->integer == array->type->size && !ratio->children[1]->in_parentheses &&
        is_element_size(soa, ratio->children[1])) {
        drop(soa, ratio->span.file, ratio->span.begin, ratio->span.end,
             ov_soa_format(soa, "(size_t)(%s)", length));
    }
}

/* memset(a, 0, n * sizeof *a) and memcpy(a, b, n * sizeof *a). */
static bool replace_bytewise(OvSoa *soa, const OvNode *call)
{
    bool is_fill = ov_is_library_call(call, "memset");
    const OvNode *second = call->children[1];
    OvSpan count;
    const char *cast = NULL;
    const OvNode *size = call->children[2];
    if (is_fill && ov_value_is_dropped(call) && ov_is_zero(second) && !call->in_macro &&
        !size->in_macro && ov_soa_shape(soa, call->children[0]->type) == OV_SHAPE_FIXED &&
        size->is_sizeof && size->count == 1 && ov_span_find(size->span, "sizeof", NULL) &&
        ov_nodes_equal(size->children[0], call->children[0])) {
        return zero_whole(soa, call);
    }
    if (!ov_value_is_dropped(call) || !ov_soa_shape(soa, call->children[0]->type) ||
        !(is_fill ? ov_is_zero(second) : ov_soa_shape(soa, second->type)) ||
        call->children[2]->in_parentheses || !find_count(soa, call->children[2], &count, &cast)) {
        return ov_soa_refuse(soa, call, "works on the bytes of the array");
    }
    soa->needs |= is_fill ? OV_NEEDS_FILL : OV_NEEDS_COPY;
    ov_soa_rename_call(soa, call, is_fill ? "zero" : "copy");
    ov_soa_add_value(soa, call->children[0]);
    if (!is_fill) {
        ov_soa_add_value(soa, second);
    }
    OvSpan comma = ov_token_past_parentheses(call->children[!is_fill]->span);
    drop(soa, comma.file, comma.end, count.begin, ov_soa_format(soa, " %s", cast));
    drop(soa, comma.file, count.end, call->span.end, ")");
    return true;
}

bool ov_soa_library_argument(OvSoa *soa, const OvNode *argument)
{
    const OvNode *call = argument->parent;
    bool of_vector = is_vector(soa, argument);
    if (of_vector && (ov_is_library_call(call, "data move operator=") ||
                      (call->kind == OV_NODE_CONSTRUCT && is_vector(soa, call)))) {
        ov_soa_add_value(soa, call);
        return true;
    }
    if (ov_is_library_call(call, "swap") && ov_soa_shape(soa, argument->type) != OV_SHAPE_FIXED) {
        if (!call->has_target &&
            ov_token_is(ov_token_at(call->span.file, call->span.begin), "swap")) {
            ov_patch_insert(soa->patch, call->span.file, call->span.begin, "std::");
        }
        return add_all(soa, call);
    }
    if (of_vector && call->has_target && argument->index == 0) {
        return call_method(soa, call);
    }
    if (ov_is_library_call(call, "free")) {
        soa->needs |= OV_NEEDS_ALLOC | OV_NEEDS_FREE;
        ov_soa_rename_call(soa, call, "free");
        return true;
    }
    if (ov_is_library_call(call, "memset memcpy memmove")) {
        return replace_bytewise(soa, call);
    }
    return ov_soa_refuse(soa, argument, "is passed to %s", call->symbol->name);
}
