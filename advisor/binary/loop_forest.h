/* The loops of a directed graph. A loop is a strongly connected part; its header is the node that a
 * depth-first walk from node 0 meets first; the loops inside it are those left without the header.
 * In a reducible graph these are the natural loops, and any other cycle is still in some loop. */
#pragma once

#include <glib.h>

typedef struct {
    int from, to;
} OvEdge;

typedef struct {
    int count;      /* of loops; each is numbered before the loops inside it */
    int *header;    /* by loop: a node */
    int *parent;    /* by loop: a loop, or -1 */
    int *innermost; /* by node: a loop, or -1 */
} OvLoopForest;

/* `edges` holds OvEdge. Nodes that node 0 does not reach are walked after it, in order. */
OvLoopForest *ov_loop_forest_new(int node_count, const GArray *edges);
void ov_loop_forest_free(OvLoopForest *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvLoopForest, ov_loop_forest_free)
