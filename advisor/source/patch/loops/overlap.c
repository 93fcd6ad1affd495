#include "source/patch/loops/overlap.h"

#include "source/facts/calls.h"
#include "source/patch/loops/checks.h"

enum {
    MOST_STEPS = 2000,
    DEEPEST_CHAIN = 12,
};

typedef struct {
    const OvSourceFacts *facts;
    int steps;
} Search;

static const OvMemoryRelation UNKNOWN = {OV_MEMORY_UNKNOWN, NULL};

const OvNode *ov_allocation_of(const OvNode *value)
{
    value = ov_under_casts(value);
    return ov_is_library_call(value, "malloc calloc aligned_alloc memalign") ||
                   (value->kind == OV_NODE_NEW && !ov_new_is_placed(value))
               ? value
               : NULL;
}

static bool is_pointer(const OvType *type)
{
    return type && type->kind == OV_TYPE_POINTER;
}

/* The variable or field whose memory a pointer's value, or an object, lies in; NULL if unknown. */
static const OvNode *root_node(const OvNode *value)
{
    if (!value) {
        return NULL;
    }
    const OvNode *first = value->count > 0 ? value->children[0] : NULL;
    bool is_addressed = value->parent && value->parent->op == OV_OP_ADDRESS;
    switch (value->kind) {
    case OV_NODE_NAME:
    case OV_NODE_MEMBER:
        return is_addressed && is_pointer(value->type) ? NULL : value;
    case OV_NODE_CAST:
        return root_node(first);
    case OV_NODE_SUBSCRIPT:
        return is_pointer(value->type) && !is_addressed ? NULL : root_node(first);
    case OV_NODE_UNARY:
        return value->op == OV_OP_DEREFERENCE && is_pointer(value->type) ? NULL : root_node(first);
    case OV_NODE_BINARY:
        return !first || (value->op != OV_OP_ADD && value->op != OV_OP_SUBTRACT)
                   ? NULL
                   : root_node(ov_type_is_number(first->type) ? value->children[1] : first);
    case OV_NODE_CALL:
        return value->has_target && ov_is_library_call(value, "data begin get") ? root_node(first)
                                                                                : NULL;
    default:
        return NULL;
    }
}

static const OvSymbol *root_of(const OvNode *value)
{
    const OvNode *root = root_node(value);
    return root ? root->symbol : NULL;
}

static bool borrows_memory(const OvSymbol *symbol)
{
    const OvType *type = symbol->type;
    return is_pointer(type) || type->kind == OV_TYPE_REFERENCE || type->kind == OV_TYPE_UNKNOWN ||
           g_strcmp0(type->library_name, "span") == 0;
}

/* One step of `t = a; a = b; b = t;`, after which the two still differ. */
static bool is_rotation(const OvNode *assignment, const OvSymbol *source)
{
    const OvNode *block = assignment->parent;
    const OvNode *next = block->kind == OV_NODE_BLOCK && assignment->index + 1 < block->count
                             ? block->children[assignment->index + 1]
                             : NULL;
    const OvNode *saved = source && source->definition && source->kind == OV_SYMBOL_LOCAL
                              ? source->definition->children[0]
                              : NULL;
    const OvNode *before = block->kind == OV_NODE_BLOCK && assignment->index > 0
                               ? block->children[assignment->index - 1]
                               : NULL;
    bool goes_on = next && next->kind == OV_NODE_ASSIGN && next->children[0]->symbol == source;
    bool closes = before && before->kind == OV_NODE_ASSIGN && !before->op &&
                  before->children[1]->symbol == assignment->children[0]->symbol &&
                  (!saved || saved->symbol);
    return source && (goes_on || closes);
}

/* Appends the expressions that a pointer may get its value from; false if there may be others. */
static bool gather_sources(const OvSourceFacts *facts, const OvSymbol *pointer, GPtrArray *sources)
{
    const OvNode *definition = pointer->definition;
    bool is_whole =
        definition && pointer->kind != OV_SYMBOL_FIELD &&
        (pointer->type->kind == OV_TYPE_REFERENCE || !ov_variable_escapes(facts, pointer));
    if (ov_is_used_unseen(facts->syntax, pointer)) {
        is_whole = false;
    }
    if (definition && pointer->kind != OV_SYMBOL_PARAMETER) {
        if (definition->children[0]) {
            g_ptr_array_add(sources, definition->children[0]);
        }
        is_whole &= !definition->parent || definition->parent->kind != OV_NODE_RANGE_FOR;
    }
    for (guint i = 0; is_pointer(pointer->type) && pointer->uses && i < pointer->uses->len; i++) {
        const OvNode *use = pointer->uses->pdata[i];
        if (ov_node_is_target(use) && use->parent->kind == OV_NODE_ASSIGN && !use->parent->op) {
            OvNode *value = use->parent->children[1];
            if (is_rotation(use->parent, value->symbol)) {
                is_whole = false;
            } else if (root_of(value) != pointer) {
                g_ptr_array_add(sources, value);
            }
        } else if (ov_use_may_write(use) && !ov_node_is_target(use)) {
            const OvNode *call = ov_node_enclosing(use, OV_NODE_CALL);
            if (ov_is_library_call(call, "posix_memalign")) {
                g_ptr_array_add(sources, (gpointer)call);
            } else {
                is_whole = false;
            }
        }
    }
    return is_whole;
}

