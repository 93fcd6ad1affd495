#include "base/embedded.h"
#include "cli/commands.h"
#include "cli/output.h"

static int run(const OvOptions *options, GError **error)
{
    OvDestination destination;
    if (options->format && !g_str_equal(options->format, "json")) {
        ov_fail(error, OV_ERROR_USAGE, "the schema is always JSON; leave out --format");
        return OV_EXIT_USAGE;
    }
    const OvEmbeddedFile *schema = ov_embedded_file("advisor/report/ovadvise.schema.json");
    return ov_destination_choose(options, &destination, error) &&
                   ov_destination_write(&destination, g_strdup(schema->start), error)
               ? OV_EXIT_OK
               : OV_EXIT_FAILURE;
}

const OvSubcommand ov_schema_command = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of every command's JSON",
    .run = run,
};
