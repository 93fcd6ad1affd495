#include "model/plan.h"

static const OvField STAGE_FIELDS[] = {
    OV_FIELD(OvStage, title, TEXT),
    OV_FIELD(OvStage, variants, WORDS),
};
OV_DEFINE_RECORD(OvStage, ov_stage, STAGE_FIELDS)

static const OvField PLAN_FIELDS[] = {
    OV_FIELD(OvPlan, program, TEXT),        OV_FIELD(OvPlan, budget, REAL),
    OV_FIELD(OvPlan, build_command, TEXT),  OV_FIELD(OvPlan, run_command, TEXT),
    OV_FIELD(OvPlan, submit_command, TEXT), OV_NESTED(OvPlan, stages, LIST, ov_stage),
};
OV_DEFINE_RECORD(OvPlan, ov_plan, PLAN_FIELDS)
