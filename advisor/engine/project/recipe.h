/* The command with which the user builds a variant of their project. */
#pragma once

#include "engine/project/project.h"

/* In the project's own terms, if a rehearsal shows that to give the compilers exactly these flags;
 * else through `ovadvise wrap`. Adds to `caveats`, if given, what the user must do first. */
char *ov_project_recipe(OvProject *project, const OvCompiler *compiler, char *const *flags,
                        bool is_patched, GStrv *caveats);

/* What finding the recipes of a study is expected to take. */
double ov_recipes_cost_s(const OvProject *project);

/* Adds a caveat if sources that the build leaves out include one of the `patched` OvFile items. */
void ov_project_name_unbuilt_users(const OvProject *project, const GPtrArray *patched,
                                   GStrv *caveats);
