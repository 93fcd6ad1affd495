#include "cli/commands.h"
#include "cli/config.h"
#include "cli/console.h"
#include "cli/output.h"
#include "db/store.h"
#include "report/hints.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_help(const OvSubcommand *command, bool list_commands)
{
    g_autofree char *help = ov_options_help(command);
    fputs(help, stdout);
    if (list_commands) {
        puts("\nCommands (advise is the default; each has its own --help):");
        for (size_t i = 0; ov_commands[i]; i++) {
            printf("  %-8s %s\n", ov_commands[i]->name, ov_commands[i]->summary);
        }
    }
}

static int run_configured(const OvSubcommand *command, OvOptions *options, GError **error)
{
    bool quiet = options->quiet; /* a file cannot hide that it is used */
    g_auto(OvConfig) config = {0};
    if (!ov_config_apply(command, options, &config, error)) {
        return OV_EXIT_USAGE;
    }
    for (char **warning = config.warnings; warning && *warning; warning++) {
        ov_console_warning(*warning);
    }
    g_autofree char *used = ov_config_describe(&config);
    if (used && !quiet) {
        ov_console_note(used);
    }
    if (!options->database) {
        options->database = ov_store_default_path();
    }
    int code = command->run(options, error);
    ov_config_locate(&config, error);
    if (*error) {
        g_autofree char *message = (*error)->message;
        (*error)->message = ov_hints_for_database(message, ov_unusual_database(options));
    }
    return code;
}

static int run(char **arguments, GError **error)
{
    /* The command may follow options, as in `ovadvise --db FILE history`. */
    g_auto(GStrv) rest =
        g_strdupv(arguments);
    char **first_operand = ov_first_operand(rest);
    const OvSubcommand *named = ov_command_named(*first_operand);
    if (named) {
        g_free(*first_operand);
        memmove(first_operand, first_operand + 1,
                (g_strv_length(first_operand + 1) + 1) * sizeof *rest);
    } else if (*first_operand && !strpbrk(*first_operand, "./")) {
        ov_fail(error, OV_ERROR_USAGE,
                "%s is neither a command nor a source file. See `ovadvise --help`", *first_operand);
        return OV_EXIT_USAGE;
    }
    const OvSubcommand *command = named ? named : &ov_advise_command;
    g_auto(OvOptions) options = {.command_line = arguments};
    if (!ov_options_parse(command, rest, &options, error)) {
        return OV_EXIT_USAGE;
    }
    if (options.help) {
        print_help(command, !named);
    } else if (options.version) {
        puts("ovadvise " OV_VERSION);
    } else {
        return run_configured(command, &options, error);
    }
    return OV_EXIT_OK;
}

/* Or the first file that we open would take a closed stream's place, and get what is printed. */
static void open_closed_streams(void)
{
    int fd = 0;
    do {
        fd = open("/dev/null", O_RDWR);
    } while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0) {
        close(fd);
    }
}

int main(int argc, char **argv)
{
    /* A closed pipe must not end us before we have cleaned up. */
    signal(SIGPIPE, SIG_IGN);
    open_closed_streams();
    g_autoptr(GError) error = NULL;
    int code = run(argv + (argc > 0), &error);
    if (error) {
        ov_console_error(error->message);
    }
    return g_error_matches(error, OV_ERROR, OV_ERROR_USAGE) ? OV_EXIT_USAGE : code;
}
