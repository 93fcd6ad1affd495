#include "base/scratch.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX "ovadvise-"

/* Named after the computer, for a shared file system may not show one node's locks to another. */
static char *lock_path(const char *directory)
{
    return g_strdup_printf("%s/in-use-on-%s", directory, g_get_host_name());
}

static void remove_if_abandoned(const char *directory)
{
    struct stat status;
    if (lstat(directory, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid()) {
        return;
    }
    g_autofree char *lock = lock_path(directory);
    int fd = open(lock, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd >= 0) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
            ov_tree_remove(directory);
        }
        close(fd);
    }
}

static void sweep(const char *parent)
{
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_prefix(name, PREFIX)) {
            g_autofree char *directory = g_build_filename(parent, name, NULL);
            remove_if_abandoned(directory);
        }
    }
}

/* The file gets its name only once it is locked. Where locks fail it never does, and no one sweeps.
 */
static void lock_directory(OvScratch *scratch)
{
    g_autofree char *draft = g_build_filename(scratch->path, "lock", NULL);
    g_autofree char *lock = lock_path(scratch->path);
    scratch->lock_fd = open(draft, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (scratch->lock_fd >= 0 && flock(scratch->lock_fd, LOCK_EX | LOCK_NB) == 0) {
        rename(draft, lock);
    }
}

static bool start_janitor(OvScratch *scratch)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    scratch->lifeline_fd = ends[1];
    scratch->janitor = fork();
    if (scratch->janitor == 0) {
        prctl(PR_SET_NAME, "ov-janitor");
        close(ends[1]);
        for (char byte; read(ends[0], &byte, 1) < 0 && errno == EINTR;) {
        }
        ov_tree_remove(scratch->path);
        _exit(0);
    }
    close(ends[0]);
    /* Out of our group, which a shell or `timeout` kills as a whole. */
    return scratch->janitor > 0 && setpgid(scratch->janitor, scratch->janitor) == 0;
}

OvScratch *ov_scratch_new(GError **error)
{
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    sweep(parent);
    /* The name comes first and the directory last, so that it is never without its janitor. */
    g_autoptr(OvScratch) scratch = g_new(OvScratch, 1);
    g_autofree char *name = g_strdup_printf(PREFIX "%08x%08x", g_random_int(), g_random_int());
    *scratch = (OvScratch){g_build_filename(parent, name, NULL), NULL, -1, -1, -1, -1};
    if (!start_janitor(scratch)) {
        ov_fail_errno(error, "cannot start a process; check `ulimit -u` and `ulimit -n`");
        return NULL;
    }
    if (mkdir(scratch->path, 0700) != 0 ||
        (scratch->directory_fd = open(scratch->path, O_PATH | O_CLOEXEC)) < 0) {
        ov_fail_errno(error, "set TMPDIR to a writable directory with free space: cannot create %s",
                      scratch->path);
        return NULL;
    }
    lock_directory(scratch);
    /* The dynamic loader splits its lists at the first two and expands $LIB; compilers expand %. */
    scratch->plain_path = strpbrk(scratch->path, " :$%")
                              ? g_strdup_printf("/proc/%d/fd/%d", getpid(), scratch->directory_fd)
                              : g_strdup(scratch->path);
    return g_steal_pointer(&scratch);
}

static void close_if_open(int fd)
{
    if (fd >= 0) {
        close(fd);
    }
}

void ov_scratch_free(OvScratch *scratch)
{
    if (!scratch) {
        return;
    }
    /* First, because NFS keeps a removed file while it is open, and with it the directory. */
    close_if_open(scratch->lock_fd);
    close_if_open(scratch->directory_fd);
    ov_tree_remove(scratch->path);
    if (scratch->janitor > 0) {
        kill(scratch->janitor, SIGKILL);
        while (waitpid(scratch->janitor, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    close_if_open(scratch->lifeline_fd);
    g_free(scratch->plain_path);
    g_free(scratch->path);
    g_free(scratch);
}
