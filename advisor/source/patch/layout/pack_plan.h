/* What can be packed for a loop, and around which nest. */
#pragma once

#include "source/facts/facts.h"
#include "source/patch/patch.h"

typedef struct {
    const OvLoopFacts *loop, *nest;
    const OvStruct *record;
    const OvNode *array; /* as the loop names it */
    guint place;         /* the end of the line after which the copy is made */
    long first;          /* the lowest index; the loop's bound ends them */
    GPtrArray *reads;    /* OvNode: a[j].pos.x, a macro for it, or q.pos.x after `P &q = a[j]` */
    GPtrArray *aliases;  /* OvNode: declarations of such a q, which nothing needs any more */
    bool may_overlap;    /* the nest writes through pointers of other types */
    bool may_read_more;  /* the nest itself may pass some of the elements by */
} OvPackPlan;

bool ov_pack_plan(const OvLoopFacts *loop, const OvStruct *record, OvPackPlan *plan,
                  OvRefusal *refusal);
void ov_pack_plan_clear(OvPackPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvPackPlan, ov_pack_plan_clear)

/* The field of the struct itself that one of `reads` lies in. */
const OvNode *ov_pack_outermost(const OvPackPlan *plan, const OvNode *read);
