/* Against false sharing: a local sum in place of a thread's slot, or slots a cache line apart. */
#include "source/facts/calls.h"
#include "source/facts/openmp.h"
#include "source/patch/loops/accumulate.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/exclusive.h"
#include "source/patch/loops/extent.h"
#include "source/patch/loops/lines.h"
#include "source/patch/loops/overlap.h"
#include "source/patch/uses.h"

enum {
    LINE_BYTES = 64,
    MOST_PADDED_KIB = 512, /* the array may be on a stack */
};

typedef struct {
    const OvRequest *request;
    const OvSymbol *array;
    OvPatch *patch;
    long factor;
    bool has_size;
} Padding;

/* Whether the loop uses the array only in updates of places that stand still. */
static bool gather_slots(const OvRequest *request, const OvLoopFacts *loop, GPtrArray *targets)
{
    const GPtrArray *uses = request->symbol->uses;
    g_ptr_array_set_size(targets, 0);
    for (guint i = 0; i < uses->len; i++) {
        const OvNode *element = ov_element_reached(uses->pdata[i]);
        if (!ov_node_within(element, loop->node)) {
            continue;
        }
        OvUpdate update;
        const OvAccess *access = ov_access_at(request->facts, element);
        if (!access || access->is_guarded ||
            ov_access_stride(access, loop).kind != OV_STRIDE_CONSTANT ||
            ov_access_stride(access, access->loop).kind != OV_STRIDE_CONSTANT) {
            return false;
        }
        const OvNode *holder =
            ov_node_is_target(element) ? NULL : ov_node_enclosing(element, OV_NODE_ASSIGN);
        if (holder ? !ov_nodes_equal(holder->children[0], element)
                   : !ov_update_statement(element, &update)) {
            return false;
        }
        if (!holder) {
            g_ptr_array_add(targets, (gpointer)element);
        }
    }
    return targets->len > 0;
}

/* The sum is added after the loop, and so after its barrier, where others may already look. */
static bool may_add_afterwards(const OvLoopFacts *loop)
{
    const OvNode *node = loop->node;
    if (!node->construct) {
        return !ov_loop_directive(loop, "for") && !ov_construct_around(node, "simd");
    }
    const OvDirective *directive = node->construct->directive;
    const OvConstruct *region = ov_construct_around(node, "parallel");
    bool ends_region =
        region && region->statement == node->parent && node->index + 1 == node->parent->count;
    return g_str_equal(directive->name, "for") && !directive->in_macro &&
           (ends_region || ov_directive_clause(directive, "nowait"));
}

static bool keeps_to_itself(const OvRequest *request, const OvLoopFacts *loop)
{
    const GPtrArray *constructs = loop->function->constructs;
    for (guint i = 0; i < constructs->len; i++) {
        if (ov_span_holds(loop->node->span,
                          ((OvConstruct *)constructs->pdata[i])->directive->span)) {
            return false;
        }
    }
    OvEffects effects = ov_effects_of_calls(request->facts, loop->node);
    return !loop->early_exit && !(effects & (OV_EFFECT_UNKNOWN | OV_EFFECT_IO));
}

static void offer_local_sum(const OvRequest *original, GPtrArray *patches)
{
    /* Its reasons are dropped: padding is the general remedy, and says why it cannot be had. */
    OvRequest request = *original;
    request.refusal = NULL;
    const OvLoopFacts *loop = request.node ? ov_loop_at(request.facts, request.node) : request.loop;
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    if (!loop || !gather_slots(&request, loop, targets) || !may_add_afterwards(loop) ||
        !keeps_to_itself(&request, loop) || !ov_check_visible(&request, loop->node) ||
        !ov_check_no_other_pragma(&request, loop->node)) {
        return;
    }
    g_autoptr(
        OvPatch) patch = ov_patch_new("local(%s)@%ld", request.symbol->name, ov_node_line(loop->node));
    const OvNode *first = targets->pdata[0];
    g_auto(GStrv) names = NULL;
    if (ov_check_exclusive(&request, patch, request.symbol, first->type, loop->node) &&
        ov_make_room(&request, patch, loop->node) &&
        ov_accumulate_locally(&request, patch, loop->node, targets, &names)) {
        ov_close_room(patch, loop->node);
        g_ptr_array_add(patch->claims, (gpointer)request.symbol);
        g_ptr_array_add(patches, g_steal_pointer(&patch));
    }
}

