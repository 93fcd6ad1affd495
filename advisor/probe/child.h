/* Starting and timing one child, for ov-launch and ov-rank. */
#pragma once

#include "probe/launch.h"

#include <stdbool.h>
#include <sys/types.h>

double ov_now_s(void);
bool ov_redirect(int target, const char *path, int flags);

/* Applies the changes up to "--", and returns the program's argv, which follows them. */
char **ov_change_environment(char **change);

/* Returns the child's id, or -1 with errno set. It leads a process group, and dies with us. */
pid_t ov_child_start(const char *executable, char **program_argv);

/* These fill in their parts of `ending`. `status` is that of waitpid. */
void ov_child_ended(int status, OvExit *ending);
void ov_children_usage(OvExit *ending);
