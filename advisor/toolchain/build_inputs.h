/* What a build depends on, for the cache. */
#pragma once

#include "toolchain/compiler.h"

/* A digest of all but files that decides a build: compiler, flags, names, environment, CPU. */
char *ov_build_key(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags);

/* The files read by the build in `directory`: sources, headers, libraries and drivers. It holds a
 * make rule N.d for each C or C++ source N, and the linker's list in `linked`. NULL if any of
 * them cannot be read. */
GStrv ov_build_inputs(const OvWorkload *workload, const OvCompiler *compiler, char *const *flags,
                      const char *directory);

/* The files that a make rule depends on, as compilers write one for -M. */
GStrv ov_make_rule_prerequisites(const char *rule);

/* A digest of a compiler's command, of `context`, and of all else but files that bears on it. */
char *ov_command_key(const OvCompiler *compiler, char *command, char *context);

/* The files outside `directory` that the linker's trace there names; NULL if there is no trace. */
GStrv ov_linked_files(const char *directory, const char *working_directory);
