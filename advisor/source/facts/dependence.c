#include "source/facts/dependence.h"

#include "source/facts/core/conflict.h"
#include "source/facts/core/nest.h"
#include "source/facts/core/obstacle.h"
#include "source/facts/core/usage.h"

enum {
    MOST_LISTED = 3
}; /* dependences of each kind, for one array */

typedef struct {
    OvDependences *result;
    GHashTable *overlaps;
} Findings;

static void add_overlap(const OvNest *nest, Findings *findings, OvOverlap overlap)
{
    const OvSourceFacts *facts = nest->loop->facts;
    const void *first = ov_tuple(facts, overlap.write->place->array, overlap.write->storage, NULL);
    const void *second =
        overlap.other ? ov_tuple(facts, overlap.other->place->array, overlap.other->storage, NULL)
                      : overlap.variable;
    if (!g_hash_table_contains(findings->overlaps, ov_tuple(facts, second, first, NULL)) &&
        g_hash_table_add(findings->overlaps, (void *)ov_tuple(facts, first, second, NULL))) {
        OvOverlap *copy = OV_FACTS_NEW(facts, OvOverlap);
        *copy = overlap;
        g_ptr_array_add(findings->result->overlaps, copy);
    }
}

static void test_pair(const OvNest *nest, const OvAccess *write, const OvAccess *other, void *data)
{
    Findings *findings = data;
    OvDependences *result = findings->result;
    OvConflict conflict = ov_conflict(write, other, nest->loop, NULL);
    result->assumes_rows |= conflict.assumes_rows;
    result->kind = MAX(result->kind, conflict.kind);
    if (conflict.may_overlap) {
        add_overlap(nest, findings, (OvOverlap){write, other});
    }
    const OvNestArray *reduction = ov_nest_reduction(nest, write, other);
    OvNestArray *array = g_hash_table_lookup(nest->arrays, write);
    if (conflict.kind && array->listed[reduction != NULL][conflict.kind]++ < MOST_LISTED) {
        OvDependence *dependence = OV_FACTS_NEW(nest->loop->facts, OvDependence);
        *dependence = (OvDependence){conflict.kind, write, other, reduction != NULL,
                                     reduction ? reduction->op : OV_REDUCE_ADD};
        g_ptr_array_add(result->carried, dependence);
    }
}

/* Whether a pointer from elsewhere may point to the variable. */
static bool is_reachable(const OvSourceFacts *facts, const OvSymbol *variable)
{

    if (!ov_type_is_scalar(variable->type) || variable->type->is_const) {
        return false;
    }
    return ov_symbol_is_exposed(facts, variable) ||
           (variable->kind == OV_SYMBOL_GLOBAL &&
            (ov_is_used_unseen(facts->syntax, variable) ||
             (variable->is_external && !variable->definition)));
}

static void test_variable(const OvNest *nest, Findings *findings, const OvSymbol *variable)
{
    const OvLoopFacts *loop = nest->loop;
    bool is_written = ov_loop_scalar(loop, variable) || variable == ov_loop_bounds(loop)->counter;
    if (ov_loop_declares(loop, variable) || !(is_reachable(loop->facts, variable) ||
                                              (is_written && variable->kind == OV_SYMBOL_GLOBAL))) {
        return;
    }
    for (guint i = 0; i < nest->accesses->len; i++) {
        const OvAccess *access = nest->accesses->pdata[i];
        const OvAtom *base = ov_outermost_base(access->place->address);
        bool is_pointer = base->kind != OV_ATOM_OBJECT && !base->is_fresh && !base->is_owned &&
                          !access->place->is_restricted &&
                          access->place->lvalue->kind != OV_NODE_MEMBER;
        if (is_pointer && (is_written || access->is_written) &&
            ov_types_may_overlap(access->type, variable->type)) {
            add_overlap(nest, findings, (OvOverlap){access, NULL, variable});
        }
    }
}

static void test_variables(const OvNest *nest, Findings *findings)
{
    const OvLoopFacts *loop = nest->loop;
    const GPtrArray *names = ov_spot(loop->facts, loop->node)->routine->whole->names;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint last = ov_spots_begun(names, loop->memo->end);
    for (guint i = ov_spots_begun(names, loop->memo->begin); i < last; i++) {
        const OvSymbol *variable = ((const OvSpot *)names->pdata[i])->node->symbol;
        if (g_hash_table_add(seen, (void *)variable)) {
            test_variable(nest, findings, variable);
        }
    }
}

static int compare_kinds(const void *first, const void *second)
{
    return (int)(*(const OvDependence *const *)second)->kind -
           (int)(*(const OvDependence *const *)first)->kind;
}

const OvDependences *ov_loop_dependences(const OvLoopFacts *loop)
{
    if (loop->memo->dependences) {
        return loop->memo->dependences;
    }
    OvDependences *result = OV_FACTS_NEW(loop->facts, OvDependences);
    OvObstacle obstacle = ov_loop_obstacle(loop);
    g_auto(OvNest) nest = ov_nest_of(loop);
    if (nest.pairs > OV_MOST_PAIRS && !obstacle.node) {
        obstacle = (OvObstacle){loop->node, "has too many accesses to compare"};
    }
    *result = (OvDependences){obstacle.node ? OV_DEPENDENCE_POSSIBLE : OV_DEPENDENCE_NONE,
                              ov_facts_list(loop->facts), ov_facts_list(loop->facts), obstacle.node,
                              obstacle.reason};
    if (nest.pairs <= OV_MOST_PAIRS) {
        g_autoptr(GHashTable) overlaps = g_hash_table_new(NULL, NULL);
        Findings findings = {result, overlaps};
        ov_nest_each_pair(&nest, test_pair, &findings);
        test_variables(&nest, &findings);
        g_ptr_array_sort(result->carried, compare_kinds);
    }
    return loop->memo->dependences = result;
}