static OvMemoryRelation relate(Search *search, const OvSymbol *a, const OvSymbol *b, int depth);

static void worsen(OvMemoryRelation *relation, OvMemoryRelation other, const OvNode *cause)
{
    if (other.kind > relation->kind) {
        *relation = (OvMemoryRelation){other.kind, other.cause ? other.cause : cause};
    }
}

static OvMemoryRelation relate_at_calls(Search *search, const OvSymbol *a, const OvSymbol *b,
                                        int depth)
{
    const OvSourceFacts *facts = search->facts;
    const OvNode *owner = a->definition ? a->definition->parent : NULL;
    const OvSourceFunction *function = owner ? ov_function_at(facts, owner) : NULL;
    if (!function || function->node != owner) {
        return UNKNOWN;
    }
    const GPtrArray *callers = ov_function_callers(facts, function);
    bool is_open = callers->len == 0 || ov_function_address_taken(facts, function) ||
                   ov_is_used_unseen(facts->syntax, owner->symbol);
    OvMemoryRelation relation = {is_open ? OV_MEMORY_UNKNOWN : OV_MEMORY_APART, NULL};
    bool is_sibling =
        b->kind == OV_SYMBOL_PARAMETER && b->definition && b->definition->parent == owner;
    for (guint i = 0; i < callers->len; i++) {
        const OvNode *call = ((const OvCall *)callers->pdata[i])->node;
        const OvNode *left = ov_call_argument(call, a);
        const OvNode *right = is_sibling ? ov_call_argument(call, b) : NULL;
        bool is_same_value =
            left && ov_nodes_equal(left, right) && !ov_is_zero(left) && !ov_allocation_of(left);
        if (is_same_value ||
            (root_node(left) && ov_nodes_equal(root_node(left), root_node(right)))) {
            return (OvMemoryRelation){OV_MEMORY_SHARED, call};
        }
        worsen(&relation, relate(search, root_of(left), is_sibling ? root_of(right) : b, depth + 1),
               call);
    }
    return relation;
}

/* Replaces `a` by where it comes from. An allocation is memory that only its takers reach. */
static OvMemoryRelation relate_sources(Search *search, const OvSymbol *a, const OvSymbol *b,
                                       int depth, bool *is_own)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    bool is_whole = gather_sources(search->facts, a, sources);
    OvMemoryRelation relation = {is_whole ? OV_MEMORY_APART : OV_MEMORY_UNKNOWN, NULL};
    *is_own = false;
    for (guint i = 0; i < sources->len; i++) {
        const OvNode *source = sources->pdata[i];
        if (ov_allocation_of(source) || ov_is_library_call(source, "posix_memalign")) {
            *is_own = true;
        } else if (!ov_is_zero(source)) {
            worsen(&relation, relate(search, root_of(source), b, depth + 1), source);
        }
    }
    if (a->kind == OV_SYMBOL_PARAMETER) {
        worsen(&relation, relate_at_calls(search, a, b, depth), NULL);
    }
    return relation;
}

/* Whether `b` comes from `a`'s own memory. */
static OvMemoryRelation relate_to_owner(Search *search, const OvSymbol *owner, const OvSymbol *b,
                                        int depth)
{
    /* A stand-in that borrows nothing ends the search on this side. */
    OvSymbol fixed = *owner;
    fixed.kind = OV_SYMBOL_OTHER;
    bool is_own = false;
    return relate_sources(search, b, &fixed, depth, &is_own);
}

static bool is_same(const OvSymbol *a, const OvSymbol *b)
{
    return a == b || (a->uses && a->uses == b->uses);
}

static bool is_followed(const OvSymbol *symbol)
{
    return symbol->kind != OV_SYMBOL_OTHER && borrows_memory(symbol);
}

/* A field is one symbol for many objects, and a struct holds the memory of its fields. */
static bool is_part_or_whole(const OvSymbol *a, const OvSymbol *b)
{
    return a->owner && (ov_type_base(b->type)->record || a->owner->is_union);
}

