#include "cli/commands.h"
#include "cli/console.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const OvSubcommand *const COMMANDS[] = {
    &ov_advise_command,  &ov_inspect_command, &ov_profile_command, &ov_scale_command,
    &ov_compare_command, &ov_bench_command,   &ov_report_command,  &ov_apply_command,
    &ov_history_command, &ov_export_command,  &ov_import_command,  &ov_forget_command,
    &ov_doctor_command,  &ov_explain_command, &ov_schema_command,
};

static const OvSubcommand *command_named(const char *name)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(COMMANDS[i]->name, name)) {
            return COMMANDS[i];
        }
    }
    return NULL;
}

static void print_help(const OvSubcommand *command, bool list_commands)
{
    g_autofree char *help = ov_options_help(command);
    fputs(help, stdout);
    if (list_commands) {
        puts("\nCommands (advise is the default; each has its own --help):");
        for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
            printf("  %-8s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
        }
    }
}

static int run(char **arguments, GError **error)
{
    /* The command may follow options, as in `ovadvise --db FILE history`. */
    g_auto(GStrv) rest =
        g_strdupv(arguments);
    char **first_operand = ov_first_operand(rest);
    const OvSubcommand *named = command_named(*first_operand);
    if (named) {
        g_free(*first_operand);
        memmove(first_operand, first_operand + 1,
                (g_strv_length(first_operand + 1) + 1) * sizeof *rest);
    } else if (*first_operand && !strpbrk(*first_operand, "./")) {
        ov_fail(error, OV_ERROR_USAGE,
                "%s is neither a command nor a source file. See "
                "`ovadvise --help`",
                *first_operand);
        return OV_EXIT_USAGE;
    }
    const OvSubcommand *command = named ? named : &ov_advise_command;
    g_auto(OvOptions) options = {0};
    if (!ov_options_parse(command, rest, &options, error)) {
        return OV_EXIT_USAGE;
    }
    if (options.help) {
        print_help(command, !named);
    } else if (options.version) {
        puts("ovadvise " OV_VERSION);
    } else {
        return command->run(&options, error);
    }
    return OV_EXIT_OK;
}

int main(int argc, char **argv)
{
    /* A closed pipe must not end us before we have cleaned up. */
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(GError) error = NULL;
    int code = run(argv + (argc > 0), &error);
    if (error) {
        ov_console_error(error->message);
    }
    return g_error_matches(error, OV_ERROR, OV_ERROR_USAGE) ? OV_EXIT_USAGE : code;
}
