/* What the settings that runs inherit from our environment mean for a study. */
#pragma once

#include "model/machine.h"

/* Names those that the offered commands rely on without showing them. Adds OvWarning items. */
void ov_inherited_warn(const OvMachine *machine, long threads, GPtrArray *warnings);

/* Whether they pin threads, which then cannot move to an idle CPU. */
bool ov_inherited_binding(const OvMachine *machine);
