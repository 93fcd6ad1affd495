/* Arguments of make that may turn a project's build into a variant's. */
#pragma once

#include "engine/project/project.h"

typedef struct OvMakeVariables OvMakeVariables;
void ov_make_variables_free(OvMakeVariables *variables);

/* GStrv items of NAME=VALUE words, the plainest first. `command` rebuilds everything. */
GPtrArray *ov_make_recipes(OvProject *project, const char *command, const OvOverride *override);

/* `value` is flags in a build file. It loses the dropped ones, and gets `added` at its end. */
char *ov_flags_text_changed(const char *value, const OvOverride *override, char *const *added);
