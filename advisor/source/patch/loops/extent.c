#include "source/patch/loops/extent.h"

#include "source/facts/calls.h"
#include "source/patch/loops/overlap.h"
#include "source/patch/uses.h"
#include "source/tokens.h"

enum {
    DEEPEST_CHAIN = 6,
};

typedef struct {
    const OvNode *size;
    const OvSymbol *parameter; /* that each caller sets to the size; or NULL */
    long count;                /* the largest; OV_UNKNOWN if it is set at run time */
} Extent;

bool ov_fixed_value(const OvSourceFacts *facts, const OvNode *node, long *value)
{
    if (ov_node_constant(node, value)) {
        return true;
    }
    const OvSymbol *variable = ov_under_casts(node)->symbol;
    return ov_under_casts(node)->kind == OV_NODE_NAME && variable && variable->definition &&
           (variable->kind == OV_SYMBOL_LOCAL || variable->kind == OV_SYMBOL_GLOBAL) &&
           ov_keeps_first_value(facts, variable) &&
           ov_node_constant(variable->definition->children[0], value);
}

static const OvNode *factor_beside_size(OvNode *const *pair, const OvType *element)
{
    for (int i = 0; i < 2; i++) {
        if (pair[i]->is_sizeof && pair[i]->kind == OV_NODE_INTEGER &&
            pair[i]->integer == element->size) {
            return pair[1 - i];
        }
    }
    return NULL;
}

const OvNode *ov_allocated_count(const OvNode *allocation, const OvType *element)
{
    if (allocation->kind == OV_NODE_NEW) {
        for (guint i = 0; i < allocation->count; i++) {
            const OvNode *part = allocation->children[i];
            g_autofree char *before =
                ov_span_phrase((OvSpan){part->span.file, allocation->span.begin,
                                        MAX(allocation->span.begin, part->span.begin)});
            if (g_str_has_suffix(before, "[")) {
                return part;
            }
        }
        return NULL;
    }
    if (g_str_equal(allocation->symbol->name, "calloc")) {
        return allocation->count == 2 ? factor_beside_size(allocation->children, element) : NULL;
    }
    const OvNode *bytes = allocation->count ? allocation->children[allocation->count - 1] : NULL;
    return bytes && bytes->kind == OV_NODE_BINARY && bytes->op == OV_OP_MULTIPLY
               ? factor_beside_size(bytes->children, element)
               : NULL;
}

const OvNode *ov_constructed_count(const OvSymbol *container)
{
    const OvNode *value = container->definition ? container->definition->children[0] : NULL;
    if (!value || value->kind != OV_NODE_CONSTRUCT || value->count == 0 ||
        g_strcmp0(container->type->library_name, "vector") != 0) {
        return NULL;
    }
    const OvNode *count = value->children[0];
    return count->kind != OV_NODE_LIST && count->type && count->type->kind == OV_TYPE_INTEGER
               ? count
               : NULL;
}

static bool is_same_size(const Extent *a, const Extent *b)
{
    g_autofree char *left = ov_span_phrase(a->size->span);
    g_autofree char *right = ov_span_phrase(b->size->span);
    return a->parameter == b->parameter &&
           (a->parameter || (ov_nodes_equal(a->size, b->size) && g_str_equal(left, right)));
}

static bool join(Extent *all, const Extent *one)
{
    if (all->size && !is_same_size(all, one)) {
        return false;
    }
    bool is_fixed = one->count != OV_UNKNOWN && all->count != OV_UNKNOWN;
    *all = (Extent){one->size, one->parameter, is_fixed ? MAX(all->count, one->count) : OV_UNKNOWN};
    return true;
}

/* Whether the variable has its last value once `allocation` is reached. */
static bool is_settled(const OvSourceFacts *facts, const OvSymbol *variable,
                       const OvNode *allocation)
{
    const OvSourceFunction *function = ov_function_at(facts, allocation);
    bool is_global = variable->kind == OV_SYMBOL_GLOBAL;
    if (!function || variable->kind > OV_SYMBOL_GLOBAL || variable->type->kind != OV_TYPE_INTEGER ||
        ov_span_find(function->node->span, "goto", NULL) ||
        (is_global && !g_str_equal(function->name, "main"))) {
        return false;
    }
    bool is_scanned = false;
    for (guint i = 0; i < variable->uses->len; i++) {
        const OvNode *use = variable->uses->pdata[i];
        const OvNode *user = use->parent;
        bool scans =
            user->op == OV_OP_ADDRESS && ov_is_library_call(user->parent, "scanf fscanf sscanf");
        bool is_earlier =
            ov_routine_of(use) == function->node && use->span.end <= allocation->span.begin;
        if ((scans || ov_is_written(use)) ? !is_earlier : ov_is_borrowed(use)) {
            return false;
        }
        is_scanned |= scans || ov_is_library_call(user, "operator>>");
    }
    return is_scanned || !ov_variable_escapes(facts, variable);
}

