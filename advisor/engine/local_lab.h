/* The lab of real compilers and real runs on this computer. */
#pragma once

#include "engine/lab.h"

/* It works only as the `lab` member of an OvWorkspace. */
OvLab ov_local_lab(void);
