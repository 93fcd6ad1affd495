/* Runs a command with the shim preloaded, and decides what each of its processes does. */
#pragma once

#include "base/process.h"

/* A process that is about to enter main; or, if `executable` is "", to write to the file argv[0].
 */
typedef struct {
    pid_t pid;
    char *executable; /* without links */
    char *directory;
    GStrv argv;
    int steps;  /* the commands that it has run for us */
    int code;   /* the exit code of the last of them */
    void *note; /* the director's, borrowed */
} OvShimArrival;

/* Returns an order of probe/shim.h, or NULL to let the process carry on. It is asked again after
 * each command that it has the process run. */
typedef GStrv OvDirect(void *director, OvShimArrival *arrival);

/* As ov_process_run. */
bool ov_shim_run(OvHost *host, const OvCommand *command, OvDirect *direct, void *director,
                 OvExit *ending, GError **error);

GStrv ov_order_run(const char *executable, char *const *argv);
GStrv ov_order_open(const char *path);
GStrv ov_order_exit(int code, const char *message);
