#include "engine/import.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "db/store.h"
#include "report/exchange.h"

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    if (!options->operands) {
        ov_fail(error, OV_ERROR_USAGE,
                "import needs an export, a study's JSON, or a ONE View folder or table; - is "
                "standard input");
        return OV_EXIT_USAGE;
    }
    if (!ov_destination_choose_for_study(options, &destination, error)) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(GPtrArray) parcels = ov_parcels_read(options->operands, error);
    if (parcels && parcels->len != 1 && !ov_destination_suits_listing(&destination, error)) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvStore) store = parcels ? ov_store_open(options->database, true, error) : NULL;
    g_autoptr(GPtrArray) arrivals = store ? ov_store_import(store, parcels, error) : NULL;
    if (!arrivals) {
        g_prefix_error(error, "nothing was imported: ");
        return OV_EXIT_FAILURE;
    }
    const OvArrival *last = arrivals->pdata[arrivals->len - 1];
    if (arrivals->len == 1 && !options->quiet) {
        g_autofree char *outcome = ov_arrival_sentence(last);
        fprintf(stderr, "%s\n", outcome);
    }
    g_autoptr(OvStudy) study = ov_store_load_study(store, last->study, error);
    return study && ov_destination_write(
                        &destination, ov_report_arrivals(arrivals, study, destination.style), error)
               ? OV_EXIT_OK
               : OV_EXIT_FAILURE;
}

const OvSubcommand ov_import_command = {
    .name = "import",
    .operands = "PATH...",
    .summary = "Store the studies of exports, JSON reports or MAQAO ONE View",
    .run = run,
};
