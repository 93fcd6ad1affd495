#include "base/words.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "db/store.h"

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    long id = OV_UNKNOWN;
    if (ov_words_count(options->operands) > 1) {
        ov_fail(error, OV_ERROR_USAGE, "report shows one study; give one number, or none");
        return OV_EXIT_USAGE;
    }
    if (!ov_destination_choose_for_study(options, &destination, error) ||
        (options->operands &&
         !ov_parse_count("a study's id", options->operands[0], 0, G_MAXINT32, &id, error))) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvStore) store = ov_store_open(options->database, false, error);
    g_autoptr(OvStudy) study = store ? ov_store_load_study(store, id, error) : NULL;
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
