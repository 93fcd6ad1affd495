#include "measure/piped_input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

static const long MOST_BYTES = 1L << 30;

static bool fail_to_keep(GError **error)
{
    return ov_fail_errno(error,
                         "give --stdin a regular file, or TMPDIR more room: cannot keep the input");
}

static bool copy(const OvHost *host, int source, FILE *target, GError **error)
{
    char block[1 << 16];
    for (long total = 0; total <= MOST_BYTES;) {
        struct pollfd watched[] = {{ov_host_stop_fd(host), POLLIN, 0}, {source, POLLIN, 0}};
        poll(watched, G_N_ELEMENTS(watched), -1);
        if (watched[0].revents) {
            return ov_fail(error, OV_ERROR_INTERRUPTED, "interrupted");
        }
        ssize_t size = read(source, block, sizeof block);
        if (size == 0) {
            return fflush(target) == 0 || fail_to_keep(error);
        }
        if (size < 0 && errno != EAGAIN) {
            return ov_fail(error, OV_ERROR_USAGE, "--stdin needs a readable file: %s",
                           g_strerror(errno));
        }
        if (size > 0 && fwrite(block, size, 1, target) != 1) {
            return fail_to_keep(error);
        }
        total += MAX(size, 0);
    }
    return ov_fail(error, OV_ERROR_USAGE,
                   "--stdin gave over %ld GiB and no end. Put the input into a regular file, which "
                   "may have any size",
                   MOST_BYTES >> 30);
}

bool ov_piped_input_keep(const OvHost *host, const char *from, const char *to, GError **error)
{
    /* Or opening a pipe would wait for its writer, deaf to Ctrl-C. */
    int source = open(from, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (source < 0) {
        return ov_fail(error, OV_ERROR_USAGE, "--stdin needs a readable file. %s: %s", from,
                       g_strerror(errno));
    }
    FILE *target = fopen(to, "we");
    bool kept = target ? copy(host, source, target, error) : fail_to_keep(error);
    if (target) {
        fclose(target);
    }
    close(source);
    return kept;
}
