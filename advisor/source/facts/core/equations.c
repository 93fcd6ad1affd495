#include "source/facts/core/equations.h"

#include "source/facts/core/solver.h"

#include <string.h>

enum {
    SHARED = 2
};

/* Unknown 0 is the distance: the second access's iteration less the first's. */
typedef struct {
    const OvSourceFacts *facts;
    const OvLoopFacts *loop;
    const OvAccess *const *accesses;
    OvTerm terms[OV_MOST_UNKNOWNS];
    guint sides[OV_MOST_UNKNOWNS];
    bool assumes_rows;
    OvSystem system;
} Equations;

static bool is_iteration(const OvTerm *term)
{
    return term->atoms[0]->kind == OV_ATOM_ITERATION && !term->atoms[1];
}

/* 0 if there is no room for it. */
static guint unknown_for(Equations *equations, const OvTerm *term, guint side)
{
    OvSystem *system = &equations->system;
    side = ov_term_varies(term, equations->loop) ? side : SHARED;
    for (guint i = 1; i < system->unknowns; i++) {
        if (equations->sides[i] == side &&
            !memcmp(equations->terms[i].atoms, term->atoms, sizeof term->atoms)) {
            return i;
        }
    }
    if (system->unknowns == OV_MOST_UNKNOWNS) {
        return 0;
    }
    system->is_loose |= side != SHARED && !is_iteration(term);
    equations->terms[system->unknowns] = *term;
    equations->sides[system->unknowns] = side;
    guint unknown = system->unknowns++;
    bool is_size = true;
    for (guint i = 0; i < ov_term_degree(term); i++) {
        is_size &= term->atoms[i]->kind == OV_ATOM_SIZE;
    }
    if (is_size) {
        OvRow positive = {-1};
        positive.factors[unknown] = 1;
        ov_system_add(system, &positive);
    }
    return unknown;
}

static bool add_to_row(Equations *equations, OvRow *row, long sign, const OvSum *sum, guint side)
{
    for (guint i = 0; sum && i < sum->count; i++) {
        guint unknown = unknown_for(equations, &sum->terms[i], side);
        if (!unknown) {
            return false;
        }
        row->factors[unknown] += sign * sum->terms[i].factor;
    }
    row->constant += sum ? sign * sum->constant : 0;
    return sum != NULL;
}

static void require(Equations *equations, const OvSum *sum, guint side)
{
    OvRow row = {0};
    if (add_to_row(equations, &row, 1, sum, side)) {
        ov_system_add(&equations->system, &row);
    } else {
        equations->system.is_loose = true;
    }
}

static const OvSum *iteration_of(const OvLoopFacts *loop)
{
    return ov_sum_of_atom(loop->facts, ov_iteration(loop));
}

static void require_bounds(Equations *equations, guint side)
{
    for (const OvLoopFacts *loop = equations->accesses[side]->loop; loop; loop = loop->parent) {
        bool is_shared = loop->depth < equations->loop->depth;
        ov_loop_bounds(loop);
        const OvSum *slack = loop->memo->slack;
        if (is_shared && side) {
            break;
        }
        require(equations, iteration_of(loop), side);
        /* A do loop's test, and what else has no slack, only lets the loop be longer. */
        if (slack) {
            require(equations, slack, side);
        }
    }
}

/* Each stretch starts before the other ends. */
static void require_meeting(Equations *equations, OvLevel level)
{
    for (guint side = 0; side < 2; side++) {
        OvRow row = {-1};
        bool is_complete = add_to_row(equations, &row, 1, level.offsets[side], side) &&
                           add_to_row(equations, &row, 1, level.bytes[side], side) &&
                           add_to_row(equations, &row, -1, level.offsets[!side], !side);
        for (guint i = 1; i < equations->system.unknowns; i++) {
            /* Whether they meet then depends on a value that is not known. */
            equations->system.is_loose |= row.factors[i] && !is_iteration(&equations->terms[i]);
        }
        if (is_complete) {
            ov_system_add(&equations->system, &row);
        } else {
            equations->system.is_loose = true;
        }
    }
}

static bool is_never_negative(Equations *equations, const OvSum *sum, guint side)
{
    OvRow negative = {-1};
    bool was_loose = equations->system.is_loose;
    bool is_complete = add_to_row(equations, &negative, -1, sum, side);
    equations->system.is_loose = was_loose;
    return is_complete && ov_system_solve(&equations->system, &negative).is_empty;
}

static bool has_iteration(const OvTerm *term)
{
    for (guint i = 0; i < ov_term_degree(term); i++) {
        if (term->atoms[i]->kind == OV_ATOM_ITERATION) {
            return true;
        }
    }
    return false;
}

