/* Finds the compilers that a study will use. */
#pragma once

#include "toolchain/compiler.h"

typedef struct {
    GPtrArray *owned;     /* OvCompiler */
    OvCompiler *baseline; /* $CC, $CXX or $FC, else the system's */
    GStrv baseline_flags; /* the rest of that variable, as in CC="gcc -m64" */
    GPtrArray *searched;  /* OvCompiler: those named, else the newest working one of each family */
} OvToolchain;

/* `names` are drivers, paths or families. One that does not work is an error; a family that is
 * installed, was not asked for and does not work is a warning. */
OvToolchain *ov_toolchain_find(OvHost *host, const OvWorkload *workload, char *const *names,
                               GPtrArray *warnings, GError **error);
void ov_toolchain_free(OvToolchain *toolchain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvToolchain, ov_toolchain_free)

/* The families that are looked for. */
GStrv ov_compiler_families(void);

/* A family's usual driver for one language, such as g++; NULL if it has none. */
char *ov_plain_driver(const char *family, OvLanguage language);

/* A family's drivers for one language on the PATH, newest first, each file once. */
GStrv ov_installed_drivers(OvHost *host, const char *family, OvLanguage language);