static OvMemoryRelation relate(Search *search, const OvSymbol *a, const OvSymbol *b, int depth)
{
    if (!a || !b || depth > DEEPEST_CHAIN || ++search->steps > MOST_STEPS) {
        return UNKNOWN;
    }
    if (is_same(a, b)) {
        return (OvMemoryRelation){a->owner ? OV_MEMORY_UNKNOWN : OV_MEMORY_SHARED, NULL};
    }
    /* Locals first: they may lead to parameters, which are best compared call by call. */
    if (is_followed(b) &&
        (!is_followed(a) || (a->kind == OV_SYMBOL_PARAMETER && b->kind == OV_SYMBOL_LOCAL))) {
        return relate(search, b, a, depth);
    }
    if (!is_followed(a)) {
        return is_part_or_whole(a, b) || is_part_or_whole(b, a)
                   ? UNKNOWN
                   : (OvMemoryRelation){OV_MEMORY_APART, NULL};
    }
    bool is_own = false;
    OvMemoryRelation relation = relate_sources(search, a, b, depth, &is_own);
    if ((is_own || relation.kind == OV_MEMORY_UNKNOWN) && is_followed(b)) {
        worsen(&relation, relate_to_owner(search, a, b, depth), NULL);
    }
    return relation;
}

/* Rows behind an array of pointers may be anywhere. */
static bool holds_pointers(const OvSymbol *symbol)
{
    const OvType *type = ov_type_referred(symbol->type)->element;
    while (type && !is_pointer(type)) {
        type = type->element;
    }
    return type != NULL;
}

OvMemoryRelation ov_storage_relation(const OvSourceFacts *facts, const OvSymbol *a,
                                     const OvSymbol *b)
{
    OvMemoryRelation relation = relate(&(Search){facts, 0}, a, b, 0);
    return relation.kind == OV_MEMORY_APART && (holds_pointers(a) || holds_pointers(b)) ? UNKNOWN
                                                                                        : relation;
}

static bool refuse_shared(const OvRequest *request, OvMemoryRelation relation, const OvSymbol *a,
                          const OvSymbol *b)
{
    return ov_refuse(request->refusal,
                     (relation.cause ? relation.cause : request->loop->node)->span,
                     "here `%s` and `%s` come to lie in the same array", a->name, b->name);
}

bool ov_assume_apart(const OvRequest *request, OvPatch *patch, const OvSymbol *a, const OvSymbol *b)
{
    if (!a || !b) {
        return ov_refuse(request->refusal, request->loop->node->span,
                         "the loop uses memory that cannot be traced to a variable");
    }
    OvMemoryRelation relation = a == b ? UNKNOWN : ov_storage_relation(request->facts, a, b);
    if (relation.kind == OV_MEMORY_SHARED) {
        return refuse_shared(request, relation, a, b);
    }
    if (a == b) {
        ov_patch_assume(patch, "The different arrays that go by the name `%s` do not overlap",
                        a->name);
    } else if (relation.kind == OV_MEMORY_UNKNOWN) {
        bool is_sorted = g_strcmp0(a->name, b->name) <= 0;
        ov_patch_assume(patch, "`%s` and `%s` do not overlap", (is_sorted ? a : b)->name,
                        (is_sorted ? b : a)->name);
    }
    return true;
}

/* The storage of q->x is the field, which does not tell that q points into the other array. */
static bool check_object_apart(const OvRequest *request, const OvAccess *member,
                               const OvAccess *other)
{
    const OvNode *object = member->node;
    while (object->kind == OV_NODE_MEMBER && (object == member->node || object->type->record)) {
        object = object->children[0];
    }
    const OvSymbol *pointer =
        !member->is_element && object->kind == OV_NODE_NAME ? object->symbol : NULL;
    OvMemoryRelation relation = ov_storage_relation(request->facts, pointer, other->storage);
    return relation.kind != OV_MEMORY_SHARED ||
           refuse_shared(request, relation, other->storage, pointer);
}

bool ov_assume_no_overlaps(const OvRequest *request, OvPatch *patch, const OvLoopFacts *loop)
{
    const OvDependences *dependences = ov_loop_dependences(loop);
    for (guint i = 0; i < dependences->overlaps->len; i++) {
        const OvOverlap *overlap = dependences->overlaps->pdata[i];
        const OvSymbol *other = overlap->other ? overlap->other->storage : overlap->variable;
        if (overlap->other && (!check_object_apart(request, overlap->write, overlap->other) ||
                               !check_object_apart(request, overlap->other, overlap->write))) {
            return false;
        }
        if (!overlap->other && overlap->write->storage && is_pointer(other->type)) {
            ov_patch_assume(patch, "`%s` does not point to the pointer `%s` itself",
                            overlap->write->storage->name, other->name);
        } else if (!ov_assume_apart(request, patch, overlap->write->storage, other)) {
            return false;
        }
    }
    if (dependences->assumes_rows) {
        ov_patch_assume_rows(patch);
    }
    return true;
}
