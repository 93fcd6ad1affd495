/* The compiler's command lines: those that we run, and the same build as the user would type it. */
#pragma once

#include "toolchain/compiler.h"

/* Those of the flags that suit the sources of one language. */
GStrv ov_flags_for_language(const OvWorkload *workload, char *const *flags, OvLanguage language);

/* Driver and flags for one source, without the source, -c and -o. */
GStrv ov_compile_words(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags,
                       OvLanguage language);

/* Compiles the C file that a counting build calls, without the program's flags, which may not suit
 * C. */
GStrv ov_runtime_compile_words(const char *driver, const char *source, const char *object);

/* What follows the sources or objects when linking. */
GStrv ov_library_words(const OvWorkload *workload);

/* A shell command that builds workload->executable in the working directory. */
char *ov_build_command(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags);

/* One that only compiles, for sources without a main. */
char *ov_compile_command(const OvWorkload *workload, const OvCompiler *compiler,
                         char *const *flags);

/* The steps of profile-guided optimization around its training run. */
typedef struct {
    GStrv generate_flags;
    GStrv training_env;
    GStrv merge_argv; /* NULL if the profile is used as it was written */
    GStrv use_flags;
} OvPgoPlan;

/* `profile` is a path without an ending. NULL if the compiler lacks any part of it. */
OvPgoPlan *ov_pgo_plan(OvHost *host, OvCompiler *compiler, const char *profile);
void ov_pgo_plan_free(OvPgoPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvPgoPlan, ov_pgo_plan_free)
