/* The lines of an ovadvise.ini, checked against the tables of commands and options. */
#pragma once

#include "cli/options.h"

typedef struct {
    long line;
    const OvSubcommand *command; /* whose group it is in; NULL for the general one */
    const OvOption *option;
    GStrv values; /* what the command line would give: none for a switch that is off */
} OvSetting;

/* Two keys that are no options on the command line. */
extern const OvOption ov_sources_key, ov_arguments_key;

/* These two, then the options; NULL past the end. */
const OvOption *ov_key_at(size_t index);

/* One that only runs another command does not: it is pasted into scripts, and must do as it says.
 */
bool ov_command_reads_settings(const OvSubcommand *command);

/* Whether it takes the project's sources, and with them the general group. */
bool ov_command_takes_sources(const OvSubcommand *command);

/* Every OvSetting, in the file's order. A fault is an OV_ERROR_USAGE that names the line. */
GArray *ov_settings_read(const char *path, GStrv *warnings, GError **error);
