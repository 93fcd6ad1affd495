/* The user's own build, in place, under the shim. */
#pragma once

#include "base/process.h"
#include "engine/project/invocation.h"

/* `driver` names a compiler in place of the build's, or is NULL. The command keeps our streams. One
 * that succeeds without compiling anything is an error. */
bool ov_wrap_build(OvHost *host, char *const *argv, const char *driver, OvOverride changes,
                   OvExit *ending, GError **error);