static const OvTerm *leading_term(const OvSum *sum)
{
    const OvTerm *leading = &sum->terms[0];
    for (guint i = 1; i < sum->count; i++) {
        leading =
            ov_term_degree(&sum->terms[i]) > ov_term_degree(leading) ? &sum->terms[i] : leading;
    }
    return leading;
}

static long content_of(const OvSum *sum, long divisor)
{
    for (guint i = 0; i < sum->count; i++) {
        divisor = ov_greatest_divisor(divisor, sum->terms[i].factor);
    }
    return divisor;
}

/* The simplest factor of a counter that is no constant: the n of a[i * n + j], in bytes. */
static const OvSum *row_length(const Equations *equations, OvLevel level)
{
    const OvSourceFacts *facts = equations->facts;
    const OvSum *best = NULL;
    for (guint side = 0; side < 2; side++) {
        for (const OvLoopFacts *loop = equations->accesses[side]->loop; loop; loop = loop->parent) {
            const OvSum *slope = ov_sum_slope(facts, level.offsets[side], ov_iteration(loop));
            if (slope && slope->count && !has_iteration(leading_term(slope)) &&
                !ov_sum_varies(slope, equations->loop) &&
                (!best ||
                 ov_term_degree(leading_term(slope)) < ov_term_degree(leading_term(best)))) {
                best = slope;
            }
        }
    }
    if (!best) {
        return NULL;
    }
    long content = content_of(best, best->constant) * (leading_term(best)->factor < 0 ? -1 : 1);
    long unit = content_of(level.offsets[1], content_of(level.offsets[0], 0));
    return ov_sum_multiply(facts, ov_sum_quotient(facts, best, (OvTerm){content}),
                           ov_sum_constant(facts, unit));
}

/* Whether the loops say something of `row`, in all its unknowns: then it is shown, or it is false.
 */
static bool is_tied_down(const Equations *equations, const OvSum *sum, guint side)
{
    const OvSourceFacts *facts = equations->facts;
    for (const OvLoopFacts *loop = equations->accesses[side]->loop; loop && sum;
         loop = loop->parent) {
        const OvSum *slope = ov_sum_slope(facts, sum, ov_iteration(loop));
        const OvSum *slack = loop->memo->slack;
        const OvSum *pace = ov_sum_slope(facts, slack, ov_iteration(loop));
        if (!ov_sum_is_constant(slope) || slope->constant > 0) {
            sum = ov_sum_add(facts, sum, -1, ov_sum_multiply(facts, slope, iteration_of(loop)));
        } else if (slope->constant < 0 && ov_sum_is_constant(pace) && pace->constant < 0) {
            /* At its worst in the last iteration, where the slack is used up. */
            sum = ov_sum_add(facts,
                             ov_sum_multiply(facts, sum, ov_sum_constant(facts, -pace->constant)),
                             slope->constant, slack);
        }
    }
    if (!sum) {
        return true;
    }
    /* With some value that rises and is not the row's own, the user's data can make it hold. */
    for (guint i = 0; i < sum->count; i++) {
        if (sum->terms[i].factor > 0 || ov_term_varies(&sum->terms[i], equations->loop)) {
            return false;
        }
    }
    return true;
}

/* Whether 0 <= column and column + bytes <= length is shown, or may be taken for granted. */
static bool stays_in_row(Equations *equations, const OvSum *column, const OvSum *bytes,
                         const OvSum *length, guint side, bool *is_assumed)
{
    const OvSourceFacts *facts = equations->facts;
    const OvSum *margins[] = {column,
                              ov_sum_add(facts, ov_sum_add(facts, length, -1, column), -1, bytes)};
    for (guint i = 0; i < G_N_ELEMENTS(margins); i++) {
        if (!is_never_negative(equations, margins[i], side)) {
            if (is_tied_down(equations, margins[i], side)) {
                return false;
            }
            *is_assumed = true;
        }
    }
    return true;
}

static bool is_linear(const OvSum *sum, const OvLoopFacts *loop)
{
    for (guint i = 0; i < sum->count; i++) {
        if (!is_iteration(&sum->terms[i]) && ov_term_varies(&sum->terms[i], loop)) {
            return false;
        }
    }
    return true;
}

