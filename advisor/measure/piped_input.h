/* Keeps what a pipe or a device gives for --stdin, so that every run can read it. */
#pragma once

#include "base/host.h"

/* Copies `from` to its end. Fails if that takes too much room, or we are asked to stop. */
bool ov_piped_input_keep(const OvHost *host, const char *from, const char *to, GError **error);