static bool scale(Padding *padding, const OvNode *value)
{
    if (value->parent->in_macro) {
        return ov_refuse(padding->request->refusal, value->span, "a macro uses `%s` here",
                         padding->array->name);
    }
    if (value->kind == OV_NODE_INTEGER && !value->in_macro && value->integer == 0) {
        return true;
    }
    /* A macro's text may be a bare sum, so its kind counts, whatever it looks like here. */
    bool binds_loosely = value->kind == OV_NODE_ASSIGN || value->kind == OV_NODE_CONDITIONAL ||
                         (value->kind == OV_NODE_BINARY && value->op != OV_OP_MULTIPLY);
    if (binds_loosely) {
        ov_patch_insert(padding->patch, value->span.file, value->span.begin, "(");
    }
    ov_patch_insert(padding->patch, value->span.file, value->span.end, "%s * %ld",
                    binds_loosely ? ")" : "", padding->factor);
    return true;
}

static bool scale_size(Padding *padding, const OvNode *size, const OvNode *where)
{
    const OvRequest *request = padding->request;
    const char *name = padding->array->name;
    long count = 0;
    if (!size) {
        return ov_refuse(request->refusal, where->span,
                         "the number of elements of `%s` is not written out here", name);
    }
    if (ov_fixed_value(request->facts, size, &count) &&
        (double)count * padding->factor * padding->array->type->element->size >
            MOST_PADDED_KIB * 1024.0) {
        return ov_refuse(request->refusal, size->span,
                         "`%s` has %ld elements, too many to give each a cache line", name, count);
    }
    padding->has_size = true;
    return scale(padding, size);
}

static bool check_all_zero(const Padding *padding, const OvNode *value)
{
    OV_EACH_NODE (node, value) {
        if (node->kind != OV_NODE_LIST && !ov_is_zero(node) &&
            !(node->kind == OV_NODE_REAL && node->real == 0)) {
            return ov_refuse(padding->request->refusal, node->span,
                             "the initial values of `%s` would move", padding->array->name);
        }
    }
    return true;
}

static bool pad_value(Padding *padding, const OvNode *value)
{
    if (!value || ov_is_zero(value)) {
        return true;
    }
    const OvNode *allocation = ov_allocation_of(value);
    if (!allocation) {
        return ov_refuse(padding->request->refusal, value->span,
                         "`%s` points to memory that was allocated elsewhere",
                         padding->array->name);
    }
    const OvNode *last = allocation->count ? allocation->children[allocation->count - 1] : NULL;
    return (!last || last->kind != OV_NODE_LIST || check_all_zero(padding, last)) &&
           scale_size(padding, ov_allocated_count(allocation, padding->array->type->element),
                      value);
}

static bool pad_definition(Padding *padding)
{
    const OvSymbol *array = padding->array;
    const OvNode *definition = array->definition;
    if (array->type->kind == OV_TYPE_POINTER) {
        return pad_value(padding, definition->children[0]);
    }
    if (array->type->kind == OV_TYPE_CONTAINER) {
        return scale_size(padding, ov_constructed_count(array), definition);
    }

    /* The outermost size is the one in the first brackets. */
    OvSpan bracket = ov_token_after_name(definition);
    const OvNode *size = NULL;
    for (guint i = 1; i < definition->count && ov_token_is(bracket, "["); i++) {
        const OvNode *part = definition->children[i];
        size = part->span.begin == ov_token_after(bracket).begin ? part : size;
    }
    return check_all_zero(padding, definition->children[0]) &&
           scale_size(padding, size, definition);
}

