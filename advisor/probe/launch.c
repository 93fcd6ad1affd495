/* Starts, times and reaps one program. It is a process of its own because a child inherits its
 * parent's peak memory, and because it still ends the program's children if ovadvise is killed. */
#include "probe/child.h"
#include "probe/common.h"
#include "probe/guards.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GUARD_INTERVAL_MS = 100,
    WAIT_STEP_US = 5000,
};

/* The program gets the three standard streams, and nothing else that was open in ovadvise. */
static void keep_descriptors_from_program(void)
{
    fcntl(OV_LAUNCH_FD, F_SETFD, FD_CLOEXEC);
    DIR *listing = opendir("/proc/self/fd");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > OV_LAUNCH_FD) {
            fcntl(fd, F_SETFD, FD_CLOEXEC);
        }
    }
    if (listing) {
        closedir(listing);
    }
}

/* If memory runs out after all, the kernel should take the program, not the user's other work. */
static void offer_to_oom_killer(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY);
    if (fd >= 0) {
        dprintf(fd, "1000");
        close(fd);
    }
}

/* Done before the clock starts: truncating the last run's output can take a while. */
static bool prepare(char **argv)
{
    const int create = O_WRONLY | O_CREAT | O_TRUNC;
    bool one_stream =
        *argv[OV_LAUNCH_STDOUT] && strcmp(argv[OV_LAUNCH_STDOUT], argv[OV_LAUNCH_STDERR]) == 0;
    offer_to_oom_killer();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (argv[OV_LAUNCH_LARGE_STACK][0] == '1') {
        struct rlimit limit = ov_large_stack_limit();
        setrlimit(RLIMIT_STACK, &limit);
    }
    return ov_redirect(STDIN_FILENO, argv[OV_LAUNCH_STDIN], O_RDONLY) &&
           ov_redirect(STDOUT_FILENO, argv[OV_LAUNCH_STDOUT], create) &&
           (one_stream ? dup2(STDOUT_FILENO, STDERR_FILENO) >= 0
                       : ov_redirect(STDERR_FILENO, argv[OV_LAUNCH_STDERR], create)) &&
           chdir(argv[OV_LAUNCH_DIRECTORY]) == 0;
}

/* Returns when the program has ended, its time is up, it is past a limit, or ovadvise has let go.
 */
static void watch(pid_t program, int signal_fd, double deadline_s, const OvGuards *guards,
                  OvExit *ending)
{
    double guarded_s = ov_now_s();
    for (;;) {
        if ((ov_now_s() - guarded_s) * 1e3 >= GUARD_INTERVAL_MS) {
            guarded_s = ov_now_s();
            ending->limit = ov_guards_check(guards);
        }
        if (ending->limit) {
            return;
        }
        struct pollfd watched[] = {{signal_fd, POLLIN, 0}, {OV_LAUNCH_FD, POLLIN, 0}};
        double left_ms = deadline_s > 0 ? (deadline_s - ov_now_s()) * 1e3 : 1e9;
        if (left_ms <= 0) {
            ending->timed_out = true;
            return;
        }
        if (poll(watched, 2, left_ms < GUARD_INTERVAL_MS ? (int)left_ms + 1 : GUARD_INTERVAL_MS) <=
            0) {
            continue;
        }
        struct signalfd_siginfo received;
        if (watched[1].revents || read(signal_fd, &received, sizeof received) < 0 ||
            received.ssi_signo != SIGCHLD) {
            ending->signal = SIGKILL;
            return;
        }
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == program) {
                ov_child_ended(status, ending);
                return;
            }
        }
    }
}

/* mpirun and srun must end their ranks on other hosts, and remove their shared memory. */
static void ask_to_end(pid_t program)
{
    const double grace_s = 4;
    double deadline_s = ov_now_s() + grace_s;
    if (waitpid(program, NULL, WNOHANG) == 0 && kill(program, SIGTERM) == 0) {
        while (waitpid(program, NULL, WNOHANG) == 0 && ov_now_s() < deadline_s) {
            usleep(WAIT_STEP_US);
        }
    }
}

/* The end of a pipeline, or an MPI library's daemon, needs a moment to follow the program. */
static bool children_linger(void)
{
    const double grace_s = 0.25;
    double deadline_s = ov_now_s() + grace_s;
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ov_now_s() > deadline_s) {
            return true;
        }
        if (ended == 0) {
            usleep(WAIT_STEP_US);
        }
    }
    return false;
}

/* As a subreaper we inherit whatever detached itself, one generation at a time. */
static void end_descendants(pid_t program)
{
    kill(-program, SIGKILL);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/children", (int)getpid());
    bool listed = false;
    do {
        char list[4096];
        listed = ov_read_start(path, list, sizeof list);
        /* Only up to a space: a number cut off by the buffer would be a stranger's id. */
        for (char *next = list, *space; (space = strchr(next, ' ')); next = space + 1) {
            kill((pid_t)strtol(next, NULL, 10), SIGKILL);
        }
    } while (waitpid(listed ? -1 : -program, NULL, 0) > 0);
}

static void apply_limits(const OvGuards *guards, OvExit *ending)
{
    if (!ending->limit) {
        ending->limit = ov_guards_check_after(guards);
    }
    if (ending->limit) {
        ending->code = -1;
        ending->signal = ending->timed_out = 0;
        ov_guards_cut_output();
    }
}

int main(int argc, char **argv)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGTERM);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    signal(SIGCHLD, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    keep_descriptors_from_program();
    int signal_fd = signalfd(-1, &watched, SFD_CLOEXEC);
    char go = 0;
    if (argc <= OV_LAUNCH_ENVIRONMENT || signal_fd < 0 || read(OV_LAUNCH_FD, &go, 1) != 1) {
        return EXIT_FAILURE;
    }

    OvExit ending = {.code = -1};
    char **program_argv = ov_change_environment(argv + OV_LAUNCH_ENVIRONMENT);
    double timeout_s = (double)strtoll(argv[OV_LAUNCH_TIMEOUT_MS], NULL, 10) * 1e-3;
    bool prepared = prepare(argv);
    OvGuards guards = ov_guards_start(argv[0], argv[OV_LAUNCH_MORE_OUTPUT],
                                      strtoll(argv[OV_LAUNCH_OUTPUT_BYTES], NULL, 10));
    double start_s = ov_now_s();
    pid_t program = prepared ? ov_child_start(argv[OV_LAUNCH_EXECUTABLE], program_argv) : -1;
    if (program < 0) {
        ending.start_errno = errno;
    } else {
        watch(program, signal_fd, timeout_s > 0 ? start_s + timeout_s : 0, &guards, &ending);
        ending.wall_s = ov_now_s() - start_s;
        if (argv[OV_LAUNCH_GRACE][0] == '1') {
            ask_to_end(program);
        }
        ending.left_children = ending.code >= 0 && children_linger();
        end_descendants(program);
        apply_limits(&guards, &ending);
        ov_children_usage(&ending);
    }
    return send(OV_LAUNCH_FD, &ending, sizeof ending, MSG_NOSIGNAL) > 0 ? EXIT_SUCCESS
                                                                        : EXIT_FAILURE;
}
