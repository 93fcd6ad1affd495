/* sbatch, squeue and scancel. sacct is never needed, since a cluster may have no accounting. */
#pragma once

#include "base/host.h"

/* A job, or an array of them. */
typedef struct {
    char *id;
    char *cluster_option; /* NULL unless sbatch sent it to another cluster */
    char *remarks;        /* what else sbatch printed, or NULL */
} OvTicket;
void ov_ticket_clear(OvTicket *ticket);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvTicket, ov_ticket_clear)

/* These three go on for a while after a stop signal, so that no job is left behind. */
bool ov_queue_submit(OvHost *host, char *const *command, OvTicket *ticket, GError **error);
bool ov_queue_cancel(OvHost *host, const OvTicket *ticket, GError **error);

/* The columns of a row. */
enum {
    OV_QUEUE_PART, /* no number outside an array */
    OV_QUEUE_STATE,
    OV_QUEUE_NODES,
    OV_QUEUE_REASON,
    OV_QUEUE_COLUMNS,
};

/* A GStrv for each job that Slurm still knows. It forgets one some minutes after its end, and an
 * array's waiting job as soon as that is cancelled. */
GPtrArray *ov_queue_look(OvHost *host, const OvTicket *ticket, GError **error);
