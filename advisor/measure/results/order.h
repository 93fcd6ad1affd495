/* Puts the lines of a text in the order in which they are compared. Lists hold OvLine. */
#pragma once

#include "measure/results/reference.h"

typedef enum {
    OV_ORDER_PRINTED,
    OV_ORDER_THREADED, /* lines that threads may print in any order go last, sorted */
    OV_ORDER_SORTED,   /* all lines do */
} OvOrder;

/* The lines that are not printed once for each thread. */
GPtrArray *ov_order_shared_lines(const OvReference *reference, const OvText *text, OvOrder order);
