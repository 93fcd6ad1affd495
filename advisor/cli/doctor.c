#include "engine/doctor.h"
#include "cli/commands.h"
#include "cli/output.h"

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    if (!ov_destination_choose(options, &destination, error)) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvHost) host = ov_host_new(error);
    g_autoptr(GPtrArray) found = host ? ov_doctor(host, options->database, error) : NULL;
    return ov_exit_code(
        host, found && !ov_host_stop_signal(host) &&
                  ov_destination_write(&destination,
                                       ov_report_capabilities(found, destination.style), error));
}

const OvSubcommand ov_doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Show what this machine offers, what it lacks, and how to get it",
    .run = run,
};
