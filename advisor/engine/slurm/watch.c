#include "engine/slurm/watch.h"

#include "base/files.h"
#include "engine/slurm/arguments.h"
#include "engine/slurm/mailbox.h"
#include "engine/slurm/merge.h"

#include <poll.h>

enum {
    MAILBOX_PAUSE_MS = 200,
    LOG_LINES = 20,
};

/* Slurm's manual asks that squeue not be called in a tight loop, so the pauses grow. */
static const double FIRST_PAUSE_S = 0.5;
static const double PAUSE_GROWTH = 1.5;
static const double LONGEST_PAUSE_S = 30;

/* Slurm's usual KillWait, after which a cancelled job is gone in any case. */
static const double HAND_OVER_S = 30;

static const char CANCELLED[] = "was cancelled";
static const char TIMED_OUT[] =
    "reached its time limit; raise --time in --slurm, or lower --budget";

/* The states of `man squeue` that are final. */
static const struct {
    const char *name;
    OvSlurmJobState state;
    const char *fault; /* NULL if only the log can tell */
} FINAL_STATES[] = {
    {"COMPLETED", OV_JOB_FAILED, NULL}, /* without having said so itself */
    {"FAILED", OV_JOB_FAILED, NULL},
    {"CANCELLED", OV_JOB_CANCELLED, CANCELLED},
    {"PREEMPTED", OV_JOB_CANCELLED, "was preempted; repeat it, or choose another partition"},
    {"TIMEOUT", OV_JOB_TIMED_OUT, TIMED_OUT},
    {"DEADLINE", OV_JOB_TIMED_OUT, "could not meet its --deadline"},
    {"OUT_OF_MEMORY", OV_JOB_FAILED, "ran out of memory; raise --mem in --slurm"},
    {"NODE_FAIL", OV_JOB_FAILED, "lost its node; repeat it"},
    {"BOOT_FAIL", OV_JOB_FAILED, "got a node that did not boot; repeat it"},
};

typedef struct {
    long offset; /* in its events */
    bool is_over;
} Part;

typedef struct {
    OvHost *host;
    const OvTicket *ticket;
    const char *mailbox;
    const OvListener *listener;
    GArray *endings;
    Part *parts;
    GPtrArray *warnings; /* those told, since several jobs may give the same */
    char *told_reason;
    double pause_s, next_look_s;
    bool is_cancelled;
} Watch;

void ov_notify(const OvListener *listener, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (listener->on_notice) {
        listener->on_notice(listener->context, text);
    }
}

