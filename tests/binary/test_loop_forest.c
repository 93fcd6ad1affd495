#include "binary/loop_forest.h"
#include "support/support.h"

#include <stdbool.h>

enum {
    MOST_NODES = 12,
};

typedef uint32_t Nodes; /* a bit each */

typedef struct {
    int count;
    Nodes successors[MOST_NODES];
    GArray *edges;
} Graph;

static void connect_nodes(Graph *graph, int from, int to)
{
    graph->successors[from] |= 1U << to;
    g_array_append_val(graph->edges, ((OvEdge){from, to}));
}

/* Node 0 reaches every node. */
static Graph random_graph(GRand *random)
{
    Graph graph = {.count = g_rand_int_range(random, 1, MOST_NODES + 1),
                   .edges = g_array_new(false, false, sizeof(OvEdge))};
    for (int extra = g_rand_int_range(random, 0, graph.count + 1); extra > 0; extra--) {
        int from = g_rand_int_range(random, 0, graph.count);
        connect_nodes(&graph, from, g_rand_int_range(random, 0, graph.count));
    }
    for (int node = 1; node < graph.count; node++) {
        connect_nodes(&graph, g_rand_int_range(random, MAX(node - 2, 0), node), node);
    }
    return graph;
}

/* What one or more steps from `start` reach, stepping only on `allowed`. */
static Nodes reach(const Graph *graph, int start, Nodes allowed)
{
    Nodes reached = graph->successors[start] & allowed;
    for (int round = 0; round < graph->count; round++) {
        for (int node = 0; node < graph->count; node++) {
            reached |= reached >> node & 1 ? graph->successors[node] & allowed : 0;
        }
    }
    return reached;
}

static bool dominates(const Graph *graph, int first, int second)
{
    return first == 0 || first == second ||
           (second != 0 && !(reach(graph, 0, ~(1U << first)) >> second & 1));
}

/* Reducible: no cycle is left without the edges that lead to a dominator. */
static bool is_reducible(const Graph *graph)
{
    Graph forward = *graph;
    for (guint i = 0; i < graph->edges->len; i++) {
        OvEdge edge = g_array_index(graph->edges, OvEdge, i);
        forward.successors[edge.from] &=
            dominates(graph, edge.to, edge.from) ? ~(1U << edge.to) : ~0U;
    }
    for (int node = 0; node < graph->count; node++) {
        if (reach(&forward, node, ~0U) >> node & 1) {
            return false;
        }
    }
    return true;
}

static Nodes natural_loop(const Graph *graph, int header)
{
    Nodes body = 0;
    for (int latch = 0; latch < graph->count; latch++) {
        if (!(graph->successors[latch] >> header & 1) || !dominates(graph, header, latch)) {
            continue;
        }
        body |= 1U << header | 1U << latch;
        for (int node = 0; node < graph->count; node++) {
            body |= (reach(graph, node, ~(1U << header)) >> latch & 1) << node;
        }
    }
    return body;
}

static Nodes found_loop(const OvLoopForest *forest, int node_count, int header)
{
    Nodes body = 0;
    for (int node = 0; node < node_count; node++) {
        for (int loop = forest->innermost[node]; loop >= 0; loop = forest->parent[loop]) {
            body |= (Nodes)(forest->header[loop] == header) << node;
        }
    }
    return body;
}

/* Whatever the graph: loops are strongly connected, and no cycle avoids all headers. */
static void assert_loops_cover_cycles(const Graph *graph, const OvLoopForest *forest)
{
    Nodes headers = 0;
    for (int loop = 0; loop < forest->count; loop++) {
        assert_true(forest->parent[loop] < loop);
        headers |= 1U << forest->header[loop];
        Nodes body = found_loop(forest, graph->count, forest->header[loop]);
        for (int node = 0; node < graph->count; node++) {
            assert_true(!(body >> node & 1) || reach(graph, node, body) == body);
        }
    }
    for (int node = 0; node < graph->count; node++) {
        assert_false(reach(graph, node, ~headers) >> node & 1);
        assert_int_equal(forest->innermost[node] >= 0, reach(graph, node, ~0U) >> node & 1);
    }
}

static void agrees_with_the_definitions_on_random_graphs(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int reducible = 0, rounds = 3000;
    for (int round = 0; round < rounds; round++) {
        Graph graph = random_graph(random);
        g_autoptr(OvLoopForest) forest = ov_loop_forest_new(graph.count, graph.edges);
        assert_loops_cover_cycles(&graph, forest);
        if (is_reducible(&graph)) {
            reducible++;
            for (int node = 0; node < graph.count; node++) {
                assert_int_equal(found_loop(forest, graph.count, node), natural_loop(&graph, node));
            }
        }
        g_array_unref(graph.edges);
    }
    assert_between(reducible, 0.1 * rounds, 0.9 * rounds);
}

static void walks_a_very_long_loop(G_GNUC_UNUSED void **state)
{
    int count = 1000000;
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(OvEdge));
    for (int node = 0; node < count; node++) {
        g_array_append_val(edges, ((OvEdge){node, (node + 1) % count}));
    }
    g_autoptr(OvLoopForest) forest = ov_loop_forest_new(count, edges);
    assert_int_equal(forest->count, 1);
    assert_int_equal(forest->innermost[count - 1], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_definitions_on_random_graphs),
        cmocka_unit_test(walks_a_very_long_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
