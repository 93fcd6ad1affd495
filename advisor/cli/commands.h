/* One for each command, in the file of its name. */
#pragma once

#include "base/host.h"
#include "cli/options.h"

enum {
    OV_EXIT_OK = 0,
    OV_EXIT_FAILURE = 1,
    OV_EXIT_USAGE = 2,
    OV_EXIT_SIGNAL = 128, /* plus the signal's number */
};

/* A stop signal that `host` got goes first. `host` may be NULL. */
int ov_exit_code(OvHost *host, bool succeeded);

extern const OvSubcommand ov_advise_command;
extern const OvSubcommand ov_inspect_command;
extern const OvSubcommand ov_profile_command;
extern const OvSubcommand ov_scale_command;
extern const OvSubcommand ov_compare_command;
extern const OvSubcommand ov_bench_command;
extern const OvSubcommand ov_report_command;
extern const OvSubcommand ov_apply_command;
extern const OvSubcommand ov_wrap_subcommand;
extern const OvSubcommand ov_history_command;
extern const OvSubcommand ov_export_command;
extern const OvSubcommand ov_import_command;
extern const OvSubcommand ov_forget_command;
extern const OvSubcommand ov_doctor_command;
extern const OvSubcommand ov_explain_command;
extern const OvSubcommand ov_schema_command;

/* In the order of the help; ends with NULL. */
extern const OvSubcommand *const ov_commands[];

/* NULL if there is none, or no name. */
const OvSubcommand *ov_command_named(const char *name);

/* "advise, profile", "every command", and so on. */
char *ov_commands_taking(const OvOption *option);
