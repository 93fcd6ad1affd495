#include "base/words.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "db/store.h"

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    if (ov_words_count(options->operands) > 1) {
        ov_fail(error, OV_ERROR_USAGE, "history looks for one text; quote it if it has spaces");
        return OV_EXIT_USAGE;
    }
    if (!ov_destination_choose(options, &destination, error)) {
        return OV_EXIT_USAGE;
    }
    const char *text = options->operands ? options->operands[0] : "";
    text += g_str_has_prefix(text, "./") ? 2 : 0; /* sources are stored without it */
    g_autoptr(OvStore) store = ov_store_open(options->database, false, error);
    g_autoptr(GPtrArray) found = store ? ov_store_history(store, text, error) : NULL;
    return found && ov_destination_write(&destination, ov_report_history(found, destination.style),
                                         error)
               ? OV_EXIT_OK
               : OV_EXIT_FAILURE;
}

const OvSubcommand ov_history_command = {
    .name = "history",
    .operands = "[TEXT]",
    .summary = "List stored studies, or those with TEXT in a source, directory or host",
    .run = run,
};
