/* The reduction of an array: how long it is, and whether each thread's copy fits its stack. */
#include "base/words.h"
#include "source/facts/calls.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/accumulate.h"
#include "source/patch/loops/extent.h"
#include "source/patch/loops/lines.h"
#include "source/patch/loops/reduction.h"
#include "source/patch/uses.h"

enum {
    /* Each thread's copies go on its stack, which can be as small as 2 MiB. */
    MOST_PRIVATE_KIB = 512,
};

static bool uses_this(const OvNode *expression)
{
    OV_EACH_NODE (node, expression) {
        if (node->kind == OV_NODE_THIS) {
            return true;
        }
    }
    return false;
}

/* A clause cannot name a member or a container, so a local pointer stands in for it. */
static bool add_through_pointer(OvReduction *reduction, const OvReduced *reduced, const char *size)
{
    const OvRequest *request = reduction->request;
    const OvNode *statement = reduction->region->statement;
    const OvNode *target = reduced->targets->pdata[0];
    const OvFile *file = statement->span.file;
    /* One more declaration disturbs no other patch, unless it needs braces. */
    bool is_in_block = statement->parent->kind == OV_NODE_BLOCK;
    if (is_in_block ? !ov_check_room(request, statement) : !ov_reduction_make_room(reduction)) {
        return false;
    }
    g_autofree char *name = ov_fresh_name(request, statement, reduced->storage->name, "data", NULL);
    g_autofree char *type = ov_number_type_name(request, reduced->storage, target->type);
    g_autofree char *indent = ov_indent_at(file, statement->span.begin);
    g_autofree char *text = ov_span_phrase(reduced->name->span);
    bool is_container = reduced->name->type->kind == OV_TYPE_CONTAINER;
    ov_patch_insert(reduction->patch, file, ov_statement_top(statement), "%s%s *%s = %s%s;\n",
                    indent, type, name, text, is_container ? ".data()" : "");
    for (guint i = 0; i < reduced->targets->len; i++) {
        const OvNode *update = ov_update_statement(reduced->targets->pdata[i], &(OvUpdate){0});
        OV_EACH_NODE (node, update) {
            if (!ov_nodes_equal(node, reduced->name) || node->parent->kind != OV_NODE_SUBSCRIPT) {
                continue;
            }
            if (node->in_macro) {
                return ov_refuse(request->refusal, node->span, "the update comes out of a macro");
            }
            ov_patch_replace(reduction->patch, node->span, "%s", name);
        }
    }
    g_autofree char *length = is_container ? g_strconcat(text, ".size()", NULL) : g_strdup(size);
    /* clang 19 crashes on a section whose length goes through `this`. */
    if (uses_this(reduced->name) && reduced->name->type->kind != OV_TYPE_ARRAY) {
        g_autofree char *value = length;
        length = ov_fresh_name(request, statement, reduced->storage->name, "size", NULL);
        ov_patch_insert(reduction->patch, file, ov_statement_top(statement),
                        "%sconst auto %s = %s;\n", indent, length, value);
    }
    ov_words_addf(&reduction->items[reduced->op], "%s[:%s]", name, length);
    return true;
}

/* The elements of a std::array, or of a vector that nothing can resize; else OV_UNKNOWN. */
static long container_count(const OvSourceFacts *facts, const OvSymbol *container)
{
    const OvType *type = ov_type_referred(container->type);
    if (g_str_equal(type->library_name, "array")) {
        return type->size / type->element->size;
    }
    const OvNode *size = ov_constructed_count(container);
    long count = OV_UNKNOWN;
    if (!size || container->owner || !ov_fixed_value(facts, size, &count)) {
        return OV_UNKNOWN;
    }
    for (guint i = 0; i < container->uses->len; i++) {
        const OvNode *user = ((const OvNode *)container->uses->pdata[i])->parent;
        bool keeps_size =
            user->kind == OV_NODE_SUBSCRIPT || user->kind == OV_NODE_RANGE_FOR ||
            (user->has_target && ov_is_library_call(user, "size data begin end at front back"));
        if (!keeps_size) {
            return OV_UNKNOWN;
        }
    }
    return count;
}