/* memset(a, 0, sizeof a) grows with the array. */
static bool is_in_whole_memset(const OvNode *use)
{
    const OvNode *call = use->parent->is_sizeof ? use->parent->parent : use->parent;
    return use->type->kind == OV_TYPE_ARRAY && ov_is_library_call(call, "memset") &&
           call->count == 3 && call->children[0]->symbol == use->symbol &&
           call->children[2]->is_sizeof && call->children[2]->count == 1 &&
           call->children[2]->children[0]->symbol == use->symbol;
}

/* Padding of zeros does not change the sum of all elements. */
static bool is_only_summed(const OvNode *use)
{
    const OvNode *user = use->parent;
    const OvNode *value = use->symbol->definition->children[0];
    if (!ov_constructed_count(use->symbol) || !ov_type_is_number(use->type->element) ||
        (value->count > 1 && !ov_is_zero(value->children[1]) &&
         !(value->children[1]->kind == OV_NODE_REAL && value->children[1]->real == 0))) {
        return false;
    }
    if (user->kind == OV_NODE_RANGE_FOR) {
        const OvNode *body = ov_without_braces(user->children[OV_LOOP_BODY]);
        return body->kind == OV_NODE_ASSIGN && body->op == OV_OP_ADD &&
               body->children[0]->kind == OV_NODE_NAME &&
               ov_type_is_number(body->children[0]->type) &&
               body->children[1]->symbol == user->children[OV_LOOP_START]->symbol;
    }
    const OvNode *sum = user->parent;
    return ov_is_library_call(sum, "accumulate") && sum->count == 3 &&
           ov_is_library_call(sum->children[0], "begin") &&
           ov_is_library_call(sum->children[1], "end") && user->index < 2 &&
           ov_type_is_number(sum->type);
}

static bool pad_use(Padding *padding, const OvNode *use)
{
    const OvNode *user = use->parent;
    const OvNode *element = ov_element_reached(use);
    bool is_element = user->kind == OV_NODE_SUBSCRIPT && use->index == 0;
    bool decays = element->type->kind == OV_TYPE_ARRAY && !element->parent->is_sizeof;
    if (is_element && element->parent->op != OV_OP_ADDRESS && !decays) {
        return scale(padding, user->children[1]);
    }
    if (user->kind == OV_NODE_ASSIGN && !user->op && use->index == 0 &&
        use->type->kind == OV_TYPE_POINTER &&
        (ov_value_is_dropped(user) || ov_value_is_tested(user))) {
        return pad_value(padding, user->children[1]);
    }

    bool is_element_size = user->op == OV_OP_DEREFERENCE && user->parent->is_sizeof;
    return ov_value_is_tested(use) || is_element_size || user->kind == OV_NODE_DELETE ||
           ov_is_library_call(user, "free") || is_in_whole_memset(use) || is_only_summed(use) ||
           ov_refuse(padding->request->refusal, use->span,
                     "this use of `%s` counts on its elements lying side by side",
                     padding->array->name);
}

static bool check_all_uses_seen(const OvRequest *request)
{
    const OvSymbol *array = request->symbol;
    const OvSyntax *syntax = request->facts->syntax;
    const OvNode *definition = array->definition;
    OvSpan where = definition ? definition->span : request->loop->node->span;
    if (!definition || array->owner || array->kind == OV_SYMBOL_PARAMETER ||
        array->declarations->len > 1 || !array->type->element || array->type->element->size <= 0 ||
        array->type->kind == OV_TYPE_REFERENCE || ov_is_used_unseen(syntax, array)) {
        return ov_refuse(request->refusal, where,
                         "`%s` is a parameter, a member or shared with other files, so its layout "
                         "is not settled in one place",
                         array->name);
    }
    const OvSourceFunction *function = ov_function_at(request->facts, definition);
    OvSpan scope = function ? function->node->span : ov_file_span(where.file);
    OvSpan block = ov_inactive_block(scope, array->name);
    for (guint i = 0; !function && !block.file && i < syntax->files->len; i++) {
        block = ov_inactive_block(ov_file_span(syntax->files->pdata[i]), array->name);
    }
    if (block.file) {
        return ov_refuse(request->refusal, block, "an inactive #if block also uses `%s`",
                         array->name);
    }
    for (guint i = 0; i < syntax->directives->len; i++) {
        const OvDirective *directive = syntax->directives->pdata[i];
        for (guint k = 0; ov_span_holds(scope, directive->span) && k < directive->clauses->len;
             k++) {
            const OvClause *clause = &g_array_index(directive->clauses, OvClause, k);
            g_autofree char *section = g_strconcat(array->name, "[", NULL);
            if (clause->argument && g_strrstr(clause->argument, section)) {
                return ov_refuse(request->refusal, clause->span,
                                 "the %s clause names elements of `%s`", clause->name, array->name);
            }
        }
    }
    return true;
}

