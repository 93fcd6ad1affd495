#include "engine/slurm/node.h"

#include "base/files.h"
#include "base/words.h"
#include "db/store.h"
#include "engine/slurm/mailbox.h"

#include <stdio.h>
#include <stdlib.h>

static const char VARIABLE[] = "OVADVISE_JOB";

/* A job that is killed outright, or whose node fails, loses about this much. */
static const gint64 HAND_OVER_INTERVAL_US = 5L * G_USEC_PER_SEC;

typedef struct {
    char *mailbox;
    guint part;
    char *database;
    long known_study; /* the latest before ours */
    GString *unsent;
    gint64 handed_over_us;
} Node;

static void clear_node(Node *node)
{
    g_free(node->mailbox);
    g_free(node->database);
    g_string_free(node->unsent, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Node, clear_node)

bool ov_node_is_job(void)
{
    return g_getenv(VARIABLE) != NULL;
}

/* Closing the file is what makes NFS pass it on. */
static void tell(Node *node, const OvEvent *event)
{
    ov_event_spell(event, node->unsent);
    g_autofree char *path = ov_mailbox_file(node->mailbox, node->part, "events");
    FILE *file = fopen(path, "ae");
    if (file) {
        fputs(node->unsent->str, file);
        fclose(file);
    }
    g_string_truncate(node->unsent, 0);
}

static OvParcel *pack_latest(const Node *node)
{
    g_autoptr(OvStore) store = ov_store_open(node->database, false, NULL);
    return store ? ov_store_pack(store, OV_UNKNOWN, NULL) : NULL;
}

static OvParcel *pack_own(const Node *node)
{
    g_autoptr(OvParcel) parcel = pack_latest(node);
    return parcel && parcel->study->study > node->known_study ? g_steal_pointer(&parcel) : NULL;
}

/* Progress is told between runs, so this disturbs no timing. */
static void tell_progress(void *context, const char *activity, double elapsed_s, double budget_s)
{
    Node *node = context;
    if (g_get_monotonic_time() - node->handed_over_us > HAND_OVER_INTERVAL_US) {
        g_autoptr(OvParcel) parcel = pack_own(node);
        if (parcel && ov_mailbox_write_study(node->mailbox, node->part, parcel, NULL)) {
            node->handed_over_us = g_get_monotonic_time();
        }
    }
    tell(node, &(OvEvent){OV_EVENT_PROGRESS, (char *)activity, elapsed_s, budget_s});
}

static void note_run(void *context, const char *label, const OvRun *run)
{
    ov_event_spell(&(OvEvent){OV_EVENT_RUN, (char *)label, .run = (OvRun *)run},
                   ((Node *)context)->unsent);
}

static void tell_warning(void *context, const OvWarning *warning)
{
    tell(context, &(OvEvent){OV_EVENT_WARNING, .warning = (OvWarning *)warning});
}

/* The variable is "PART PARTS SEED MAILBOX". The user's program does not inherit it. */
static bool take_order(Node *node, OvRequest *request, GError **error)
{
    g_auto(GStrv) words = g_strsplit(g_getenv(VARIABLE), " ", 4);
    g_unsetenv(VARIABLE);
    if (ov_words_count(words) < 4) {
        return ov_fail(error, OV_ERROR_USAGE, "%s is for ovadvise's own Slurm jobs; unset it",
                       VARIABLE);
    }
    node->part = strtoul(words[0], NULL, 10);
    node->mailbox = g_strdup(words[3]);
    request->share = (OvShare){node->part, strtoul(words[1], NULL, 10)};
    request->seed = strtol(words[2], NULL, 10);
    request->listener = (OvListener){node, tell_progress, note_run, tell_warning};
    return true;
}

static bool copy_knowledge(Node *node, OvHost *host, GError **error)
{
    g_autofree char *directory = ov_host_make_directory(host, "knowledge", error);
    if (!directory) {
        return false;
    }
    g_autofree char *shared = ov_mailbox_knowledge(node->mailbox);
    node->database = ov_mailbox_knowledge(directory);
    if (g_file_test(shared, G_FILE_TEST_EXISTS) && !ov_file_copy(shared, node->database, error)) {
        return false;
    }
    g_autoptr(OvParcel) latest = pack_latest(node);
    node->known_study = latest ? latest->study->study : OV_UNKNOWN;
    return true;
}

static bool make_study(Node *node, OvHost *host, const OvStudyKind *kind, OvRequest request,
                       GError **error)
{
    if (!copy_knowledge(node, host, error)) {
        return false;
    }
    request.database = node->database;
    OvStudy *study = kind->study(host, &request, error);
    if (!study) {
        return false;
    }
    /* If the node's disk filled up, the study is whole although its stored runs are not. */
    g_autoptr(OvParcel) parcel = pack_own(node);
    parcel = parcel ? parcel : ov_parcel_new();
    ov_study_free(parcel->study);
    parcel->study = study;
    return ov_mailbox_write_study(node->mailbox, node->part, parcel, error) &&
           (!study->error || ov_fail(error, OV_ERROR_PROGRAM, "%s", study->error));
}

bool ov_node_serve(const OvStudyKind *kind, OvRequest request, GError **error)
{
    g_auto(Node) node = {.unsent = g_string_new(NULL)};
    OvHost *host = take_order(&node, &request, error) ? ov_host_new(error) : NULL;
    if (!host) {
        return false;
    }
    tell(&node, &(OvEvent){OV_EVENT_START, (char *)g_get_host_name()});
    g_autoptr(GError) failure = NULL;
    make_study(&node, host, kind, request, &failure);
    int signal = ov_host_stop_signal(host);
    ov_host_free(host);
    tell(&node,
         &(OvEvent){OV_EVENT_END, failure && !signal ? failure->message : NULL, .signal = signal,
                    .is_usage_error = g_error_matches(failure, OV_ERROR, OV_ERROR_USAGE)});
    return !failure && !signal;
}