/* Whether `size` will still tell how much `allocation` gave, wherever that memory is used. */
static bool keeps_telling(const OvSourceFacts *facts, const OvNode *size, const OvNode *allocation)
{
    const OvNode *receiver = allocation->parent;
    while (receiver->kind == OV_NODE_CAST) {
        receiver = receiver->parent;
    }
    bool is_declared = receiver->kind == OV_NODE_VARIABLE;
    const OvSymbol *array = receiver->kind == OV_NODE_ASSIGN ? receiver->children[0]->symbol
                            : is_declared                    ? receiver->symbol
                                                             : NULL;
    const OvSourceFunction *function = ov_function_at(facts, allocation);
    /* Memory that is kept from an earlier pass or call may have had another size. */
    if (!array || !function || ov_routine_of(allocation) != function->node ||
        (ov_loop_at(facts, allocation) && !(is_declared && array->kind == OV_SYMBOL_LOCAL)) ||
        (array->kind == OV_SYMBOL_GLOBAL && !g_str_equal(function->name, "main"))) {
        return false;
    }
    OV_EACH_NODE (node, size) {
        bool is_plain = node->kind == OV_NODE_INTEGER || node->kind == OV_NODE_CAST ||
                        (node->kind == OV_NODE_BINARY && node->op != OV_OP_COMMA) ||
                        (node->kind == OV_NODE_NAME && node->symbol &&
                         is_settled(facts, node->symbol, allocation));
        if (!is_plain) {
            return false;
        }
    }
    return true;
}

static bool find_extent(const OvSourceFacts *facts, const OvSymbol *array, int depth,
                        Extent *extent);

static bool extent_of_value(const OvSourceFacts *facts, const OvNode *value, const OvType *element,
                            int depth, Extent *extent)
{
    const OvNode *allocation = ov_allocation_of(value);
    if (allocation) {
        *extent = (Extent){ov_allocated_count(allocation, element)};
        if (!extent->size || ov_fixed_value(facts, extent->size, &extent->count)) {
            return extent->size != NULL;
        }
        extent->count = OV_UNKNOWN;
        return keeps_telling(facts, extent->size, allocation);
    }
    return (value->kind == OV_NODE_NAME || value->kind == OV_NODE_MEMBER) && value->symbol &&
           value->type->element == element && find_extent(facts, value->symbol, depth + 1, extent);
}

static const OvSymbol *parameter_for_size(const OvSourceFacts *facts, const OvNode *function,
                                          const OvNode *call, const Extent *extent)
{
    for (guint i = 0; i < function->count && function->children[i]->kind == OV_NODE_VARIABLE; i++) {
        const OvSymbol *parameter = function->children[i]->symbol;
        const OvNode *argument = ov_call_argument(call, parameter);
        /* A bare number may equal the size by chance, and part from it in the next edit. */
        bool is_named = argument && (argument->symbol || argument->in_macro);
        if (is_named && ov_keeps_first_value(facts, parameter) &&
            (extent->parameter ? argument->symbol == extent->parameter
                               : ov_nodes_equal(argument, ov_under_casts(extent->size)))) {
            return parameter;
        }
    }
    return NULL;
}

static bool extent_from_callers(const OvSourceFacts *facts, const OvSymbol *array, int depth,
                                Extent *extent)
{
    const OvSourceFunction *function = ov_function_at(facts, array->definition);
    if (!function || function->node != array->definition->parent ||
        ov_function_address_taken(facts, function) || !ov_keeps_first_value(facts, array) ||
        ov_is_used_unseen(facts->syntax, function->node->symbol)) {
        return false;
    }
    const GPtrArray *callers = ov_function_callers(facts, function);
    for (guint i = 0; i < callers->len; i++) {
        const OvNode *call = ((const OvCall *)callers->pdata[i])->node;
        const OvNode *argument = ov_call_argument(call, array);
        Extent one = {0};
        if (!argument || !extent_of_value(facts, argument, array->type->element, depth, &one)) {
            return false;
        }
        one.parameter = parameter_for_size(facts, function->node, call, &one);
        /* The callee may be another call of the function that allocates, with its own variables. */
        if ((one.count == OV_UNKNOWN && !one.parameter) || !join(extent, &one)) {
            return false;
        }
    }
    return extent->size != NULL;
}

