#include "engine/inspect.h"
#include "cli/commands.h"
#include "cli/run_study.h"

static int run(const OvOptions *options, GError **error)
{
    return ov_run_study(&ov_inspect_kind, options, error);
}

const OvSubcommand ov_inspect_command = {
    .name = "inspect",
    .operands = "[SOURCE... | compile_commands.json]",
    .summary = "Advise from the source and the compilers, without running",
    .takes = OV_TAKES_SOURCES | OV_TAKES_LINKS | OV_TAKES_TARGET,
    .run = run,
};
