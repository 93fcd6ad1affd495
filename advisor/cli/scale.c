#include "engine/scale.h"
#include "cli/commands.h"
#include "cli/run_study.h"

static int run(const OvOptions *options, GError **error)
{
    return ov_run_study(&ov_scale_kind, options, error);
}

const OvSubcommand ov_scale_command = {
    .name = "scale",
    .operands = "SOURCE... [-- ARGUMENTS] | --run CMD",
    .summary = "Time one build over thread counts and bindings",
    .takes = OV_TAKES_PROGRAM,
    .run = run,
};
