#include "engine/doctor.h"
#include "cli/commands.h"
#include "cli/output.h"

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    if (options->operands) {
        ov_fail(error, OV_ERROR_USAGE, "doctor takes no arguments; leave out %s",
                options->operands[0]);
        return OV_EXIT_USAGE;
    }
    if (!ov_destination_choose(options, &destination, error)) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvHost) host = ov_host_new(error);
    g_autoptr(GPtrArray) found = host ? ov_doctor(host, options->database, error) : NULL;
    if (host && ov_host_stop_signal(host)) {
        return OV_EXIT_SIGNAL + ov_host_stop_signal(host);
    }
    return found && ov_destination_write(&destination,
                                         ov_report_capabilities(found, destination.style), error)
               ? OV_EXIT_OK
               : OV_EXIT_FAILURE;
}

const OvSubcommand ov_doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Show what this machine offers, what it lacks, and how to get it",
    .run = run,
};
