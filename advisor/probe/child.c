#include "probe/child.h"

#include "probe/common.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

double ov_now_s(void)
{
    return (double)ov_monotonic_ns() * 1e-9;
}

bool ov_redirect(int target, const char *path, int flags)
{
    int fd = *path ? open(path, flags, 0600) : target;
    return fd >= 0 && (fd == target || (dup2(fd, target) >= 0 && close(fd) == 0));
}

char **ov_change_environment(char **change)
{
    for (; *change && strcmp(*change, "--") != 0; change++) {
        if (strchr(*change, '=')) {
            putenv(*change);
        } else {
            unsetenv(*change);
        }
    }
    return *change ? change + 1 : change;
}

pid_t ov_child_start(const char *executable, char **program_argv)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0) {
        return -1;
    }
    pid_t pid = fork();
    int reason = errno;
    if (pid == 0) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        signal(SIGPIPE, SIG_DFL);
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(executable, program_argv);
        reason = errno;
        _exit(write(failure[1], &reason, sizeof reason) > 0 ? 127 : 126);
    }
    close(failure[1]);
    if (read(failure[0], &reason, sizeof reason) > 0) {
        pid = -1;
    }
    close(failure[0]);
    errno = reason;
    return pid;
}

void ov_children_usage(OvExit *ending)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    ending->user_s = (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec * 1e-6;
    ending->system_s = (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec * 1e-6;
    ending->page_faults = usage.ru_minflt + usage.ru_majflt;
    ending->peak_kib = usage.ru_maxrss;
}

void ov_child_ended(int status, OvExit *ending)
{
    ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
