/* Lines up the ways by which two accesses reach memory: rows, members and pointers on the way. */
#include "source/facts/core/equations.h"
#include "source/facts/core/keys.h"
#include "source/facts/core/usage.h"

enum {
    MOST_LEVELS = 8
};

static const OvConflict POSSIBLE = {OV_DEPENDENCE_POSSIBLE};

static bool contains_type(const OvType *outer, const OvType *inner)
{
    if (ov_type_holds_elements(outer)) {
        return contains_type(outer->element, inner);
    }
    const OvStruct *record = ov_kind_of(outer) == OV_TYPE_STRUCT ? outer->record : NULL;
    if (ov_kind_of(outer) == OV_TYPE_UNKNOWN || ov_kind_of(outer) == OV_TYPE_CONTAINER ||
        (outer->kind == OV_TYPE_INTEGER && outer->size == 1 && outer->spelling &&
         g_str_has_suffix(outer->spelling, "char"))) {
        return true;
    }
    if (!record) {
        return ov_type_key(outer) == ov_type_key(inner);
    }
    bool contains = record->has_bases || !record->definition || (inner && record == inner->record);
    for (guint i = 0; !contains && i < record->fields->len; i++) {
        contains = contains_type(((const OvSymbol *)record->fields->pdata[i])->type, inner);
    }
    return contains;
}

bool ov_types_may_overlap(const OvType *a, const OvType *b)
{
    return contains_type(a, b) || contains_type(b, a);
}

const OvAtom *ov_outermost_base(const OvSum *address)
{
    const OvAtom *base = address->base;
    while (base->kind == OV_ATOM_INNER) {
        base = base->left->base;
    }
    return base;
}

/* The variable or allocation that the memory belongs to, through the containers that own it. */
static const OvAtom *owner_of(const OvAtom *base)
{
    while (base->kind == OV_ATOM_INNER || base->is_owned) {
        base = base->left->base;
    }
    return base;
}

bool ov_access_is_private(const OvAccess *access, const OvLoopFacts *loop)
{
    const OvAtom *owner = owner_of(access->place->address->base);
    return owner->kind == OV_ATOM_OBJECT && ov_loop_declares(loop, owner->symbol);
}

/* Whether the memory came into being after the function was entered with `other`. */
static bool is_newer_than(const OvAtom *base, const OvAtom *other)
{
    bool is_new =
        base->is_fresh || (base->kind == OV_ATOM_OBJECT && base->symbol->kind != OV_SYMBOL_GLOBAL);
    while (other->kind == OV_ATOM_LOAD && !other->anchor) {
        other = ov_outermost_base(other->left);
    }
    return is_new && other->kind == OV_ATOM_VALUE && !other->anchor &&
           (!other->symbol || other->symbol->kind != OV_SYMBOL_LOCAL);
}

static bool is_identified(const OvAtom *base)
{
    return base->kind == OV_ATOM_OBJECT || base->is_fresh;
}

/* Of two bases that are not one: whether they lead to distinct memory whatever the input. */
static bool are_distinct(const OvAtom *a, const OvAtom *b)
{
    if (a->is_owned && b->is_owned) {
        const OvAtom *first = ov_outermost_base(a->left);
        const OvAtom *second = ov_outermost_base(b->left);
        return (a->symbol && b->symbol && a->symbol != b->symbol) ||
               (first != second && are_distinct(first, second));
    }
    if (a->is_owned || b->is_owned) {
        return is_identified(a) || is_identified(b);
    }
    return (is_identified(a) && is_identified(b)) || is_newer_than(a, b) || is_newer_than(b, a);
}

/* A pointer that the function chose in some unknown way may come from any other. */
static bool may_be_derived(const OvAtom *base)
{
    return (base->kind == OV_ATOM_VALUE && base->anchor && !base->is_fresh) ||
           base->kind == OV_ATOM_OPERATION;
}

static const OvSymbol *field_of(const OvAccess *access)
{
    const OvNode *lvalue = access->place->lvalue;
    const OvSymbol *field = lvalue->kind == OV_NODE_MEMBER ? lvalue->symbol : NULL;
    return field && field->owner && !field->owner->is_union && ov_type_is_scalar(field->type)
               ? field
               : NULL;
}

static bool is_sealed(const OvSourceFacts *facts, const OvAtom *base)
{
    return base->kind == OV_ATOM_OBJECT && ov_variable_is_sealed(facts, base->symbol);
}

