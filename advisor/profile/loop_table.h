/* The loop tree under a function's row. */
#pragma once

#include "binary/loops.h"
#include "profile/columns.h"

/* Appends an OvRow to `loops` for each loop that took a noticeable share of the run. `hits` holds
 * the OvHit of `function_row`, whose code `finder` reads. */
void ov_loop_table_add(GPtrArray *loops, const OvColumns *columns, const OvRow *function_row,
                       OvLoopFinder *finder, const GArray *hits);
