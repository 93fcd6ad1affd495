#include "cli/commands.h"

#include "base/words.h"

const OvSubcommand *const ov_commands[] = {
    &ov_advise_command,
    &ov_inspect_command,
    &ov_profile_command,
    &ov_scale_command,
    &ov_compare_command,
    &ov_bench_command,
    &ov_report_command,
    &ov_apply_command,
    &ov_wrap_subcommand,
    &ov_history_command,
    &ov_export_command,
    &ov_import_command,
    &ov_forget_command,
    &ov_doctor_command,
    &ov_explain_command,
    &ov_schema_command,
    NULL,
};

const OvSubcommand *ov_command_named(const char *name)
{
    for (const OvSubcommand *const *command = ov_commands; name && *command; command++) {
        if (g_str_equal((*command)->name, name)) {
            return *command;
        }
    }
    return NULL;
}

char *ov_commands_taking(const OvOption *option)
{
    g_auto(GStrv) takers = NULL;
    g_auto(GStrv) others = NULL;
    for (const OvSubcommand *const *command = ov_commands; *command; command++) {
        ov_words_add(ov_command_takes(*command, option) ? &takers : &others, (*command)->name);
    }
    return ov_words_count(others) > 1
               ? g_strjoinv(", ", takers)
               : g_strjoin(" but ", "every command", others ? *others : NULL, NULL);
}

int ov_exit_code(OvHost *host, bool succeeded)
{
    int stop_signal = host ? ov_host_stop_signal(host) : 0;
    return stop_signal ? OV_EXIT_SIGNAL + stop_signal : succeeded ? OV_EXIT_OK : OV_EXIT_FAILURE;
}
