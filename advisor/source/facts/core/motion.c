#include "source/facts/core/motion.h"

#include "source/facts/core/timeline.h"
#include "source/facts/core/usage.h"

const OvAtom *ov_array_of(const OvSourceFacts *facts, const OvAtom *base)
{
    if (base->kind == OV_ATOM_VALUE && base->symbol) {
        return ov_atom(facts, (OvAtom){OV_ATOM_VALUE, .symbol = base->symbol});
    }
    if (base->kind != OV_ATOM_INNER && base->kind != OV_ATOM_LOAD) {
        return base;
    }
    const OvAtom *holder = ov_array_of(facts, base->left->base);
    if (base->kind == OV_ATOM_INNER && !base->symbol) {
        return holder;
    }
    return ov_atom(
        facts, (OvAtom){base->kind, .left = ov_sum_pointer(facts, holder), .symbol = base->symbol});
}

static bool writes_array(const OvLoopFacts *loop, const OvAtom *base)
{
    struct OvLoopMemo *memo = loop->memo;
    if (!memo->written_arrays) {
        const GPtrArray *accesses = ov_nest_accesses(loop);
        memo->written_arrays = ov_facts_table(loop->facts);
        for (guint i = 0; i < accesses->len; i++) {
            const OvAccess *access = accesses->pdata[i];
            if (access->is_written) {
                g_hash_table_add(memo->written_arrays, (void *)access->place->array);
            }
        }
    }
    return g_hash_table_contains(memo->written_arrays, ov_array_of(loop->facts, base));
}

/* Whether the loop, which holds the atom's anchor, really writes what the atom was read from. */
static bool is_rewritten(const OvAtom *atom, const OvLoopFacts *loop)
{
    const OvSourceFacts *facts = loop->facts;
    OvRoutine *whole = ov_spot(facts, loop->node)->routine->whole;
    const OvSymbol *symbol = atom->symbol;
    if (symbol
            ? ov_loop_holds_any(loop, ov_stores(facts, whole, symbol))
            : atom->kind != OV_ATOM_LOAD || !atom->left || writes_array(loop, atom->left->base)) {
        return true;
    }
    /* A call that may write anything seldom moves an array. */
    if (atom->is_pointer) {
        return false;
    }
    bool is_exposed = !symbol || ov_symbol_is_exposed(facts, symbol);
    bool is_reachable =
        is_exposed || symbol->kind == OV_SYMBOL_GLOBAL || symbol->kind == OV_SYMBOL_FIELD;
    OvKey type = symbol ? ov_type_key(symbol->type) : atom->identity;
    return (symbol && is_reachable &&
            ov_loop_holds_any(loop, ov_writing_calls(facts, whole, symbol))) ||
           (is_exposed && ov_loop_holds_any(loop, ov_writing_calls(facts, whole, type))) ||
           (symbol && is_exposed &&
            writes_array(loop, atom->kind == OV_ATOM_LOAD
                                   ? atom->left->base
                                   : ov_atom(facts, (OvAtom){OV_ATOM_OBJECT, .symbol = symbol})));
}

static OvMotion sum_motion(const OvSum *sum, const OvLoopFacts *loop, bool with_inner);

static OvMotion atom_motion(const OvAtom *atom, const OvLoopFacts *loop, bool with_inner)
{
    if (atom->kind == OV_ATOM_ITERATION) {
        return atom->loop == loop || (with_inner && ov_loop_within(atom->loop, loop))
                   ? OV_MOTION_LINEAR
                   : OV_MOTION_NONE;
    }
    OvMotion left = atom->left ? sum_motion(atom->left, loop, with_inner) : OV_MOTION_NONE;
    OvMotion right = atom->right ? sum_motion(atom->right, loop, with_inner) : OV_MOTION_NONE;
    if (atom->kind == OV_ATOM_LOAD && left) {
        return OV_MOTION_LOADED;
    }
    if (ov_loop_repeats(loop, atom->anchor) && is_rewritten(atom, loop)) {
        return atom->is_chased ? OV_MOTION_LOADED : OV_MOTION_UNKNOWN;
    }
    if (atom->kind != OV_ATOM_OPERATION || (!left && !right)) {
        return left;
    }
    bool is_monotonic = !right && (atom->op == OV_OP_DIVIDE || atom->op == OV_OP_SHIFT_RIGHT);
    OvMotion own = is_monotonic ? OV_MOTION_CURVED : OV_MOTION_IRREGULAR;
    return MAX(own, MAX(left, right));
}