static bool join_value(const OvSourceFacts *facts, const OvSymbol *array, const OvNode *value,
                       int depth, Extent *extent)
{
    Extent one = {0};
    /* A copy of the pointer may outlive the variables that held a run-time size. */
    return !value || ov_is_zero(value) ||
           (extent_of_value(facts, value, array->type->element, depth, &one) &&
            (one.count != OV_UNKNOWN || ov_allocation_of(value)) && join(extent, &one));
}

static bool find_extent(const OvSourceFacts *facts, const OvSymbol *array, int depth,
                        Extent *extent)
{
    const OvNode *definition = array->definition;
    if (!definition || depth > DEEPEST_CHAIN) {
        return false;
    }
    if (array->type->kind == OV_TYPE_ARRAY) {
        bool is_flat = !array->type->element->element && definition->count == 2;
        *extent = (Extent){is_flat ? definition->children[1] : NULL, NULL, array->type->count};
        return is_flat && extent->count > 0;
    }
    /* A field may also be set by copying or initializing its whole struct. */
    if (array->type->kind != OV_TYPE_POINTER || array->kind == OV_SYMBOL_FIELD ||
        ov_variable_escapes(facts, array)) {
        return false;
    }
    if (array->kind == OV_SYMBOL_PARAMETER) {
        return extent_from_callers(facts, array, depth, extent);
    }
    for (guint i = 0; array->uses && i < array->uses->len; i++) {
        const OvNode *use = array->uses->pdata[i];
        if (ov_use_may_write(use) &&
            (!ov_node_is_target(use) || use->parent->op ||
             !join_value(facts, array, use->parent->children[1], depth, extent))) {
            return false;
        }
    }
    return join_value(facts, array, definition->children[0], depth, extent) && extent->size;
}

static bool is_before(OvSpan definition, const OvNode *at)
{
    return definition.file == at->span.file ? definition.begin < at->span.begin
                                            : !g_str_has_suffix(definition.file->path, ".c") &&
                                                  !g_str_has_suffix(definition.file->path, ".cpp");
}

static const OvNode *scope_of(const OvNode *definition)
{
    const OvNode *parent = definition->parent;
    return parent->kind == OV_NODE_DECLARATIONS ? parent->parent : parent;
}

static bool means_the_same_at(const OvSourceFacts *facts, const OvNode *size, const OvNode *at)
{
    const OvNode *function = ov_function_at(facts, at)->node;
    OV_EACH_NODE (node, size) {
        const OvNode *definition = node->symbol ? node->symbol->definition : NULL;
        g_autofree char *text = ov_span_phrase(node->span);
        g_autoptr(
            GArray) macros = node->in_macro ? ov_macro_definitions(facts->syntax, text) : NULL;
        for (guint i = 0; macros && i < macros->len; i++) {
            if (!is_before(g_array_index(macros, OvSpan, i), at)) {
                return false;
            }
        }
        if (!definition) {
            continue;
        }
        if (!is_before(definition->span, at) || node->symbol->owner ||
            (definition->parent && !ov_node_within(at, scope_of(definition)))) {
            return false;
        }
        OV_EACH_NODE (other, function) {
            if (other->kind == OV_NODE_VARIABLE && other != definition &&
                g_str_equal(other->symbol->name, node->symbol->name)) {
                return false;
            }
        }
    }
    return true;
}

char *ov_array_extent(const OvSourceFacts *facts, const OvSymbol *array, const OvNode *at,
                      long *count)
{
    Extent extent = {0};
    if (!find_extent(facts, array, 0, &extent)) {
        return NULL;
    }
    *count = extent.count;
    if (extent.parameter && ov_node_within(at, extent.parameter->definition->parent)) {
        return g_strdup(extent.parameter->name);
    }
    const OvNode *size = ov_under_casts(extent.size);
    bool has_own_text = !size->in_macro || !size->parent->in_macro;
    return has_own_text && means_the_same_at(facts, size, at) ? ov_span_phrase(size->span) : NULL;
}
