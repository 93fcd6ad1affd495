/* What one invocation holds on this computer: a scratch directory and the signals that stop it. */
#pragma once

#include "base/error.h"

typedef struct OvHost OvHost;

/* Create it before any thread: from here until ov_host_free, SIGINT, SIGTERM, SIGHUP and SIGQUIT
 * no longer end the process, and fail every wait with OV_ERROR_INTERRUPTED. */
OvHost *ov_host_new(GError **error);

/* Removes the scratch directory. */
void ov_host_free(OvHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvHost, ov_host_free)

/* A new, empty directory in the scratch directory. Safe from any thread. */
char *ov_host_make_directory(OvHost *host, const char *purpose, GError **error);

/* The path of `name` in the scratch directory, where the helpers from probe/ are. Whatever TMPDIR
 * is, the path suits LD_PRELOAD, PATH and compilers. */
char *ov_host_helper_path(const OvHost *host, const char *name);

/* If we are killed, the scratch directory goes once every process has closed this. */
int ov_host_lifeline_fd(const OvHost *host);

/* The signal that asked us to stop, or 0. */
int ov_host_stop_signal(const OvHost *host);

/* Readable, and stays so, once there is a stop signal. For poll only. */
int ov_host_stop_fd(const OvHost *host);
