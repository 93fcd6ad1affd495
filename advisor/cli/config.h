/* ovadvise.ini: the options of a project, for those that the command line leaves out. */
#pragma once

#include "cli/options.h"

typedef struct {
    char *path;       /* NULL if there is no file */
    GArray *settings; /* the OvSetting items that went into the options */
    GStrv warnings;
} OvConfig;

/* Reads and checks the whole file, and fills `options` from the part that serves `command`. */
bool ov_config_apply(const OvSubcommand *command, OvOptions *options, OvConfig *config,
                     GError **error);

/* "using ovadvise.ini: sources, budget"; NULL if nothing of it was used. */
char *ov_config_describe(const OvConfig *config);

/* If `error` is about a value from the file, puts the file and the line before its message. */
void ov_config_locate(const OvConfig *config, GError **error);

void ov_config_clear(OvConfig *config);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvConfig, ov_config_clear)
