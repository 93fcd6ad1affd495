/* Finds the steps of a shell command that call a build tool, to give them more arguments. It knows
 * only the usual ways to write them, so what is made with it must be tried. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OV_STEP_MAKE,
    OV_STEP_NINJA,
    OV_STEP_CMAKE_CONFIGURE,
    OV_STEP_CMAKE_BUILD,
} OvStepKind;

/* The command with `arguments`, quoted, at the end of the last such step; NULL if it has none. */
char *ov_step_extend(const char *command, OvStepKind kind, char *const *arguments);

/* The same for each such step that does not clean. */
char *ov_steps_extend(const char *command, OvStepKind kind, char *const *arguments);

/* As ov_step_extend, but the step with the arguments comes first and then as it was. */
char *ov_step_precede(const char *command, OvStepKind kind, char *const *arguments);

/* The command so that it leaves the user's shell where it was. */
char *ov_command_contained(const char *command);
