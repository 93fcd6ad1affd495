/* The part of a bench or a comparison that one Slurm job makes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint index;
    guint count; /* 0 outside a job */
} OvShare;

/* The shares are runs of consecutive items, in order, that differ in length by one at most. */
static inline bool ov_share_has(OvShare share, guint item, guint item_count)
{
    return share.count == 0 || (guint64)item * share.count / item_count == share.index;
}