/* The `n` of `bins[x % n]`, also by way of a local variable that keeps its value; else NULL. */
static const OvNode *modulus_of(const OvSourceFacts *facts, const OvNode *target)
{
    const OvNode *index = target->kind == OV_NODE_SUBSCRIPT ? target->children[1] : NULL;
    const OvSymbol *variable = index && index->kind == OV_NODE_NAME ? index->symbol : NULL;
    if (variable && variable->kind == OV_SYMBOL_LOCAL && ov_keeps_first_value(facts, variable)) {
        index = variable->definition->children[0];
    }
    index = index ? ov_under_casts(index) : NULL;
    return index && index->kind == OV_NODE_BINARY && index->op == OV_OP_REMAINDER &&
                   !index->in_macro
               ? index->children[1]
               : NULL;
}

static bool is_offset(const OvNode *value)
{
    value = value ? ov_under_casts(value) : NULL;
    return value && (value->kind == OV_NODE_BINARY || value->op == OV_OP_ADDRESS);
}

/* A pointer into the middle of an array may well be given a negative remainder. */
static bool is_moved(const OvSymbol *pointer)
{
    for (guint i = 0; i < pointer->uses->len; i++) {
        const OvNode *use = pointer->uses->pdata[i];
        if (ov_node_is_target(use) && (use->parent->op || is_offset(use->parent->children[1]))) {
            return true;
        }
    }
    return pointer->definition && is_offset(pointer->definition->children[0]);
}

/* Where the allocation is out of sight, the indices may show how much of it is used. */
static char *extent_from_indices(const OvReduction *reduction, const OvReduced *reduced,
                                 long *count)
{
    const OvSourceFacts *facts = reduction->request->facts;
    const OvNode *modulus =
        is_moved(reduced->storage) ? NULL : modulus_of(facts, reduced->targets->pdata[0]);
    if (!modulus) {
        return NULL;
    }
    for (guint i = 1; i < reduced->targets->len; i++) {
        if (!ov_nodes_equal(modulus, modulus_of(facts, reduced->targets->pdata[i]))) {
            return NULL;
        }
    }
    if (!ov_reduction_is_fixed(reduction, modulus, NULL) || ov_has_side_effects(facts, modulus) ||
        modulus->kind == OV_NODE_SUBSCRIPT || (uses_this(modulus) && !uses_this(reduced->name)) ||
        (ov_effects_of_calls(facts, reduction->region->statement) &
         (OV_EFFECT_WRITES | OV_EFFECT_UNKNOWN))) {
        return NULL;
    }
    if (!ov_fixed_value(facts, modulus, count)) {
        *count = OV_UNKNOWN;
    }
    char *size = ov_span_phrase(modulus->span);
    ov_patch_assume(reduction->patch, "`%s` has at least `%s` elements, and no index is negative",
                    reduced->storage->name, size);
    return size;
}

static bool check_stack(OvReduction *reduction, const OvReduced *reduced, long count,
                        long element_size)
{
    if (count == OV_UNKNOWN) {
        ov_patch_assume(reduction->patch,
                        "`%s` has between 1 and %ld elements for every input, since each thread's "
                        "copy goes on its stack",
                        reduced->storage->name, MOST_PRIVATE_KIB * 1024L / element_size);
        return true;
    }
    reduction->private_bytes += (double)count * element_size;
    return reduction->private_bytes <= MOST_PRIVATE_KIB * 1024.0 ||
           ov_refuse(reduction->request->refusal, reduced->name->span,
                     "a copy of `%s` would take %.0f KiB of each thread's stack, over the %d that "
                     "are safe",
                     reduced->storage->name, reduction->private_bytes / 1024, MOST_PRIVATE_KIB);
}