/* Splits offsets such as i * n + j into a row and a column, which must each be equal. */
static void require_meeting_by_rows(Equations *equations, OvLevel level, bool may_assume,
                                    guint depth)
{
    const OvSourceFacts *facts = equations->facts;
    const OvSum *length = depth < OV_MOST_FACTORS ? row_length(equations, level) : NULL;
    const OvSum *one = ov_sum_constant(facts, 1);
    OvLevel rows = {.bytes = {one, one}};
    OvLevel columns = level;
    bool is_assumed = false;
    for (guint side = 0; length && side < 2; side++) {
        rows.offsets[side] = ov_sum_quotient(facts, level.offsets[side], *leading_term(length));
        const OvSum *column = ov_sum_add(facts, level.offsets[side], -1,
                                         ov_sum_multiply(facts, rows.offsets[side], length));
        columns.offsets[side] = column;
        if (!column || !is_linear(column, equations->loop) ||
            !stays_in_row(equations, column, level.bytes[side], length, side, &is_assumed)) {
            length = NULL;
        }
    }
    if (!length || (is_assumed && !may_assume)) {
        require_meeting(equations, level);
        return;
    }
    equations->assumes_rows |= is_assumed;
    require_meeting_by_rows(equations, rows, may_assume, depth + 1);
    require_meeting(equations, columns);
}

static void require_distance(Equations *equations)
{
    for (long sign = -1; sign <= 1; sign += 2) {
        OvRow row = {0, {-sign}};
        add_to_row(equations, &row, sign, iteration_of(equations->loop), 1);
        add_to_row(equations, &row, -sign, iteration_of(equations->loop), 0);
        ov_system_add(&equations->system, &row);
    }
}

/* Where the second access comes later for a `sign` of 1, and earlier for -1. */
static OvRange solve(Equations *equations, long sign, const OvLoopFacts *inner)
{
    OvRow opposite = {-1};
    bool has_inner = inner && add_to_row(equations, &opposite, sign, iteration_of(inner), 0) &&
                     add_to_row(equations, &opposite, -sign, iteration_of(inner), 1);
    OvRange range = ov_system_solve(&equations->system, has_inner ? &opposite : NULL);
    range.low = sign > 0 ? MAX(range.low, 1) : range.low;
    range.high = sign < 0 ? MIN(range.high, -1) : range.high;
    range.is_empty |= range.low > range.high;
    return range;
}

static OvConflict try_levels(Equations *equations, const OvLevel *levels, guint count,
                             const OvLoopFacts *inner, bool may_assume)
{
    equations->system.unknowns = 1;
    equations->system.count = 0;
    equations->system.is_loose = equations->assumes_rows = false;
    require_distance(equations);
    require_bounds(equations, 0);
    require_bounds(equations, 1);
    for (guint i = 0; i < count; i++) {
        require_meeting_by_rows(equations, levels[i], may_assume, 0);
    }
    OvConflict conflict = {OV_DEPENDENCE_NONE, equations->assumes_rows};
    for (long sign = -1; sign <= 1; sign += 2) {
        OvRange range = solve(equations, sign, inner);
        if (!range.is_empty) {
            conflict.kind =
                MAX(conflict.kind, range.is_exact ? OV_DEPENDENCE_PROVEN : OV_DEPENDENCE_POSSIBLE);
        }
    }
    return conflict;
}

/* The usual case needs no solver: both step through one array by at least their own length. */
static bool keep_pace(const OvLevel *level, const OvLoopFacts *loop)
{
    const OvSum *offset = level->offsets[0];
    if (offset != level->offsets[1] || !ov_sum_is_constant(level->bytes[0]) ||
        level->bytes[0] != level->bytes[1]) {
        return false;
    }
    long step = 0;
    for (guint i = 0; i < offset->count; i++) {
        const OvTerm *term = &offset->terms[i];
        if (is_iteration(term) && term->atoms[0]->loop == loop) {
            step = term->factor;
        } else if (ov_term_varies(term, loop)) {
            return false;
        }
    }
    return ABS(step) >= level->bytes[0]->constant;
}

OvConflict ov_levels_meet(const OvAccess *const accesses[2], const OvLevel *levels, guint count,
                          const OvLoopFacts *loop, const OvLoopFacts *inner)
{
    for (guint i = 0; i < count; i++) {
        if (keep_pace(&levels[i], loop)) {
            return (OvConflict){OV_DEPENDENCE_NONE};
        }
    }
    Equations equations;
    equations.facts = loop->facts;
    equations.loop = loop;
    equations.accesses = accesses;
    OvConflict conflict = try_levels(&equations, levels, count, inner, true);
    if (conflict.assumes_rows) {
        OvConflict strict = try_levels(&equations, levels, count, inner, false);
        conflict = strict.kind == OV_DEPENDENCE_POSSIBLE ? conflict : strict;
    }
    return conflict;
}
