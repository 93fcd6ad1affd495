#include "cli/commands.h"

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