/* An array with as many elements as the loop has iterations is no small table of bins. */
static bool grows_with_loop(const OvReduction *reduction, const OvReduced *reduced,
                            const char *size)
{
    const OvNode *definition = reduced->storage->definition;
    bool has_length =
        reduced->storage->type->kind == OV_TYPE_ARRAY && definition && definition->count > 1;
    const OvNode *count =
        has_length ? definition->children[1] : ov_constructed_count(reduced->storage);
    const OvNode *target = reduced->targets->pdata[0];
    const OvWorksharing *sharing = ov_loop_worksharing(reduction->request->loop);
    const OvNode *bound = sharing ? ov_loop_bounds(sharing->loop)->bound : NULL;
    const OvAccess *access = ov_access_at(reduction->request->facts, target);
    g_autofree char *trips = bound ? ov_span_phrase(bound->span) : NULL;
    for (const OvLoopFacts *loop = sharing && access ? access->loop : NULL;
         loop && ov_loop_within(loop, sharing->loop); loop = loop->parent) {
        const OvNode *own = ov_loop_bounds(loop)->bound;
        if (ov_nodes_equal(own, bound) && ov_access_stride(access, loop).kind == OV_STRIDE_UNIT) {
            return true;
        }
    }
    return bound && (ov_nodes_equal(count, bound) || g_strcmp0(size, trips) == 0);
}

/* Under default(none), each name in an array section must be listed. */
static bool check_default(const OvReduction *reduction, const char *size)
{
    const OvDirective *directive = reduction->region->directive;
    const OvClause *clause = ov_directive_clause(directive, "default");
    return !clause || g_strcmp0(clause->argument, "shared") == 0 ||
           (size && ov_directive_listing(directive, "shared firstprivate", size)) ||
           ov_refuse(reduction->request->refusal, clause->span,
                     "the default clause might not cover the names in an array section");
}

bool ov_reduce_array(OvReduction *reduction, const OvReduced *reduced)
{
    const OvRequest *request = reduction->request;
    const OvSymbol *storage = reduced->storage;
    const OvType *type = reduced->name->type;
    const OvNode *target = reduced->targets->pdata[0];
    bool is_whole = type->kind == OV_TYPE_ARRAY && reduced->name->kind == OV_NODE_NAME;
    const OvType *element = is_whole ? ov_type_innermost(type) : type->element;
    long count = OV_UNKNOWN;
    g_autofree char *size = NULL;
    if (!ov_type_is_number(element)) {
        return ov_refuse(request->refusal, target->span,
                         "the elements of `%s` are not known to lie in one piece", storage->name);
    }
    if (is_whole) {
        count = type->size > 0 ? type->size / element->size : OV_UNKNOWN;
    } else if (type->kind == OV_TYPE_CONTAINER) {
        count = container_count(request->facts, storage);
    } else {
        size = ov_array_extent(request->facts, storage, reduction->region->statement, &count);
        size = size ? size : extent_from_indices(reduction, reduced, &count);
    }
    bool has_size = size || is_whole || g_strcmp0(type->library_name, "vector") == 0;
    if (count <= 0 && (count != OV_UNKNOWN || !has_size)) {
        return ov_refuse(request->refusal, target->span,
                         "the size of `%s` is not known here, and the clause has to state it",
                         storage->name);
    }
    if (count == OV_UNKNOWN && grows_with_loop(reduction, reduced, size)) {
        return ov_refuse(request->refusal, target->span,
                         "`%s` grows with the loop, and each thread's copy would have to fit its "
                         "stack",
                         storage->name);
    }
    if (!check_stack(reduction, reduced, count, element->size)) {
        return false;
    }
    if (ov_directive_is(reduction->region->directive, "simd")) {
        return ov_refuse(request->refusal, reduction->region->directive->span,
                         "under simd, each lane would need a copy of `%s` on the stack",
                         storage->name);
    }
    if (!is_whole) {
        g_ptr_array_add(reduction->patch->claims, (gpointer)storage); /* its size is written out */
    }
    if (!is_whole && !check_default(reduction, size)) {
        return false;
    }
    if (type->kind == OV_TYPE_CONTAINER || reduced->name->kind == OV_NODE_MEMBER) {
        return add_through_pointer(reduction, reduced, size);
    }
    ov_words_addf(&reduction->items[reduced->op], is_whole ? "%s" : "%s[:%s]", storage->name, size);
    ov_words_add(&reduction->unshared, storage->name);
    return true;
}
