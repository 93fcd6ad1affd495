/* Adds what one study measured to another: a kernel to its bench, a job to its array. */
#pragma once

#include <glib.h>

/* Makes the OvTrial and OvRun items, which count from 0, go on from these numbers. */
void ov_renumber(GPtrArray *trials, GPtrArray *runs, long first_id, long first_round);

/* Leaves `from` empty. */
void ov_items_move(GPtrArray *to, GPtrArray *from);
