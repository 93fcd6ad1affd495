/* What a build depends on, for the cache. */
#pragma once

#include "toolchain/builder.h"

/* The files that flags name by themselves, after "@" or after "=", as -fprofile-use=FILE does. */
GStrv ov_files_named_by(char *const *flags, const char *working_directory);

/* Whether a source hides among the flags, so that no make rule lists what it includes. */
bool ov_build_has_stray_source(const OvBuild *build);

/* A digest of all but files that decides a build: compiler, flags, names, environment, CPU and
 * patched texts. NULL if the binary would not serve a later study. */
char *ov_build_key(const OvBuild *build);

/* The files in the make rules N.d that `directory` holds for each C or C++ source N. NULL if one is
 * missing. */
GStrv ov_build_compiled_files(const OvWorkload *workload, const char *directory);

/* Those, Fortran's files, the drivers, and the libraries that the linker listed there in `linked`;
 * all outside the overlay. NULL if a list is missing. */
GStrv ov_build_inputs(const OvBuild *build, const char *directory);

/* The files that a make rule depends on, as a compiler in `working_directory` wrote it for -MD.
 * NULL if it cannot be read. */
GStrv ov_make_rule_files(const char *rule_path, const char *working_directory);

/* A digest of a compiler's command, of `context`, and of all else but files that bears on it. */
char *ov_command_key(const OvCompiler *compiler, char *command, char *context);

/* The files outside `directory` that the linker's trace there names; NULL if there is no trace. */
GStrv ov_linked_files(const char *directory, const char *working_directory);
