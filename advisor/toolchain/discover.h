/* Finds the compilers that a study will use. */
#pragma once

#include "toolchain/compiler.h"
#include "toolchain/family.h"

typedef struct {
    GPtrArray *owned;     /* OvCompiler */
    OvCompiler *baseline; /* $CC, $CXX or $FC, else the system's */
    GStrv baseline_flags; /* the rest of that variable, as in CC="gcc -m64" */
    GPtrArray *searched;  /* OvCompiler: those named, else the newest working one of each family */
} OvToolchain;

/* `names` are drivers, paths or families. One that does not work is an error; a family that is
 * installed, was not asked for and does not work is a warning. `driver` is the baseline's, where a
 * project's build has chosen one, and else NULL. */
OvToolchain *ov_toolchain_find(OvHost *host, const OvWorkload *workload, const char *driver,
                               char *const *names, GPtrArray *warnings, GError **error);
void ov_toolchain_free(OvToolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvToolchain, ov_toolchain_free)

/* The drivers on the PATH that are called `plain` or `plain`-VERSION, newest first, each file once.
 */
GStrv ov_driver_versions(OvHost *host, const char *plain);

/* A family's drivers for one language on the PATH, newest first, each file once. */
GStrv ov_installed_drivers(OvHost *host, const char *family, OvLanguage language);
