/* What several probes need, and would otherwise take from GLib. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#define OV_EXPORT __attribute__((visibility("default")))

/* A preload's thread-local data, reached without a call. The other models may allocate on first
 * use, which a signal handler must not. */
#define OV_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline uint64_t ov_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* As much of a file's start as fits, as a string; "" if it cannot be read. */
static inline bool ov_read_start(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd >= 0 ? read(fd, text, size - 1) : -1;
    if (fd >= 0) {
        close(fd);
    }
    text[length > 0 ? length : 0] = '\0';
    return length >= 0;
}
