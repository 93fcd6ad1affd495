/* Follows submitted jobs to their end, and passes on what they and Slurm say. */
#pragma once

#include "engine/request.h"
#include "engine/slurm/queue.h"

/* What became of one job. */
typedef struct {
    OvSlurmJob *job;
    char *fault; /* "failed on node1: ...", with the remedy; NULL if it completed */
    bool is_usage_error;
} OvEnding;

/* An OvEnding for each part, in order. A stop signal cancels the jobs, which then get a moment to
 * hand over what they have. */
GArray *ov_watch_jobs(OvHost *host, const OvTicket *ticket, const char *mailbox, guint parts,
                      const OvListener *listener);

/* Tells the user of a step in the jobs' life. */
void ov_notify(const OvListener *listener, const char *format, ...) G_GNUC_PRINTF(2, 3);
