#include "profile/sampling/sampler.h"

#include "base/files.h"
#include "base/words.h"
#include "model/warning.h"
#include "probe/samples.h"
#include "profile/sampling/perf_rings.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROUND_MS = 25,
    FIFO_BYTES = 1024 * 1024, /* the most that a user may ask for by default */
};

/* Either the rings or the FIFO. */
typedef struct {
    OvPerfRings *rings;
    char *directory;
    int fifo_fd;
    GByteArray *fifo_bytes;
} Source;

static void source_clear(Source *source)
{
    ov_perf_rings_free(source->rings);
    if (source->fifo_bytes) {
        g_byte_array_unref(source->fifo_bytes);
        close(source->fifo_fd);
    }
    if (source->directory) {
        ov_tree_remove(source->directory);
        g_free(source->directory);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

OvSampling *ov_sampling_new(OvCounterPlan *plan)
{
    OvSampling *sampling = g_new0(OvSampling, 1);
    sampling->tally = ov_tally_new();
    sampling->plan = plan;
    return sampling;
}

void ov_sampling_free(OvSampling *sampling)
{
    if (sampling) {
        ov_tally_free(sampling->tally);
        ov_counter_plan_free(sampling->plan);
        g_free(sampling);
    }
}

static OvProcess *hold_with_timer(Source *source, OvHost *host, const OvCommand *command,
                                  GError **error)
{
    source->directory = ov_host_make_directory(host, "timer", error);
    if (!source->directory) {
        return NULL;
    }
    g_autofree char *fifo = g_build_filename(source->directory, "samples", NULL);
    if (mkfifo(fifo, 0600) != 0 ||
        (source->fifo_fd = open(fifo, O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0) {
        ov_fail_errno(error, "set TMPDIR to a local directory: cannot create %s", fifo);
        return NULL;
    }
    source->fifo_bytes = g_byte_array_new();
    fcntl(source->fifo_fd, F_SETPIPE_SZ, FIFO_BYTES);

    g_autofree char *library = ov_host_helper_path(host, "ov-timer.so");
    g_auto(GStrv) env = g_strdupv((char **)command->env);
    ov_env_preload(&env, library);
    ov_words_addf(&env, OV_TIMER_FIFO "=%s", fifo);
    ov_words_addf(&env, OV_TIMER_PERIOD_NS "=%d", OV_SAMPLE_PERIOD_NS);
    OvCommand preloaded = *command;
    preloaded.env = env;
    return ov_process_hold(host, &preloaded, error);
}

static void drain(Source *source, OvEventQueue *queue)
{
    if (source->rings) {
        ov_perf_rings_drain(source->rings, queue);
        return;
    }
    uint8_t block[16 * 1024];
    for (ssize_t size; (size = read(source->fifo_fd, block, sizeof block)) > 0;) {
        g_byte_array_append(source->fifo_bytes, block, size);
        ov_event_queue_feed(queue, source->fifo_bytes);
    }
}

/* The FIFO is not polled: waking for each sample would take time from the program. */
static void follow(Source *source, OvHost *host, OvProcess *process, OvTally *tally)
{
    const struct pollfd endings[] = {{ov_host_stop_fd(host), POLLIN, 0},
                                     {ov_process_done_fd(process), POLLIN, 0}};
    g_autoptr(GArray) watched = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    g_array_append_vals(watched, endings, G_N_ELEMENTS(endings));
    if (source->rings) {
        ov_perf_rings_watch(source->rings, watched);
    }
    struct pollfd *fds = (struct pollfd *)watched->data;
    g_autoptr(OvEventQueue) queue = ov_event_queue_new(tally);
    ov_process_release(process);
    while (!fds[0].revents && !fds[1].revents) {
        poll(fds, watched->len, ROUND_MS);
        drain(source, queue);
        ov_event_queue_end_round(queue);
        ov_tally_read_affinities(tally);
    }
    ov_event_queue_end_round(queue);
}

/* The timer sees no context switches, only how much of its life a thread did not run. */
static void infer_time_off_cpu(OvTally *tally)
{
    for (guint i = 0; i < tally->threads->len; i++) {
        OvThread *thread = tally->threads->pdata[i];
        thread->blocked_s = MAX(0, ov_thread_lifetime_s(thread) - thread->seconds);
        thread->preempted_s = NAN;
    }
}

bool ov_sampling_run(OvSampling *sampling, OvHost *host, const OvCommand *command,
                     GPtrArray *warnings, GError **error)
{
    g_auto(Source) source = {0};
    g_autoptr(OvProcess) process = NULL;
    g_autoptr(GError) denial = NULL;
    if (!sampling->by_timer) {
        if (!(process = ov_process_hold(host, command, error))) {
            return false;
        }
        source.rings = ov_perf_rings_open(ov_process_launcher_pid(process), sampling->plan,
                                          sampling->tally, &denial);
    }
    if (denial) {
        ov_warn(warnings, "timer_sampling", "sampled with a coarser timer, since %s",
                denial->message);
        g_clear_pointer(&process, ov_process_free);
        sampling->by_timer = true;
    }
    if (!process && !(process = hold_with_timer(&source, host, command, error))) {
        return false;
    }
    follow(&source, host, process, sampling->tally);
    if (source.rings) {
        ov_perf_rings_read_totals(source.rings, sampling->plan);
    } else {
        infer_time_off_cpu(sampling->tally);
        for (int metric = 0; metric < OV_METRIC_COUNT; metric++) {
            ov_counter_plan_drop(sampling->plan, metric,
                                 denial ? denial->message
                                        : "the timer was asked for; counters need perf_event");
        }
    }
    return ov_process_wait(process, &sampling->ending, error);
}
