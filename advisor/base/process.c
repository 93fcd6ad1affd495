#include "base/process.h"

#include "base/files.h"
#include "base/words.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUT_OF_DISK "ran out of disk space; set TMPDIR to a directory with more room"

/* It is read into memory. */
static const long MOST_CAPTURED_BYTES = 128L << 20;

static const int STOP_LAG_MS = 500;

struct OvProcess {
    OvHost *host;
    char *name;
    GPid launcher;
    int socket;
    double stop_grace_s;
    bool runs_program;
};

const char *ov_env_value(char *const *changes, const char *name)
{
    const char *value = g_getenv(name);
    size_t length = strlen(name);
    for (; changes && *changes; changes++) {
        if (strcspn(*changes, "=") == length && g_str_has_prefix(*changes, name)) {
            value = (*changes)[length] ? *changes + length + 1 : NULL;
        }
    }
    return value;
}

void ov_env_preload(GStrv *changes, const char *library)
{
    const char *others = ov_env_value(*changes, "LD_PRELOAD");
    ov_words_addf(changes, "LD_PRELOAD=%s%s%s", others ? others : "", others ? ":" : "", library);
}

static const char *or_null_device(const char *path)
{
    return path ? path : "/dev/null";
}

static GStrv launcher_argv(const OvHost *host, const OvCommand *command)
{
    GStrv argv = NULL;
    g_autofree char *launcher = ov_host_helper_path(host, "ov-launch");
    ov_words_add(&argv, launcher);
    const char *executable = command->executable ? command->executable : command->argv[0];
    ov_words_add(&argv, command->through ? command->through[0] : executable);
    ov_words_add(&argv, command->directory ? command->directory : ".");
    ov_words_add(&argv, or_null_device(command->stdin_path));
    ov_words_add(&argv, or_null_device(command->stdout_path));
    ov_words_add(&argv, or_null_device(command->stderr_path));
    ov_words_addf(&argv, "%.0f", ceil(command->timeout_s * 1e3));
    ov_words_add(&argv, command->large_stack ? "1" : "0");
    ov_words_add(&argv, command->through ? "1" : "0");
    ov_words_addf(&argv, "%ld",
                  command->most_output_bytes > 0 ? command->most_output_bytes
                                                 : OV_MOST_OUTPUT_BYTES);
    ov_words_add(&argv, command->more_output ? command->more_output : "");
    if (!command->runs_program) {
        /* What a tool that is ended leaves there goes with the scratch directory. */
        g_autofree char *scratch = ov_host_helper_path(host, "");
        ov_words_addf(&argv, "TMPDIR=%s", scratch);
    }
    if (g_getenv("LD_PRELOAD")) {
        ov_words_addf(&argv, "LD_PRELOAD=%s", g_getenv("LD_PRELOAD"));
    }
    if (command->through) {
        ov_words_add(&argv, "--");
        ov_words_extend(&argv, command->through);
        ov_words_add(&argv, executable);
    }
    ov_words_extend(&argv, command->env);
    ov_words_add(&argv, "--");
    ov_words_extend(&argv, command->argv);
    return argv;
}

OvProcess *ov_process_hold(OvHost *host, const OvCommand *command, GError **error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0) {
        ov_fail_errno(error, "cannot start %s", command->argv[0]);
        return NULL;
    }
    g_autoptr(OvProcess) process = g_new0(OvProcess, 1);
    *process = (OvProcess){host,       g_strdup(command->argv[0]), 0,
                           sockets[0], command->stop_grace_s,      command->runs_program};
    g_auto(GStrv) argv = launcher_argv(host, command);
    /* The launcher passes LD_PRELOAD on, but does not load it. */
    g_auto(GStrv) env =
        g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    const int sources[] = {sockets[1], ov_host_lifeline_fd(host)};
    const int targets[] = {OV_LAUNCH_FD, OV_LAUNCH_LIFELINE_FD};
    /* To close descriptors, GLib would fork, and copy the page tables of all that we hold. */
    const GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)argv, (const char *const *)env, flags, NULL, NULL, -1, -1, -1,
        sources, targets, G_N_ELEMENTS(targets), &process->launcher, NULL, NULL, NULL, error);
    close(sockets[1]);
    if (!started) {
        g_prefix_error(error, "TMPDIR must name a directory where programs may run: ");
        return NULL;
    }
    return g_steal_pointer(&process);
}

pid_t ov_process_launcher_pid(const OvProcess *process)
{
    return process->launcher;
}

void ov_process_release(OvProcess *process)
{
    send(process->socket, "", 1, MSG_NOSIGNAL);
}