/* For accesses that reach memory by different pointers. */
static OvConflict apart(const OvAccess *a, const OvAccess *b, const OvLoopFacts *loop)
{
    const OvAtom *first = ov_outermost_base(a->place->address);
    const OvAtom *second = ov_outermost_base(b->place->address);
    const OvSymbol *field = field_of(a);
    if (!ov_types_may_overlap(a->type, b->type) || are_distinct(first, second) ||
        (field && field_of(b) && field != field_of(b) && field->owner == field_of(b)->owner)) {
        return (OvConflict){OV_DEPENDENCE_NONE};
    }
    if ((may_be_derived(first) && ov_atom_varies(first, loop)) ||
        (may_be_derived(second) && ov_atom_varies(second, loop))) {
        return POSSIBLE;
    }
    if ((is_sealed(loop->facts, first) && !may_be_derived(second)) ||
        (is_sealed(loop->facts, second) && !may_be_derived(first))) {
        return (OvConflict){OV_DEPENDENCE_NONE};
    }
    bool is_promised = (a->place->is_restricted || b->place->is_restricted) &&
                       !may_be_derived(first) && !may_be_derived(second);
    return (OvConflict){OV_DEPENDENCE_NONE, .may_overlap = !is_promised};
}

static guint inner_depth(const OvSum *address)
{
    guint depth = 0;
    for (; address->base->kind == OV_ATOM_INNER; address = address->base->left) {
        depth++;
    }
    return depth;
}

typedef struct {
    OvLevel levels[MOST_LEVELS];
    guint count;
    bool is_loose;     /* a level was left out or widened */
    bool has_pointers; /* that are taken to differ wherever they are loaded from different places */
} Path;

typedef enum {
    PATH_SHARED,
    PATH_APART,
    PATH_UNCLEAR,
} PathKind;

/* Goes from the accesses out to what holds them, adding a level for each step. */
static PathKind line_up(Path *path, const OvSum *addresses[2], const OvSum *bytes[2],
                        const OvLoopFacts *loop)
{
    const OvSourceFacts *facts = loop->facts;
    for (;;) {
        guint depths[] = {inner_depth(addresses[0]), inner_depth(addresses[1])};
        const OvAtom *a = addresses[0]->base;
        const OvAtom *b = addresses[1]->base;
        bool are_alike = depths[0] == depths[1] &&
                         (!depths[0] || (a->bytes == b->bytes && a->identity == b->identity));
        if (!are_alike || path->count == MOST_LEVELS) {
            if (!depths[0] && !depths[1]) {
                return PATH_UNCLEAR;
            }
            /* All of the row stands for the place in it. */
            guint deeper = depths[1] > depths[0];
            bytes[deeper] = addresses[deeper]->base->bytes;
            addresses[deeper] = addresses[deeper]->base->left;
            path->is_loose = true;
            continue;
        }
        path->levels[path->count++] = (OvLevel){
            {ov_sum_rebase(facts, addresses[0], NULL), ov_sum_rebase(facts, addresses[1], NULL)},
            {bytes[0], bytes[1]}};
        if (!depths[0]) {
            if (ov_array_of(facts, a) != ov_array_of(facts, b)) {
                return PATH_APART;
            }
            if (a->kind != OV_ATOM_LOAD) {
                return a == b && !ov_atom_varies(a, loop) ? PATH_SHARED : PATH_UNCLEAR;
            }
            if (a->anchor != b->anchor || ov_loop_repeats(loop, a->anchor)) {
                return PATH_UNCLEAR;
            }
            if (a == b && !ov_atom_varies(a, loop)) {
                return PATH_SHARED;
            }
            path->has_pointers |= !a->is_owned;
        }
        /* Two rows of one shape are the same row, or have nothing in common. */
        bytes[0] = bytes[1] = ov_sum_constant(facts, 1);
        addresses[0] = a->left;
        addresses[1] = b->left;
    }
}

/* In all iterations that the bounds of its loops allow. */
static bool always_runs(const OvAccess *access, const OvLoopFacts *loop)
{
    bool always = !access->is_conditional;
    for (const OvLoopFacts *around = access->loop; around != loop; around = around->parent) {
        always &= !ov_spot_is_conditional(ov_spot(loop->facts, around->node)) &&
                  ov_loop_bounds(around)->counter && !around->early_exit;
    }
    return always;
}

OvConflict ov_conflict(const OvAccess *a, const OvAccess *b, const OvLoopFacts *loop,
                       const OvLoopFacts *inner)
{
    const OvSum *addresses[] = {a->place->address, b->place->address};
    const OvSum *bytes[] = {a->place->bytes, b->place->bytes};
    Path path = {0};
    PathKind kind = line_up(&path, addresses, bytes, loop);
    if (kind != PATH_SHARED) {
        return kind == PATH_APART ? apart(a, b, loop) : POSSIBLE;
    }
    OvConflict conflict =
        ov_levels_meet((const OvAccess *[]){a, b}, path.levels, path.count, loop, inner);
    bool is_certain = !path.is_loose && always_runs(a, loop) && always_runs(b, loop);
    conflict.kind = is_certain ? conflict.kind : MIN(conflict.kind, OV_DEPENDENCE_POSSIBLE);
    conflict.may_overlap = path.has_pointers && !conflict.kind;
    return conflict;
}
