#include "source/facts/accesses.h"

#include "source/facts/core/library.h"
#include "source/facts/core/motion.h"
#include "source/facts/core/usage.h"
#include "source/facts/core/value.h"

typedef enum {
    MODE_ADDRESS = 0,
    MODE_READ = 1,
    MODE_WRITE = 2,
} Mode;

typedef struct {
    const OvLoopFacts *loop;
    GPtrArray *accesses;
    guint arms; /* of conditionals within accessors that the walk is in */
} Walk;

static const OvSymbol *storage_of(const OvAtom *base)
{
    while (!base->symbol && base->left && base->left->base) {
        base = base->left->base;
    }
    return base->symbol;
}

static bool is_struct(const OvType *type)
{
    return ov_kind_of(type) == OV_TYPE_STRUCT && type->record;
}

/* Notes that the access lies in the object of this type and address. The nearest element of an
 * array counts, unless that is a mere number within an element that is a struct. */
static void note_element(OvAccess *access, OvPlace *place, const OvType *type, const OvSum *address,
                         const OvSymbol *field)
{
    if (!access->is_element || (!is_struct(access->element) && field && is_struct(type))) {
        access->is_element = true;
        access->element = type;
        access->field = field;
        access->storage = storage_of(address->base);
        place->element = address;
    }
}

static void note_pointer(OvAccess *access, OvPlace *place, const OvFrame *frame,
                         const OvNode *pointer, const OvSymbol *field)
{
    const OvSum *address = ov_elements(frame, pointer);
    place->is_restricted = pointer->type && pointer->type->is_restrict;
    if (pointer->type && (address->count || address->constant)) {
        note_element(access, place, pointer->type->element, address, field);
    }
}

/* Goes from `node` out to the objects that hold it. `field` is the member that was taken of it. */
static void describe(OvAccess *access, OvPlace *place, const OvFrame *frame, const OvNode *node,
                     const OvSymbol *field)
{
    OvFrame inner;
    const OvNode *next;
    if ((next = ov_argument_for(frame, node))) {
        describe(access, place, frame->outer, next, field);
    } else if ((next = ov_reference_binding(node))) {
        describe(access, place, &(OvFrame){frame->facts}, next, field);
    } else if ((next = ov_enter_accessor(frame, node, &inner))) {
        describe(access, place, &inner, next, field);
    } else if (node->kind == OV_NODE_MEMBER && (next = ov_child(node, 0))) {
        access->storage = access->storage ? access->storage : node->symbol;
        if (ov_kind_of(next->type) == OV_TYPE_STRUCT) {
            describe(access, place, frame, next, node->symbol);
        } else if (next->kind == OV_NODE_THIS && frame->call && frame->call->has_target &&
                   is_struct(frame->call->children[0]->type) &&
                   ov_spot(frame->facts, frame->call->children[0])) {
            describe(access, place, frame->outer, frame->call->children[0], node->symbol);
        } else {
            note_pointer(access, place, frame, next, node->symbol);
        }
    } else if (node->kind == OV_NODE_SUBSCRIPT) {
        next = node->children[0];
        if (ov_kind_of(node->type) != OV_TYPE_ARRAY) {
            note_element(access, place, node->type, ov_address(frame, node), field);
        }
        place->is_restricted = next->type && next->type->is_restrict;
        if (ov_type_holds_elements(next->type)) {
            describe(access, place, frame, next, NULL);
        }
    } else if (node->kind == OV_NODE_UNARY) {
        note_pointer(access, place, frame, node->children[0], field);
    } else {
        const OvSum *address = ov_address(frame, node);
        if (address->count || ov_container_call(node, "at front back")) {
            note_element(access, place, node->type, address, field);
        }
    }
}

static bool is_guarded(const OvNode *node)
{
    return ov_construct_around(node, "atomic") || ov_construct_around(node, "critical");
}

static OvAccess *add_access(Walk *walk, const OvSpot *site, const OvNode *lvalue,
                            const OvType *type, const OvSum *address, Mode mode)
{
    const OvSourceFacts *facts = walk->loop->facts;
    OvPlace *place = OV_FACTS_NEW(facts, OvPlace);
    *place = (OvPlace){
        address, ov_size_of(facts, type), address, ov_array_of(facts, address->base), site, lvalue};
    OvAccess *access = OV_FACTS_NEW(facts, OvAccess);
    *access = (OvAccess){.node = site->node,
                         .loop = walk->loop,
                         .element = type,
                         .type = type,
                         .is_read = mode & MODE_READ,
                         .is_written = mode & MODE_WRITE,
                         .is_conditional = walk->arms || ov_spot_is_conditional(site),
                         .is_guarded = is_guarded(site->node),
                         .place = place};
    g_ptr_array_add(walk->accesses, access);
    /* Of an accessor's several, the last is the one that it returns. */
    ov_spot(facts, site->node)->access = access;
    return access;
}

