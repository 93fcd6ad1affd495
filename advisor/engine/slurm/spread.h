/* Into how many jobs a study divides, judged from the request alone: the login node is not asked.
 */
#pragma once

#include "engine/request.h"

typedef struct {
    guint usual, most;
} OvSpread;

/* Also checks what needs no compute node, so that a typing error does not wait in the queue. */
bool ov_spread_find(const OvRequest *request, OvSpread *spread, GError **error);

/* A bench job's kernels, or a comparison's part; NULL for the whole of any other study. */
char *ov_spread_describe(const OvRequest *request, OvShare share);