int ov_process_done_fd(const OvProcess *process)
{
    return process->socket;
}

/* A script or a launcher that outlives its child tells of the signal by its exit code. */
static bool was_stopped(const OvExit *ending)
{
    const int shell_offset = 128;
    int signal = ending->code > shell_offset ? ending->code - shell_offset : ending->signal;
    return !ending->timed_out && (signal == SIGTERM || signal == SIGKILL);
}

bool ov_process_wait(OvProcess *process, OvExit *ending, GError **error)
{
    struct pollfd watched[] = {{ov_host_stop_fd(process->host), POLLIN, 0},
                               {process->socket, POLLIN, 0}};
    while (poll(watched, G_N_ELEMENTS(watched), -1) < 0 && errno == EINTR) {
    }
    int grace_ms = (int)(process->stop_grace_s * 1e3);
    if (watched[0].revents && (grace_ms == 0 || poll(&watched[1], 1, grace_ms) <= 0)) {
        return ov_fail(error, OV_ERROR_INTERRUPTED, "interrupted");
    }
    bool has_ending = recv(process->socket, ending, sizeof *ending, 0) == sizeof *ending;
    /* Slurm and systemd stop a job's processes one by one. To be ended just before us is no crash.
     */
    if ((!has_ending || was_stopped(ending)) && poll(&watched[0], 1, STOP_LAG_MS) > 0) {
        return ov_fail(error, OV_ERROR_INTERRUPTED, "interrupted");
    }
    if (!has_ending) {
        return ov_fail(error, OV_ERROR_SYSTEM, "the process that watched %s was killed",
                       process->name);
    }
    errno = ending->start_errno;
    if (errno == ENOSPC || errno == EDQUOT ||
        (ending->limit == OV_LIMIT_DISK && !process->runs_program)) {
        return ov_fail(error, OV_ERROR_FULL, "%s " OUT_OF_DISK, process->name);
    }
    return errno == 0 || ov_fail_errno(error, "cannot start %s", process->name);
}

void ov_process_free(OvProcess *process)
{
    if (!process) {
        return;
    }
    shutdown(process->socket, SHUT_RDWR);
    close(process->socket);
    while (process->launcher > 0 && waitpid(process->launcher, NULL, 0) < 0 && errno == EINTR) {
    }
    g_free(process->name);
    g_free(process);
}

bool ov_process_run(OvHost *host, const OvCommand *command, OvExit *ending, GError **error)
{
    if (ov_host_stop_signal(host) && command->stop_grace_s == 0) {
        return ov_fail(error, OV_ERROR_INTERRUPTED, "interrupted");
    }
    g_autoptr(OvProcess) process = ov_process_hold(host, command, error);
    if (!process) {
        return false;
    }
    ov_process_release(process);
    return ov_process_wait(process, ending, error);
}

char *ov_process_capture(OvHost *host, const OvCommand *command, OvExit *ending, GError **error)
{
    g_autofree char *directory = ov_host_make_directory(host, "capture", error);
    if (!directory) {
        return NULL;
    }
    g_autofree char *path = g_build_filename(directory, "output", NULL);
    OvCommand captured = *command;
    captured.stdout_path = captured.stderr_path = path;
    captured.most_output_bytes = MOST_CAPTURED_BYTES;
    g_auto(GStrv) env = command->runs_program ? NULL : g_strdupv(OV_WORDS("LD_PRELOAD"));
    ov_words_extend(&env, command->env);
    captured.env = env;
    char *text = NULL;
    if (ov_process_run(host, &captured, ending, error)) {
        g_file_get_contents(path, &text, NULL, error);
    }
    ov_tree_remove(directory);
    return text;
}

char *ov_exit_describe(const OvExit *ending)
{
    static const char *const PAST_LIMIT[] = {
        [OV_LIMIT_OUTPUT] = "printed too much, and was stopped",
        [OV_LIMIT_DISK] = OUT_OF_DISK,
        [OV_LIMIT_MEMORY] = "was stopped, as the computer was almost out of memory",
    };
    if (ending->limit) {
        return g_strdup(PAST_LIMIT[ending->limit]);
    }
    if (ending->signal == SIGKILL) {
        return g_strdup_printf("was killed by signal 9 at %ld MiB, perhaps for being out of memory",
                               (long)(ending->peak_kib >> 10));
    }
    if (ending->timed_out) {
        return g_strdup_printf("was still running after %.3g s", ending->wall_s);
    }
    if (ending->signal) {
        return g_strdup_printf("was killed by signal %d (%s)", ending->signal,
                               g_strsignal(ending->signal));
    }
    return g_strdup_printf("exited with code %d", ending->code);
}
