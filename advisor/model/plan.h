/* What a study would try, for --dry-run. */
#pragma once

#include "model/record.h"

typedef struct {
    char *title;
    GStrv variants;
} OvStage;
OV_DECLARE_RECORD(OvStage, ov_stage)

typedef struct {
    char *program;
    double budget;
    char *build_command; /* these two are the baseline's */
    char *run_command;
    char *submit_command; /* with --slurm, in place of those two */
    GPtrArray *stages;    /* OvStage */
} OvPlan;
OV_DECLARE_RECORD(OvPlan, ov_plan)
