/* Stands between the user's launcher and one rank. Only here can one see what the rank was given,
 * set its variables whatever the launcher passes on, and keep its output and its usage apart. */
#include "probe/rank.h"

#include "probe/child.h"
#include "probe/common.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_START = 127,
    MOST_CPUS = 16384,
};

/* Slurm's comes last: an mpirun in a batch job inherits it. */
static int rank_number(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                        "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (value) {
            return (int)strtol(value, NULL, 10);
        }
    }
    return -1;
}

static int allowed_cpus(void)
{
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
    return sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : -1;
}

static long parent_of(long pid)
{
    char path[32];
    char text[512];
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    ov_read_start(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end ? strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

static bool descends_from(long ancestor)
{
    long pid = getppid();
    while (pid > 1 && pid != ancestor) {
        pid = parent_of(pid);
    }
    return pid == ancestor;
}

static bool save(int fd, const OvRankRecord *record)
{
    return pwrite(fd, record, sizeof *record, 0) == sizeof *record;
}

static void tell_preloads(const OvRankRecord *record, const char *output)
{
    char value[16];
    snprintf(value, sizeof value, "%d", record->rank);
    setenv(OV_RANK_VARIABLE, value, true);
    setenv(OV_RANK_NAME_VARIABLE, strrchr(output, '/') + 1, true);
}

/* The program has a process group of its own, which the launcher's signals miss. `signals` are
 * blocked. Returns the one that ended it early, or 0. */
static int wait_for(pid_t program, const sigset_t *signals, OvExit *ending)
{
    int status = 0;
    while (waitpid(program, &status, WNOHANG) == 0) {
        int received = sigwaitinfo(signals, NULL);
        if (received > 0 && received != SIGCHLD) {
            kill(-program, SIGKILL);
            return received;
        }
    }
    ov_child_ended(status, ending);
    return 0;
}

/* The launcher must see what became of the program, to end the other ranks. */
static int end_alike(const OvExit *ending)
{
    if (ending->signal) {
        signal(ending->signal, SIG_DFL);
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        raise(ending->signal);
    }
    return ending->code >= 0 ? ending->code : CANNOT_START;
}

int main(int argc, char **argv)
{
    if (argc <= OV_RANK_ENVIRONMENT) {
        return CANNOT_START;
    }
    OvRankRecord record = {.rank = rank_number(),
                           .pid = getpid(),
                           .cpus = allowed_cpus(),
                           .is_open_mpi = getenv("OMPI_COMM_WORLD_RANK") != NULL,
                           .descends_from_study =
                               descends_from(strtol(argv[OV_RANK_STUDY_PID], NULL, 10)),
                           .start_s = ov_now_s(),
                           .ending = {.code = -1}};
    gethostname(record.host, sizeof record.host - 1);
    char output[PATH_MAX];
    char path[PATH_MAX + sizeof OV_RANK_RECORD_SUFFIX];
    snprintf(output, sizeof output, "%s/" OV_RANK_OUTPUT_FORMAT, argv[OV_RANK_DIRECTORY],
             record.host, record.rank, record.pid);
    snprintf(path, sizeof path, "%s" OV_RANK_RECORD_SUFFIX, output);
    char errors[PATH_MAX + sizeof OV_RANK_STDERR_SUFFIX];
    snprintf(errors, sizeof errors, "%s" OV_RANK_STDERR_SUFFIX, output);
    /* Open MPI takes the end of a rank's streams for its end, and stops feeding it input. */
    fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || !save(fd, &record) ||
        !ov_redirect(STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_APPEND) ||
        !ov_redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_APPEND)) {
        fprintf(stderr, "ov-rank: %s cannot write %s: %s\n", record.host, path, strerror(errno));
        return CANNOT_START;
    }

    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    char **program_argv = ov_change_environment(argv + OV_RANK_ENVIRONMENT);
    tell_preloads(&record, output);
    pid_t program = record.program_pid = ov_child_start(argv[OV_RANK_EXECUTABLE], program_argv);
    record.ending.start_errno = program < 0 ? errno : 0;
    save(fd, &record); /* if this fails, so does the last */
    int stop_signal = program < 0 ? 0 : wait_for(program, &signals, &record.ending);
    if (stop_signal) {
        return end_alike(&(OvExit){.signal = stop_signal, .code = -1});
    }
    record.ending.wall_s = ov_now_s() - record.start_s;
    ov_children_usage(&record.ending);
    record.has_ended = true;
    return save(fd, &record) && close(fd) == 0 ? end_alike(&record.ending) : CANNOT_START;
}
