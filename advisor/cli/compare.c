#include "engine/compare.h"
#include "cli/commands.h"
#include "cli/filter.h"
#include "cli/output.h"
#include "cli/run_study.h"

static int compare_stored(const OvOptions *options, GError **error)
{
    OvDestination destination;
    g_autoptr(GArray) ids = ov_ids_parse(options->operands, error);
    if (!ids || !ov_destination_choose_for_study(options, &destination, error)) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvStudy) study = ov_compare_stored(options->database, ids, error);
    return study && ov_destination_write(&destination, ov_report_study(study, destination.style),
                                         error)
               ? OV_EXIT_OK
               : OV_EXIT_FAILURE;
}

static int run(const OvOptions *options, GError **error)
{
    return ov_operands_are_ids(options) ? compare_stored(options, error)
                                        : ov_run_study(&ov_compare_kind, options, error);
}

const OvSubcommand ov_compare_command = {
    .name = "compare",
    .operands = "VERSION... [-- ARGUMENTS] | ID...",
    .summary = "Set versions, compilers and flags, or stored studies, side by side",
    .takes = OV_TAKES_PROGRAM,
    .run = run,
};
