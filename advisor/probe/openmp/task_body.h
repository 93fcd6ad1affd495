/* Times the tasks of code compiled by gcc. */
#pragma once

#include "probe/openmp/runtime.h"

/* A function that runs `body` as a timed task. A task's data cannot carry `body` for us, since the
 * runtime copies it and writes into it. */
OvBody *ov_task_body_timed(OvBody *body);
