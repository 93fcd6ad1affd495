/* Preloaded into each process of a project's build. Before main, it asks ovadvise what this process
 * should be, which catches a compiler under any name and path, and behind any wrapper. */
#include "probe/shim.h"

#include "probe/common.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_RUN = 127,
    KILLED_BY = 128,
};

static int connect_to(const char *directory)
{
    int home = openat(AT_FDCWD, directory, O_PATH | O_CLOEXEC);
    int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, OV_SHIM_SOCKET_FORMAT, home);
    if (line >= 0 && connect(line, (struct sockaddr *)&address, sizeof address) != 0) {
        close(line);
        line = -1;
    }
    if (home >= 0) {
        close(home);
    }
    return line;
}

static uint32_t size_of(char *const *words)
{
    uint32_t size = 0;
    for (; words && *words; words++) {
        size += strlen(*words) + 1;
    }
    return size;
}

static void send_words(int line, char *const *words)
{
    for (; words && *words; words++) {
        send(line, *words, strlen(*words) + 1, MSG_NOSIGNAL);
    }
}

static void say(int line, char *const *words, char *const *more_words)
{
    uint32_t size = size_of(words) + size_of(more_words);
    send(line, &size, sizeof size, MSG_NOSIGNAL);
    send_words(line, words);
    send_words(line, more_words);
}

/* The words and their text are one allocation. NULL if ovadvise is gone. */
static char **hear(int line)
{
    uint32_t size = 0;
    ssize_t heard = TEMP_FAILURE_RETRY(recv(line, &size, sizeof size, MSG_WAITALL));
    if (heard != sizeof size || size == 0) {
        return NULL;
    }
    char **words = (char **)calloc(size + 1, sizeof *words + 1);
    char *text = words ? (char *)(words + size + 1) : NULL;
    if (!text || TEMP_FAILURE_RETRY(recv(line, text, size, MSG_WAITALL)) != size) {
        free((void *)words);
        return NULL;
    }
    size_t count = 0;
    for (char *word = text; word < text + size; word += strlen(word) + 1) {
        words[count++] = word;
    }
    return words;
}

static int run(const char *executable, char *const *arguments)
{
    pid_t child = 0;
    int status = 0;
    /* A driver calls itself, to compile or for link-time optimization. */
    unsetenv(OV_SHIM_VARIABLE);
    errno = posix_spawnp(&child, executable, NULL, NULL, arguments, environ);
    if (errno != 0) {
        perror(executable);
        return CANNOT_RUN;
    }
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_BY + WTERMSIG(status);
}

/* Returns whether another order follows. */
static bool obey(int line, char **order)
{
    if (strcmp(order[0], OV_SHIM_RUN) == 0) {
        char code[16];
        snprintf(code, sizeof code, "%d", run(order[1], order + 2));
        say(line, (char *[]){code, NULL}, NULL);
        return true;
    }
    if (strcmp(order[0], OV_SHIM_BECOME) == 0) {
        if (chdir(order[1]) == 0 && setenv("PWD", order[1], 1) == 0) {
            execv(order[2], order + 3);
        }
        perror(order[1]);
        _exit(CANNOT_RUN);
    }
    if (strcmp(order[0], OV_SHIM_EXIT) == 0) {
        fputs(order[2], stderr);
        _exit((int)strtol(order[1], NULL, 10));
    }
    return false;
}

__attribute__((constructor)) static void report(int count, char **arguments)
{
    int saved_errno = errno;
    const char *home = getenv(OV_SHIM_VARIABLE);
    char executable[PATH_MAX] = "";
    char directory[PATH_MAX] = "";
    int line = home && count > 0 && getcwd(directory, sizeof directory) &&
                       readlink("/proc/self/exe", executable, sizeof executable - 1) > 0
                   ? connect_to(home)
                   : -1;
    if (line >= 0) {
        say(line, (char *[]){executable, directory, NULL}, arguments);
        for (bool more = true; more;) {
            char **order = hear(line);
            if (!order) {
                _exit(CANNOT_RUN);
            }
            more = obey(line, order);
            free((void *)order);
        }
        close(line);
    }
    errno = saved_errno;
}

/* A shell opens the file of a redirection itself, so no arguments ever show its path. */
static int open_in_copy(const char *path, int flags, mode_t mode)
{
    const char *home = (flags & O_ACCMODE) == O_RDONLY ? NULL : getenv(OV_SHIM_VARIABLE);
    char directory[PATH_MAX] = "";
    int line = home && getcwd(directory, sizeof directory) ? connect_to(home) : -1;
    char **order = NULL;
    if (line >= 0) {
        say(line, (char *[]){"", directory, (char *)path, NULL}, NULL);
        order = hear(line);
        close(line);
    }
    bool is_moved = order && strcmp(order[0], OV_SHIM_OPEN) == 0 && order[1];
    int fd = openat(AT_FDCWD, is_moved ? order[1] : path, flags | O_LARGEFILE, mode);
    int saved_errno = errno;
    free((void *)order);
    errno = saved_errno;
    return fd;
}

/* Under other names in C, since libc's headers may define these two themselves. */
OV_EXPORT int shim_open(const char *path, int flags, ...) __asm__("open");
OV_EXPORT __attribute__((alias("open"))) int shim_open64(const char *path, int flags,
                                                         ...) __asm__("open64");

int shim_open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_in_copy(path, flags, mode);
}
