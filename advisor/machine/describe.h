/* This computer as a study records it. */
#pragma once

#include "machine/topology.h"
#include "model/machine.h"

/* `cpu_quota` is in CPUs, NAN for none. */
OvMachine *ov_machine_describe(const OvTopology *topology, double cpu_quota);

/* The thread counts worth trying, from most to fewest: every hardware thread, every core, a
 * package, then halves. Items are long. */
GArray *ov_machine_thread_counts(const OvMachine *machine);

/* Text that differs between processors for which -march=native may differ. */
const char *ov_cpu_fingerprint(void);

/* Those NAME=VALUE of our environment that match a regular expression. */
GStrv ov_inherited_settings(const char *pattern);

/* Fails if this process runs under a user-mode emulator, where no time says anything about speed.
 * Kernels before 6.1 do not let that be seen. `root` holds proc/: "/" but in tests. */
bool ov_machine_is_real(const OvMachine *machine, const char *root, GError **error);
