/* Runs a project's build under the shim, and makes of each compiler call what a plan says. */
#pragma once

#include "base/process.h"
#include "engine/project/invocation.h"
#include "measure/workdir/relocation.h"

/* All may be left zero. */
typedef struct {
    OvOverride override;
    const OvRelocation *relocation;
    bool adds_debug_information; /* where that is known to leave the optimization level alone */

    /* A directory for what the compilers write. With `spared` it is read, and else filled. */
    const char *shelf;
    GHashTable *spared; /* the sources that need no compiling */

    /* As in OvBuild, for the sources in `rewritten`; the object joins each link. */
    bool (*rewrite_assembly)(const char *path, const char *output_path, GError **error);
    GHashTable *rewritten;
    const char *runtime_object;
} OvBuildPlan;

/* The OvInvocation items as the build made them, in the order that they ended. */
GPtrArray *ov_direct_build(OvHost *host, const OvCommand *command, const OvBuildPlan *plan,
                           OvExit *ending, GError **error);
