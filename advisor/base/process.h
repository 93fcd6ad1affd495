/* Child processes. Each runs under the launcher, so none outlives its run, or us. */
#pragma once

#include "base/host.h"
#include "probe/launch.h"

#include <sys/types.h>

#define OV_MOST_OUTPUT_BYTES (1L << 30)

/* All but `argv` may be left zero. Paths of the three streams are relative to our directory. */
typedef struct {
    char *const *argv;
    const char *executable; /* default: argv[0], looked up on the PATH */
    char *const *env;       /* changes to our environment: NAME=VALUE sets, NAME unsets */
    const char *directory;
    const char *stdin_path; /* each stream defaults to /dev/null; "" keeps ours */
    const char *stdout_path;
    const char *stderr_path;
    double timeout_s;
    double stop_grace_s; /* how long it may go on, and even start, once we are asked to stop */
    bool large_stack;
    long most_output_bytes;  /* on one stream; default: OV_MOST_OUTPUT_BYTES */
    const char *more_output; /* a directory whose files count as one more stream */

    /* It runs the user's program: a full disk is then its OvExit, and not our error. */
    bool runs_program;

    /* A command that starts ov-rank, up to ov-rank's executable (probe/rank.h). It is run in place
     * of the program, with the streams and the limits, and `env` is for the ranks alone. */
    char *const *through;
} OvCommand;

/* What a variable is in a child whose environment has these changes; NULL if unset. */
const char *ov_env_value(char *const *changes, const char *name);

/* Adds the change that preloads `library` after whatever is preloaded already. */
void ov_env_preload(GStrv *changes, const char *library);

/* Fails if the command cannot start, the disk of TMPDIR is full, or we are interrupted. A crash, a
 * timeout or another limit is an OvExit. */
bool ov_process_run(OvHost *host, const OvCommand *command, OvExit *ending, GError **error);

/* Runs a tool, and returns its two streams as one text. The command's own paths are ignored. Unless
 * it `runs_program`, it gets no LD_PRELOAD, whose messages would mix with its answer. */
char *ov_process_capture(OvHost *host, const OvCommand *command, OvExit *ending, GError **error);

/* "exited with code 3", "was killed by signal 11 (Segmentation fault)", ... */
char *ov_exit_describe(const OvExit *ending);

/* The steps of ov_process_run, for a caller that attaches to the process or works while it runs. */
typedef struct OvProcess OvProcess;

/* Starts the launcher, which holds the program back until ov_process_release. */
OvProcess *ov_process_hold(OvHost *host, const OvCommand *command, GError **error);

/* The launcher's id. The program will be its child, and inherits what is attached to it. */
pid_t ov_process_launcher_pid(const OvProcess *process);
void ov_process_release(OvProcess *process);

/* Readable once the program has ended. Poll it beside ov_host_stop_fd. */
int ov_process_done_fd(const OvProcess *process);
bool ov_process_wait(OvProcess *process, OvExit *ending, GError **error);

/* Ends whatever still runs, and returns when it is gone. */
void ov_process_free(OvProcess *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvProcess, ov_process_free)
