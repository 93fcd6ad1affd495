/* The variables that a loop hands from one iteration to the next. */
#include "source/facts/core/update.h"
#include "source/facts/core/usage.h"
#include "source/facts/core/value.h"

static bool is_reduction(const OvLoopFacts *loop, OvRoutine *whole, OvScalar *scalar)
{
    const GPtrArray *mentions = ov_mentions(loop->facts, whole, scalar->variable);
    guint first = ov_spots_begun(mentions, loop->memo->begin);
    for (guint i = first; i < ov_spots_begun(mentions, loop->memo->end); i++) {
        OvUpdate update;
        if (!ov_update_around(((const OvSpot *)mentions->pdata[i])->node, &update) ||
            (i > first && update.op != scalar->op)) {
            return false;
        }
        scalar->op = update.op;
    }
    return true;
}

static OvScalar *classify(const OvLoopFacts *loop, OvRoutine *whole, const OvNode *name)
{
    const OvSourceFacts *facts = loop->facts;
    const OvSymbol *variable = name->symbol;
    const OvSpot *body = ov_spot(facts, loop->node->children[OV_LOOP_BODY]);
    OvScalar *scalar = OV_FACTS_NEW(facts, OvScalar);
    *scalar = (OvScalar){variable, OV_SCALAR_CARRIED, name->parent};
    OvTypeKind kind = ov_kind_of(variable->type);
    scalar->is_real = kind == OV_TYPE_REAL || kind == OV_TYPE_COMPLEX;
    scalar->is_conditional =
        ov_spot_is_conditional(ov_spot(facts, name)) || ov_spot(facts, name)->loop != loop;
    if (is_reduction(loop, whole, scalar)) {
        scalar->role = OV_SCALAR_REDUCTION;
    } else if (ov_induction(loop, variable)) {
        scalar->role = OV_SCALAR_INDUCTION;
    } else if (body && !ov_variable_flow(facts, variable, body, loop->memo->begin, loop->memo->end)
                            .reads_old_value) {
        OvFlow flow = ov_variable_flow(facts, variable, body, body->begin, body->end);
        scalar->role = OV_SCALAR_PRIVATE;
        scalar->is_conditional &=
            !flow.always_writes ||
            MIN(loop->memo->first_skip, loop->memo->first_exit) < flow.first_write;
    }
    return scalar;
}

const GPtrArray *ov_loop_scalars(const OvLoopFacts *loop)
{
    if (loop->memo->scalars) {
        return loop->memo->scalars;
    }
    OvRoutine *whole = ov_spot(loop->facts, loop->node)->routine->whole;
    GPtrArray *scalars = ov_facts_list(loop->facts);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, (void *)ov_loop_bounds(loop)->counter);
    guint last = ov_spots_begun(whole->names, loop->memo->end);
    for (guint i = ov_spots_begun(whole->names, loop->memo->begin); i < last; i++) {
        const OvNode *name = ((const OvSpot *)whole->names->pdata[i])->node;
        const OvSymbol *variable = name->symbol;
        if (!ov_type_is_scalar(variable->type) && ov_kind_of(variable->type) != OV_TYPE_UNKNOWN) {
            continue;
        }
        if (ov_use_may_write(name) && g_hash_table_add(seen, (void *)variable) &&
            !ov_loop_declares(loop, variable)) {
            g_ptr_array_add(scalars, classify(loop, whole, name));
        }
    }
    return loop->memo->scalars = scalars;
}

const OvScalar *ov_loop_scalar(const OvLoopFacts *loop, const OvSymbol *variable)
{
    const GPtrArray *scalars = ov_loop_scalars(loop);
    for (guint i = 0; i < scalars->len; i++) {
        if (((const OvScalar *)scalars->pdata[i])->variable == variable) {
            return scalars->pdata[i];
        }
    }
    return NULL;
}
