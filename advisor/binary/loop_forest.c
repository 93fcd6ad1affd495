#include "binary/loop_forest.h"

#include <stdbool.h>

/* The edges of each node as a linked list of indices, in one direction. */
typedef struct {
    int *first, *next, *other_end;
} Links;

typedef struct {
    int node_count;
    Links forward, backward;
    int *order; /* nodes as the walk meets them */
    int *rank;  /* by node: its place in `order` */
    int *last;  /* by node: the highest rank among its descendants */
} Walk;

static int *new_filled(int count, int value)
{
    int *values = g_new(int, count + 1);
    for (int i = 0; i <= count; i++) {
        values[i] = value;
    }
    return values;
}

static Links link_edges(int node_count, const GArray *edges, bool reversed)
{
    int count = (int)edges->len;
    Links links = {new_filled(node_count, -1), new_filled(count, -1), new_filled(count, -1)};
    for (int i = count - 1; i >= 0; i--) {
        OvEdge edge = g_array_index(edges, OvEdge, i);
        int node = reversed ? edge.to : edge.from;
        links.other_end[i] = reversed ? edge.from : edge.to;
        links.next[i] = links.first[node];
        links.first[node] = i;
    }
    return links;
}

static void free_links(Links *links)
{
    g_free(links->first);
    g_free(links->next);
    g_free(links->other_end);
}

/* Without recursion: generated code has paths of a million blocks. Uses up `forward.first`. */
static void walk_depth_first(Walk *walk)
{
    g_autofree int *stack = new_filled(walk->node_count, 0);
    int met = 0;
    for (int root = 0; root < walk->node_count; root++) {
        int depth = 0;
        for (int node = root; depth > 0 || walk->rank[node] < 0;) {
            if (walk->rank[node] < 0) {
                walk->order[met] = node;
                walk->rank[node] = met++;
                stack[depth++] = node;
            }
            int top = stack[depth - 1], edge = walk->forward.first[top];
            if (edge < 0) {
                walk->last[top] = met - 1;
                depth--;
            } else {
                walk->forward.first[top] = walk->forward.next[edge];
                node = walk->forward.other_end[edge];
            }
        }
    }
}

/* The loop of a header is those of its descendants that lead back to it. Headers come in the order
 * of the walk, so an inner loop claims its nodes after the loop around it. */
static void claim_loop(const Walk *walk, int header, int *pending, OvLoopForest *forest)
{
    int loop = forest->count, parent = forest->innermost[header], count = 0;
    pending[count++] = header;
    while (count > 0) {
        int node = pending[--count];
        for (int edge = walk->backward.first[node]; edge >= 0; edge = walk->backward.next[edge]) {
            int from = walk->backward.other_end[edge];
            if (walk->rank[from] < walk->rank[header] || walk->rank[from] > walk->last[header] ||
                forest->innermost[from] == loop) {
                continue;
            }
            forest->innermost[from] = forest->innermost[header] = loop;
            if (from != header) {
                pending[count++] = from;
            }
        }
    }
    if (forest->innermost[header] == loop) {
        forest->header[loop] = header;
        forest->parent[loop] = parent;
        forest->count++;
    }
}

OvLoopForest *ov_loop_forest_new(int node_count, const GArray *edges)
{
    Walk walk = {
        .node_count = node_count,
        .forward = link_edges(node_count, edges, false),
        .backward = link_edges(node_count, edges, true),
        .order = new_filled(node_count, 0),
        .rank = new_filled(node_count, -1),
        .last = new_filled(node_count, 0),
    };
    walk_depth_first(&walk);

    OvLoopForest *forest = g_new(OvLoopForest, 1);
    *forest = (OvLoopForest){0, new_filled(node_count, -1), new_filled(node_count, -1),
                             new_filled(node_count, -1)};
    g_autofree int *pending = new_filled(node_count, 0);
    for (int i = 0; i < node_count; i++) {
        claim_loop(&walk, walk.order[i], pending, forest);
    }
    free_links(&walk.forward);
    free_links(&walk.backward);
    g_free(walk.order);
    g_free(walk.rank);
    g_free(walk.last);
    return forest;
}

void ov_loop_forest_free(OvLoopForest *forest)
{
    if (forest) {
        g_free(forest->header);
        g_free(forest->parent);
        g_free(forest->innermost);
        g_free(forest);
    }
}