static double now_s(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void look_soon(Watch *watch)
{
    watch->pause_s = FIRST_PAUSE_S;
    watch->next_look_s = now_s() + FIRST_PAUSE_S;
}

static OvEnding *ending_of(const Watch *watch, guint part)
{
    return &g_array_index(watch->endings, OvEnding, part);
}

static void warn_once(Watch *watch, const char *code, const char *message)
{
    const OvWarning *warning = ov_merge_warning(watch->warnings, code, message);
    if (warning) {
        watch->listener->on_warning(watch->listener->context, warning);
    }
}

static void finish(Watch *watch, guint part, OvSlurmJobState state, const char *fault)
{
    watch->parts[part].is_over = true;
    ending_of(watch, part)->job->state = state;
    ending_of(watch, part)->fault = g_strdup(fault);
}

static void finish_with_words(Watch *watch, guint part, OvSlurmJobState state, const char *words)
{
    const char *host = ending_of(watch, part)->job->host;
    g_autofree char *fault =
        g_strdup_printf("%s%s%s: %s", state == OV_JOB_FAILED ? "failed" : "left the queue",
                        host ? " on " : "", host ? host : "", words);
    finish(watch, part, state, fault);
}

static void finish_with_log(Watch *watch, guint part, OvSlurmJobState state)
{
    g_autofree char *path = ov_mailbox_file(watch->mailbox, part, "log");
    g_autofree char *log = ov_log_tail(path, LOG_LINES);
    g_autofree char *parent = g_path_get_dirname(watch->mailbox);
    g_autofree char *unseen =
        g_strdup_printf("it left no log, so it never started or cannot write to %s. Set "
                        "OVADVISE_SLURM_DIR to a directory that the nodes share",
                        parent);
    finish_with_words(watch, part, state,
                      !g_file_test(path, G_FILE_TEST_EXISTS) ? unseen
                      : *g_strchomp(log)
                          ? log
                          : "it was killed without a word, perhaps for lack of memory");
}

static void take_end(Watch *watch, guint part, const OvEvent *event)
{
    if (event->signal == OV_TIME_LIMIT_SIGNAL) {
        finish(watch, part, OV_JOB_TIMED_OUT, TIMED_OUT);
    } else if (event->signal && watch->is_cancelled) {
        finish(watch, part, OV_JOB_CANCELLED, CANCELLED);
    } else if (event->signal) {
        look_soon(watch); /* only Slurm knows why, and whether it will start the job again */
    } else if (event->text) {
        ending_of(watch, part)->is_usage_error = event->is_usage_error;
        finish_with_words(watch, part, OV_JOB_FAILED, event->text);
    } else {
        finish(watch, part, OV_JOB_COMPLETED, NULL);
    }
}

static void take_event(Watch *watch, guint part, const OvEvent *event)
{
    const OvListener *listener = watch->listener;
    OvSlurmJob *job = ending_of(watch, part)->job;
    g_autofree char *activity = NULL;
    switch (event->kind) {
    case OV_EVENT_START:
        g_free(job->host);
        job->host = g_strdup(event->text);
        ov_notify(listener, "Slurm job %s runs on %s", job->id, job->host);
        break;
    case OV_EVENT_PROGRESS:
        activity = g_strdup_printf("%s: %s", job->host, event->text);
        listener->on_progress(listener->context, activity, event->seconds, event->budget);
        break;
    case OV_EVENT_RUN:
        listener->on_run(listener->context, event->text, event->run);
        break;
    case OV_EVENT_WARNING:
        warn_once(watch, event->warning->code, event->warning->message);
        break;
    case OV_EVENT_END:
        take_end(watch, part, event);
        break;
    }
}

/* Returns whether any job is left. */
static bool read_mailbox(Watch *watch)
{
    bool any_left = false;
    for (guint part = 0; part < watch->endings->len; part++) {
        if (watch->parts[part].is_over) {
            continue;
        }
        g_autoptr(
            GPtrArray) events = ov_mailbox_read_events(watch->mailbox, part, &watch->parts[part].offset);
        for (guint i = 0; i < events->len && !watch->parts[part].is_over; i++) {
            take_event(watch, part, events->pdata[i]);
        }
        any_left |= !watch->parts[part].is_over;
    }
    return any_left;
}

static char **row_of(const Watch *watch, const GPtrArray *rows, guint part)
{
    g_autofree char *index = g_strdup_printf("%u", part);
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (watch->endings->len == 1 || g_str_equal(row[OV_QUEUE_PART], index)) {
            return row;
        }
    }
    return NULL;
}

