#include "cli/commands.h"
#include "cli/filter.h"
#include "cli/output.h"

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    if (!ov_destination_choose_for_study(options, &destination, error)) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvStudy) study = ov_named_study_load(options, error);
    return study && ov_destination_write(&destination, ov_report_study(study, destination.style),
                                         error)
               ? OV_EXIT_OK
               : OV_EXIT_FAILURE;
}

const OvSubcommand ov_report_command = {
    .name = "report",
    .operands = "[ID]",
    .summary = "Show a stored study again, the latest by default",
    .run = run,
};