static OvMotion sum_motion(const OvSum *sum, const OvLoopFacts *loop, bool with_inner)
{
    OvMotion motion = sum->base ? atom_motion(sum->base, loop, with_inner) : OV_MOTION_NONE;
    for (guint i = 0; i < sum->count; i++) {
        guint moving = 0;
        for (guint k = 0; k < ov_term_degree(&sum->terms[i]); k++) {
            OvMotion part = atom_motion(sum->terms[i].atoms[k], loop, with_inner);
            moving += part != OV_MOTION_NONE;
            part = moving > 1 ? MAX(part, OV_MOTION_CURVED) : part;
            motion = MAX(motion, part);
        }
    }
    return motion;
}

OvMotion ov_motion(const OvSum *sum, const OvLoopFacts *loop)
{
    return sum_motion(sum, loop, false);
}

bool ov_sum_rests(const OvSum *sum, const OvLoopFacts *loop)
{
    return sum_motion(sum, loop, true) == OV_MOTION_NONE;
}

OvStride ov_address_stride(const OvSum *address, long element, long size, const OvLoopFacts *loop)
{
    const OvSourceFacts *facts = loop->facts;
    /* The part that a base class is lies at a fixed offset, which is nothing to a stride. */
    while ((address = ov_sum_flatten(facts, address)) && address->base->kind == OV_ATOM_INNER) {
        address = ov_sum_add(facts, address->base->left, 1, ov_sum_rebase(facts, address, NULL));
    }
    if (!address) {
        return (OvStride){OV_STRIDE_UNKNOWN, OV_UNKNOWN};
    }
    const OvAtom *base = address->base;
    OvMotion motion = ov_motion(address, loop);
    if (motion == OV_MOTION_NONE) {
        return (OvStride){OV_STRIDE_CONSTANT, 0};
    }
    if (motion == OV_MOTION_LOADED) {
        const OvSum *offset = ov_sum_rebase(facts, address, NULL);
        bool is_next_row = base->kind == OV_ATOM_LOAD && (offset->count || base->is_owned) &&
                           ov_motion(offset, loop) <= OV_MOTION_LINEAR &&
                           ov_motion(base->left, loop) == OV_MOTION_LINEAR;
        if (!is_next_row && base->kind == OV_ATOM_LOAD && !base->symbol && offset->count &&
            ov_motion(offset, loop) <= OV_MOTION_LINEAR) {
            is_next_row = ov_address_stride(base->left, 0, 0, loop).kind == OV_STRIDE_N;
        }
        return (OvStride){is_next_row ? OV_STRIDE_N : OV_STRIDE_INDIRECT, OV_UNKNOWN};
    }
    const OvSum *slope = ov_sum_slope(facts, address, ov_iteration(loop));
    if (motion != OV_MOTION_LINEAR || !slope) {
        return (OvStride){OV_STRIDE_UNKNOWN, OV_UNKNOWN};
    }
    if (slope->count) {
        return (OvStride){size < 0 ? OV_STRIDE_UNKNOWN : OV_STRIDE_N, OV_UNKNOWN};
    }
    long bytes = ABS(slope->constant);
    return (OvStride){bytes == element || bytes == size ? OV_STRIDE_UNIT : OV_STRIDE_N, bytes};
}
