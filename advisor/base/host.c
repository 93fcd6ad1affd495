#include "base/host.h"

#include "base/embedded.h"
#include "base/scratch.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

struct OvHost {
    OvScratch *scratch;
    int stop_fd;
    sigset_t stop_set;
    sigset_t mask_before;
};

static bool write_helpers(const OvHost *host, GError **error)
{
    for (const OvEmbeddedFile *file = ov_embedded_files; file->name; file++) {
        if (!g_str_has_prefix(file->name, "probe/")) {
            continue;
        }
        g_autofree char *path = ov_host_helper_path(host, file->name + strlen("probe/"));
        if (!g_file_set_contents_full(path, file->start, file->end - file->start,
                                      G_FILE_SET_CONTENTS_NONE, 0700, error)) {
            return false;
        }
    }
    return true;
}

static void watch_stop_signals(OvHost *host)
{
    sigemptyset(&host->stop_set);
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++) {
        struct sigaction action;
        sigaction(STOP_SIGNALS[i], NULL, &action);
        /* A blocked signal is queued even when ignored, which would undo nohup. */
        if (STOP_SIGNALS[i] != SIGHUP || action.sa_handler != SIG_IGN) {
            sigaddset(&host->stop_set, STOP_SIGNALS[i]);
        }
    }
    sigprocmask(SIG_BLOCK, &host->stop_set, &host->mask_before);
    host->stop_fd = signalfd(-1, &host->stop_set, SFD_CLOEXEC | SFD_NONBLOCK);
}

OvHost *ov_host_new(GError **error)
{
    g_autoptr(OvHost) host = g_new0(OvHost, 1);
    watch_stop_signals(host);
    if (host->stop_fd < 0) {
        ov_fail_errno(error, "cannot watch for signals");
        return NULL;
    }
    host->scratch = ov_scratch_new(error);
    if (!host->scratch) {
        return NULL;
    }
    if (!write_helpers(host, error)) {
        g_prefix_error(error, "set TMPDIR to a writable directory with free space: ");
        return NULL;
    }
    return g_steal_pointer(&host);
}

void ov_host_free(OvHost *host)
{
    if (!host) {
        return;
    }
    ov_scratch_free(host->scratch);
    if (host->stop_fd >= 0) {
        /* Consume what is pending, or unblocking would end the process after all. */
        struct signalfd_siginfo pending;
        while (read(host->stop_fd, &pending, sizeof pending) > 0) {
        }
        close(host->stop_fd);
    }
    sigprocmask(SIG_SETMASK, &host->mask_before, NULL);
    g_free(host);
}

char *ov_host_make_directory(OvHost *host, const char *purpose, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s-XXXXXX", host->scratch->path, purpose);
    if (!g_mkdtemp(path)) {
        ov_fail_errno(error, "set TMPDIR to a directory with free space: cannot create %s", path);
        return NULL;
    }
    return g_steal_pointer(&path);
}

char *ov_host_helper_path(const OvHost *host, const char *name)
{
    return g_build_filename(host->scratch->plain_path, name, NULL);
}

int ov_host_lifeline_fd(const OvHost *host)
{
    return host->scratch->lifeline_fd;
}

int ov_host_stop_signal(const OvHost *host)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++) {
        if (sigismember(&pending, STOP_SIGNALS[i]) &&
            sigismember(&host->stop_set, STOP_SIGNALS[i])) {
            return STOP_SIGNALS[i];
        }
    }
    return 0;
}

int ov_host_stop_fd(const OvHost *host)
{
    return host->stop_fd;
}