/* An index that moves with the innermost loop is no thread's slot, and padding would only bloat. */
static bool check_is_slot(const OvRequest *request)
{
    const GPtrArray *accesses = ov_nest_accesses(request->loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        const OvNode *use =
            access->is_written ? ov_use_within(request->symbol, access->node) : NULL;
        const OvNode *index =
            use && use->parent->kind == OV_NODE_SUBSCRIPT ? use->parent->children[1] : NULL;
        if (index &&
            (ov_loop_invariant(access->loop, index) ||
             (ov_effects_of_calls(request->facts, access->loop->node) & OV_EFFECT_THREAD_NUMBER))) {
            return true;
        }
    }
    return ov_refuse(request->refusal, request->loop->node->span,
                     "the loop moves through `%s`, so its elements are no slots of single threads",
                     request->symbol->name);
}

static bool offer_padding(const OvRequest *request, GPtrArray *patches)
{
    const OvSymbol *array = request->symbol;
    if (!check_all_uses_seen(request) || !check_is_slot(request)) {
        return false;
    }
    /* A number never straddles a line. A struct or a row may, so it needs a whole line after it. */
    const OvType *element = array->type->element;
    if (element->record && element->record->has_special_members) {
        return ov_refuse(request->refusal, array->definition->span,
                         "each padding element of `%s` would be constructed too", array->name);
    }
    long factor = (LINE_BYTES + element->size - 1) / element->size + !ov_type_is_number(element);
    g_autoptr(OvPatch) patch = ov_patch_new("pad(%s)", array->name);
    Padding padding = {request, array, patch, factor};
    if (!pad_definition(&padding)) {
        return false;
    }
    for (guint i = 0; i < array->uses->len; i++) {
        if (!pad_use(&padding, array->uses->pdata[i])) {
            return false;
        }
    }
    if (!padding.has_size) {
        return ov_refuse(request->refusal, array->definition->span, "`%s` is never allocated",
                         array->name);
    }
    const OvFile *file = array->definition->span.file;
    const OvNode *statement =
        array->definition->parent ? array->definition->parent : array->definition;
    guint top = ov_file_line_start(file, statement->span.begin);
    g_autofree char *indent = ov_indent_at(file, top);
    if (ov_check_own_lines(&(OvRequest){0}, statement, NULL)) {
        ov_patch_insert(
            patch, file, top,
            "%s/* Slots of %s lie %ld elements apart, so that no two share a cache line. */\n",
            indent, array->name, factor);
    }
    g_ptr_array_add(patch->claims, (gpointer)array);
    if (element->record) {
        g_ptr_array_add(patch->claims, element->record);
    }
    g_ptr_array_add(patches, g_steal_pointer(&patch));
    return true;
}

bool ov_padding_patches(const OvRequest *request, GPtrArray *patches)
{
    if (!request->symbol || !request->symbol->uses) {
        return ov_refuse(request->refusal, request->loop->node->span,
                         "the array cannot be traced to a variable");
    }
    offer_local_sum(request, patches);
    return offer_padding(request, patches) || patches->len > 0;
}