static void touch(Walk *walk, const OvFrame *frame, const OvNode *lvalue, Mode mode)
{
    if (mode == MODE_ADDRESS || ov_kind_of(lvalue->type) == OV_TYPE_ARRAY ||
        ov_kind_of(lvalue->type) == OV_TYPE_FUNCTION) {
        return;
    }
    OvAccess *access = add_access(walk, ov_frame_spot(frame, lvalue), lvalue, lvalue->type,
                                  ov_address(frame, lvalue), mode);
    describe(access, (OvPlace *)access->place, frame, lvalue, NULL);
    access->storage = access->storage ? access->storage : storage_of(access->place->address->base);
}

static void visit(Walk *walk, const OvFrame *frame, const OvNode *node, Mode mode);

static void visit_children(Walk *walk, const OvFrame *frame, const OvNode *node)
{
    for (guint i = 0; i < node->count; i++) {
        visit(walk, frame, node->children[i], MODE_READ);
    }
}

/* Of what a member or an element is taken from. */
static void visit_holder(Walk *walk, const OvFrame *frame, const OvNode *holder)
{
    visit(walk, frame, holder,
          holder && ov_kind_of(holder->type) == OV_TYPE_POINTER ? MODE_READ : MODE_ADDRESS);
}

static void visit_name(Walk *walk, const OvFrame *frame, const OvNode *node, Mode mode)
{
    if (!ov_symbol_is_variable(node->symbol)) {
        return;
    }
    bool is_reference = ov_kind_of(node->symbol->type) == OV_TYPE_REFERENCE;
    const OvNode *argument = ov_argument_for(frame, node);
    if (argument && (!is_reference || ov_type_is_scalar(node->type))) {
        /* The call has read it already. */
        mode &= ~MODE_READ;
    }
    /* A variable that an accessor reads is named nowhere in the loop, so it must show here. */
    bool is_hidden = frame->site && !argument;
    if (is_reference || is_hidden ||
        (!ov_type_is_scalar(node->type) && ov_kind_of(node->type) != OV_TYPE_UNKNOWN)) {
        touch(walk, frame, node, mode);
    }
}

static void visit_call(Walk *walk, const OvFrame *frame, const OvNode *node, Mode mode)
{
    OvFrame inner;
    const OvNode *result = ov_enter_accessor(frame, node, &inner);
    for (guint i = 0; i < node->count; i++) {
        const OvNode *child = node->children[i];
        if (!child) {
            continue;
        }
        bool is_object = i == 0 && node->has_target;
        bool is_copied = !is_object && ov_usage(child) == OV_USAGE_READ;
        visit(walk, frame, child,
              is_copied || ov_type_is_scalar(child->type) ? MODE_READ : MODE_ADDRESS);
    }
    if (result) {
        const OvType *returned = node->symbol->type ? node->symbol->type->element : NULL;
        visit(walk, &inner, result,
              ov_kind_of(returned) == OV_TYPE_REFERENCE || mode & MODE_WRITE ? mode : MODE_READ);
    } else if (mode & MODE_WRITE || ov_container_call(node, "at front back")) {
        touch(walk, frame, node, mode);
    }
}

static void visit_variable(Walk *walk, const OvFrame *frame, const OvNode *node)
{
    bool binds = node->symbol && ov_kind_of(node->symbol->type) == OV_TYPE_REFERENCE;
    if (node != walk->loop->node->children[OV_LOOP_START]) {
        for (guint i = 0; i < node->count; i++) {
            visit(walk, frame, node->children[i], binds && i == 0 ? MODE_ADDRESS : MODE_READ);
        }
        return;
    }
    const OvSum *address = binds ? NULL : ov_range_element(walk->loop);
    if (address) {
        const OvType *type = node->parent->children[OV_LOOP_TEST]->type->element;
        OvAccess *access =
            add_access(walk, ov_frame_spot(frame, node), node, type, address, MODE_READ);
        note_element(access, (OvPlace *)access->place, type, address, NULL);
    }
}

static void visit_operator(Walk *walk, const OvFrame *frame, const OvNode *node, Mode mode)
{
    const OvNode *first = node->children[0];
    if (node->kind == OV_NODE_ASSIGN || ov_node_is_increment(node)) {
        bool is_plain = node->kind == OV_NODE_ASSIGN && !node->op;
        visit(walk, frame, first, is_plain ? MODE_WRITE : MODE_READ | MODE_WRITE);
        visit(walk, frame, ov_child(node, 1), MODE_READ);
    } else if (node->op == OV_OP_DEREFERENCE) {
        visit_holder(walk, frame, first);
        touch(walk, frame, node, mode);
    } else if (node->kind == OV_NODE_UNARY) {
        visit(walk, frame, first, node->op == OV_OP_ADDRESS ? MODE_ADDRESS : MODE_READ);
    } else {
        bool chooses =
            node->kind == OV_NODE_CONDITIONAL || node->op == OV_OP_AND || node->op == OV_OP_OR;
        bool passes_on = node->kind == OV_NODE_CONDITIONAL || node->op == OV_OP_COMMA;
        visit(walk, frame, first, MODE_READ);
        walk->arms += chooses;
        for (guint i = 1; i < node->count; i++) {
            visit(walk, frame, node->children[i], passes_on ? mode | MODE_READ : MODE_READ);
        }
        walk->arms -= chooses;
    }
}

