#include "engine/profile.h"
#include "cli/commands.h"
#include "cli/run_study.h"

static int run(const OvOptions *options, GError **error)
{
    return ov_run_study(&ov_profile_kind, options, error);
}

const OvSubcommand ov_profile_command = {
    .name = "profile",
    .operands = "SOURCE... [-- ARGUMENTS] | --run CMD",
    .summary = "Show where the time goes: functions, loops, barriers, threads, cores",
    .takes = OV_TAKES_PROGRAM,
    .run = run,
};
