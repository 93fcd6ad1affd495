/* The built-in kernels: which to run, how large, and their sources on disk. */
#pragma once

#include "base/host.h"
#include "model/kernel.h"
#include "model/machine.h"

/* Every OvKernel. */
GPtrArray *ov_kernels_list(void);

/* The OvKernel items that `names` ask for, those for roofs first. A name is a kernel's, the start
 * of several, "roofs", or a Matrix Market file, whose absolute path goes to `matrix`. With no
 * names, all that need no file. Anything else is OV_ERROR_USAGE. */
GPtrArray *ov_kernels_choose(char *const *names, bool quick, char **matrix, GError **error);

/* Writes all their sources into a new directory. */
char *ov_kernels_unpack(OvHost *host, GError **error);

/* A list from the kernel's group; `variant` is optional, and adds the key's own for it. */
GStrv ov_kernel_words(const OvKernel *kernel, const char *key, const char *variant);

bool ov_kernel_takes_file(const OvKernel *kernel);

/* The size to ask for, for a team of `threads`; OV_UNKNOWN if it takes none. */
long ov_kernel_bytes(const OvKernel *kernel, const OvMachine *machine, long threads, bool quick);

/* False if that size would not measure the cache that the kernel is for. One size serves all teams,
 * and a small team may reach only a part of the last cache. */
bool ov_kernel_fits(const OvKernel *kernel, const OvMachine *machine, long threads, long bytes);

/* What the cache that it fits in holds for the whole team; OV_UNKNOWN if it spills to memory. */
long ov_kernel_reach(const OvKernel *kernel, const OvMachine *machine, long threads);
