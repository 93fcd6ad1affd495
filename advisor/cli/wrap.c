#include "engine/project/wrap.h"
#include "base/words.h"
#include "cli/commands.h"

static int run(const OvOptions *options, GError **error)
{
    const OvProgramOptions *program = &options->program;
    const OvWrapOptions *given = &options->wrap;
    g_auto(OvOverride) changes = {0};
    if (options->operands || !program->arguments || program->bare_cflags || program->bare_ldflags) {
        ov_fail(error, OV_ERROR_USAGE,
                "put the flags in --add and the build after --, as in `ovadvise wrap --add -O3 -- "
                "make -B`");
        return OV_EXIT_USAGE;
    }
    if (!ov_parse_flags("--drop", OV_WORDS(given->dropped), &changes.dropped, error) ||
        !ov_parse_flags("--add", OV_WORDS(given->added), &changes.added, error) ||
        !ov_parse_flags("--add-to-link", OV_WORDS(given->added_to_link), &changes.link_flags,
                        error)) {
        return OV_EXIT_USAGE;
    }
    g_autoptr(OvHost) host = ov_host_new(error);
    OvExit ending;
    if (host && ov_wrap_build(host, program->arguments, given->compiler, changes, &ending, error)) {
        return ending.signal ? OV_EXIT_SIGNAL + ending.signal : ending.code;
    }
    return ov_exit_code(host, false);
}

const OvSubcommand ov_wrap_subcommand = {
    .name = "wrap",
    .operands = "-- COMMAND...",
    .summary = "Run a build that takes no flags of yours, with other flags",
    .takes = OV_TAKES_CHANGES,
    .run = run,
};