static void visit(Walk *walk, const OvFrame *frame, const OvNode *node, Mode mode)
{
    if (!node || node->is_sizeof || !ov_spot(frame->facts, node)) {
        return;
    }
    const OvLoopFacts *inner = ov_node_is_loop(node) ? ov_loop_at(frame->facts, node) : NULL;
    if (inner && inner->node == node) {
        bool is_range = node->kind == OV_NODE_RANGE_FOR;
        visit(walk, frame, node->children[is_range ? OV_LOOP_TEST : OV_LOOP_START],
              is_range ? MODE_ADDRESS : MODE_READ);
        return;
    }
    switch (node->kind) {
    case OV_NODE_NAME:
        visit_name(walk, frame, node, mode);
        break;
    case OV_NODE_MEMBER:
    case OV_NODE_SUBSCRIPT:
        visit_holder(walk, frame, ov_child(node, 0));
        visit(walk, frame, ov_child(node, 1), MODE_READ);
        touch(walk, frame, node, mode);
        break;
    case OV_NODE_ASSIGN:
    case OV_NODE_UNARY:
    case OV_NODE_BINARY:
    case OV_NODE_CONDITIONAL:
        visit_operator(walk, frame, node, mode);
        break;
    case OV_NODE_CALL:
    case OV_NODE_CONSTRUCT:
        visit_call(walk, frame, node, mode);
        break;
    case OV_NODE_VARIABLE:
        visit_variable(walk, frame, node);
        break;
    case OV_NODE_LAMBDA:
        break;
    default:
        visit_children(walk, frame, node);
        touch(walk, frame, node, mode & MODE_WRITE);
    }
}

const GPtrArray *ov_loop_accesses(const OvLoopFacts *loop)
{
    if (!loop->memo->accesses) {
        Walk walk = {loop, ov_facts_list(loop->facts)};
        guint once = loop->node->kind == OV_NODE_RANGE_FOR ? OV_LOOP_TEST : OV_LOOP_START;
        for (guint i = 0; i < loop->node->count; i++) {
            visit(&walk, &(OvFrame){loop->facts}, i == once ? NULL : loop->node->children[i],
                  MODE_READ);
        }
        loop->memo->accesses = walk.accesses;
    }
    return loop->memo->accesses;
}

static int compare_times(const void *first, const void *second)
{
    guint a = (*(const OvAccess *const *)first)->place->spot->end;
    guint b = (*(const OvAccess *const *)second)->place->spot->end;
    return (a > b) - (a < b);
}

const GPtrArray *ov_nest_accesses(const OvLoopFacts *loop)
{
    if (!loop->inner->len) {
        return ov_loop_accesses(loop);
    }
    if (!loop->memo->nest_accesses) {
        GPtrArray *all = ov_facts_list(loop->facts);
        g_ptr_array_extend(all, (GPtrArray *)ov_loop_accesses(loop), NULL, NULL);
        for (guint i = 0; i < loop->inner->len; i++) {
            g_ptr_array_extend(all, (GPtrArray *)ov_nest_accesses(loop->inner->pdata[i]), NULL,
                               NULL);
        }
        g_ptr_array_sort(all, compare_times);
        loop->memo->nest_accesses = all;
    }
    return loop->memo->nest_accesses;
}

const OvAccess *ov_access_at(const OvSourceFacts *facts, const OvNode *node)
{
    const OvSpot *spot = ov_spot(facts, node);
    if (spot && spot->loop) {
        ov_loop_accesses(spot->loop);
    }
    return spot ? spot->access : NULL;
}

OvStride ov_access_stride(const OvAccess *access, const OvLoopFacts *loop)
{
    return ov_address_stride(access->place->address, access->element ? access->element->size : 0,
                             access->type ? access->type->size : OV_UNKNOWN, loop);
}

bool ov_accesses_share_array(const OvAccess *a, const OvAccess *b)
{
    const OvPlace *first = a->place;
    const OvPlace *second = b->place;
    const OvSourceFacts *facts = a->loop->facts;
    return ov_array_of(facts, first->element->base) == ov_array_of(facts, second->element->base) &&
           a->storage == b->storage;
}
