/* The directory through which the submitting process and its jobs talk. Each file has one writer,
 * so nothing needs a lock.
 *
 *   job.sh, order     the batch script, and what it is to run
 *   knowledge.sqlite  a copy of the knowledge base
 *   N.events          what job N has to say, as one OvEvent a line
 *   N.json            its study so far, as an export
 *   N.log             whatever else it printed
 */
#pragma once

#include "engine/request.h"
#include "model/parcel.h"

typedef enum {
    OV_EVENT_START,    /* `text` is the host */
    OV_EVENT_PROGRESS, /* `text` is the activity */
    OV_EVENT_RUN,      /* `text` is the label */
    OV_EVENT_WARNING,
    OV_EVENT_END, /* `text` is what went wrong, if anything did */
} OvEventKind;

typedef struct {
    OvEventKind kind;
    char *text;
    double seconds, budget;
    OvRun *run;
    OvWarning *warning;
    long signal; /* that stopped the job, or 0 */
    bool is_usage_error;
} OvEvent;
OV_DECLARE_RECORD(OvEvent, ov_event)

/* Where mailboxes are made: $OVADVISE_SLURM_DIR, or a directory in the user's home. */
char *ov_mailbox_template(GError **error);

/* A new one, with all that `parts` jobs need. */
char *ov_mailbox_create(const OvRequest *request, guint parts, GError **error);

char *ov_mailbox_script(const char *mailbox);
char *ov_mailbox_knowledge(const char *mailbox);
char *ov_mailbox_file(const char *mailbox, guint part, const char *ending);

/* Appends the event's line to `lines`. */
void ov_event_spell(const OvEvent *event, GString *lines);

/* The OvEvent items in whole lines from `*offset` on, which it advances. */
GPtrArray *ov_mailbox_read_events(const char *mailbox, guint part, long *offset);

bool ov_mailbox_write_study(const char *mailbox, guint part, const OvParcel *parcel,
                            GError **error);

/* OV_ERROR_MISSING if the job left none. */
OvParcel *ov_mailbox_read_study(const char *mailbox, guint part, GError **error);
