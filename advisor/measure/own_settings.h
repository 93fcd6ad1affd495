/* The variables that --run, or a script that it names, sets by itself. They win over a variant's.
 * This reads shell text by its usual forms, and runs nothing. */
#pragma once

#include "base/error.h"
#include "model/workload.h"

typedef struct OvOwnSettings OvOwnSettings;

/* Fails with OV_ERROR_USAGE if the command itself fixes the thread count. */
OvOwnSettings *ov_own_settings_read(const OvWorkload *workload, GError **error);
void ov_own_settings_free(OvOwnSettings *own);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvOwnSettings, ov_own_settings_free)

/* Adds an OvWarning for each of a variant's NAME=VALUE `settings` that would not arrive. */
void ov_own_settings_warn(const OvOwnSettings *own, char *const *settings, GPtrArray *warnings);
