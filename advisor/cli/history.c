#include "report/history.h"
#include "cli/commands.h"
#include "cli/filter.h"
#include "cli/output.h"

enum {
    USUAL_LIMIT = 20,
};

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    g_auto(OvStudyFilter) filter = {0};
    long limit = USUAL_LIMIT;
    if (!ov_destination_choose(options, &destination, error) ||
        !ov_filter_parse(&options->filter, options->operands ? options->operands[0] : NULL, &filter,
                         error) ||
        (options->filter.limit &&
         !ov_parse_count("--limit", options->filter.limit, 0, G_MAXINT32, &limit, error))) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvStore) store = ov_store_open(options->database, false, error);
    g_autoptr(GPtrArray) latest = store ? ov_store_history(store, &filter, limit, error) : NULL;
    g_autoptr(GArray) all = latest ? ov_store_find(store, &filter, error) : NULL;
    if (!all) {
        return OV_EXIT_FAILURE;
    }
    if (destination.style.format == OV_FORMAT_CSV && all->len > latest->len && !options->quiet) {
        fprintf(stderr, "The latest %u of %u studies; --limit 0 lists all.\n", latest->len,
                all->len);
    }
    OvHistory history = {latest, MAX(all->len, latest->len), ov_filter_is_set(&filter),
                         filter.program != NULL};
    return ov_destination_write(&destination, ov_report_history(&history, destination.style), error)
               ? OV_EXIT_OK
               : OV_EXIT_FAILURE;
}

const OvSubcommand ov_history_command = {
    .name = "history",
    .operands = "[TEXT]",
    .summary = "List stored studies, or those with TEXT in a file, folder or host",
    .takes = OV_TAKES_FILTERS | OV_TAKES_LIMIT,
    .run = run,
};