static void take_row(Watch *watch, guint part, char *const *row)
{
    OvSlurmJob *job = ending_of(watch, part)->job;
    if (!job->host && *row[OV_QUEUE_NODES]) {
        job->host = g_strdup(row[OV_QUEUE_NODES]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(FINAL_STATES); i++) {
        if (!g_str_equal(row[OV_QUEUE_STATE], FINAL_STATES[i].name)) {
            continue;
        }
        if (FINAL_STATES[i].fault) {
            finish(watch, part, FINAL_STATES[i].state, FINAL_STATES[i].fault);
        } else {
            finish_with_log(watch, part, FINAL_STATES[i].state);
        }
    }
}

static void tell_reason(Watch *watch, const char *reason)
{
    if (!g_str_equal(reason, "None") && g_strcmp0(reason, watch->told_reason) != 0) {
        g_free(watch->told_reason);
        watch->told_reason = g_strdup(reason);
        ov_notify(watch->listener, "Slurm job %s waits in the queue: %s%s", watch->ticket->id,
                  reason,
                  g_str_equal(reason, "PartitionTimeLimit")
                      ? ". It will never start; lower --budget, or give --time in --slurm"
                      : "");
    }
}

static void look_at_queue(Watch *watch)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) rows = ov_queue_look(watch->host, watch->ticket, &error);
    watch->pause_s = fmin(watch->pause_s * PAUSE_GROWTH, LONGEST_PAUSE_S);
    watch->next_look_s = now_s() + watch->pause_s;
    if (!rows) { /* jobs outlive their controller's restart */
        g_autofree char *message = g_strconcat("still waiting, although ", error->message, NULL);
        warn_once(watch, "slurm_silent", message);
        return;
    }
    read_mailbox(watch); /* a job that ended meanwhile has said why */
    const char *reason = NULL;
    for (guint part = 0; part < watch->endings->len; part++) {
        char **row = row_of(watch, rows, part);
        if (watch->parts[part].is_over) {
            continue;
        }
        if (row) {
            take_row(watch, part, row);
            reason = !reason && g_str_equal(row[OV_QUEUE_STATE], "PENDING") ? row[OV_QUEUE_REASON]
                                                                            : reason;
        } else if (watch->is_cancelled || (rows->len > 0 && !ending_of(watch, part)->job->host)) {
            finish(watch, part, OV_JOB_CANCELLED, CANCELLED);
        } else {
            finish_with_log(watch, part, OV_JOB_UNKNOWN);
        }
    }
    if (reason) {
        tell_reason(watch, reason);
    }
}

/* Returns how long to wait for the jobs' last words. */
static double cancel(Watch *watch)
{
    g_autoptr(GError) error = NULL;
    if (!ov_queue_cancel(watch->host, watch->ticket, &error)) {
        g_autofree char *message =
            g_strdup_printf("Slurm job %s may live on; run `scancel %s`. %s", watch->ticket->id,
                            watch->ticket->id, error->message);
        warn_once(watch, "slurm_silent", message);
        return 0;
    }
    watch->is_cancelled = true;
    ov_notify(watch->listener, "Cancelled Slurm job %s", watch->ticket->id);
    look_soon(watch);
    return HAND_OVER_S;
}

static void clear_ending(void *item)
{
    OvEnding *ending = item;
    ov_slurm_job_free(ending->job);
    g_free(ending->fault);
}

GArray *ov_watch_jobs(OvHost *host, const OvTicket *ticket, const char *mailbox, guint parts,
                      const OvListener *listener)
{
    g_autofree Part *states = g_new0(Part, parts);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    GArray *endings = g_array_new(FALSE, FALSE, sizeof(OvEnding));
    g_array_set_clear_func(endings, clear_ending);
    for (guint part = 0; part < parts; part++) {
        OvEnding ending = {ov_slurm_job_new()};
        ending.job->id =
            parts > 1 ? g_strdup_printf("%s_%u", ticket->id, part) : g_strdup(ticket->id);
        g_array_append_val(endings, ending);
    }
    Watch watch = {host, ticket, mailbox, listener, endings, states, warnings};
    look_soon(&watch);
    double give_up_s = INFINITY;
    while (read_mailbox(&watch) && now_s() < give_up_s) {
        struct pollfd stop = {isinf(give_up_s) ? ov_host_stop_fd(host) : -1, POLLIN, 0};
        if (poll(&stop, 1, MAILBOX_PAUSE_MS) > 0) {
            double patience_s = cancel(&watch);
            give_up_s = now_s() + patience_s;
        } else if (now_s() >= watch.next_look_s) {
            look_at_queue(&watch);
        }
    }
    for (guint part = 0; part < parts; part++) {
        if (!states[part].is_over) {
            finish(&watch, part, watch.is_cancelled ? OV_JOB_CANCELLED : OV_JOB_UNKNOWN,
                   "did not end in time");
        }
    }
    g_free(watch.told_reason);
    return endings;
}
