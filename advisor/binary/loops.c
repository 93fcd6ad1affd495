#include "binary/loops.h"

#include "binary/control_flow.h"
#include "binary/loop_lines.h"

#include <math.h>
#include <stdlib.h>

struct OvLoopFinder {
    OvModule *module;
    OvDecoder *decoder;
    int widest_vector_bits;
    GHashTable *analysed;   /* from OvFunction to OvFunctionLoops */
    GHashTable *statements; /* from a source file's path to its OvLoopStatement */
    GHashTable *known;      /* the same from the caller, by real path; or NULL */
};

static void free_function_loops(void *data)
{
    OvFunctionLoops *loops = data;
    g_array_unref(loops->loops);
    g_array_unref(loops->instructions);
    g_free(loops->innermost);
    g_free(loops);
}

OvLoopFinder *ov_loop_finder_new(OvModule *module, int widest_vector_bits, GError **error)
{
    OvDecoder *decoder = ov_decoder_new(module, error);
    if (!decoder) {
        return NULL;
    }
    OvLoopFinder *finder = g_new(OvLoopFinder, 1);
    *finder = (OvLoopFinder){
        .module = module,
        .decoder = decoder,
        .widest_vector_bits = widest_vector_bits,
        .analysed = g_hash_table_new_full(NULL, NULL, NULL, free_function_loops),
        .statements =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
    };
    return finder;
}

void ov_loop_finder_free(OvLoopFinder *finder)
{
    if (finder) {
        g_hash_table_unref(finder->analysed);
        g_hash_table_unref(finder->statements);
        ov_decoder_free(finder->decoder);
        g_free(finder);
    }
}

void ov_loop_finder_use_statements(OvLoopFinder *finder, GHashTable *known)
{
    finder->known = known;
}

const GArray *ov_loop_finder_statements(OvLoopFinder *finder, const char *path)
{
    GArray *statements = g_hash_table_lookup(finder->statements, path);
    if (!statements) {
        g_autofree char *real = finder->known ? realpath(path, NULL) : NULL;
        GArray *known = real ? g_hash_table_lookup(finder->known, real) : NULL;
        statements = known ? g_array_ref(known) : ov_loop_statements_read(path);
        g_hash_table_insert(finder->statements, g_strdup(path), statements);
    }
    return statements;
}

typedef struct {
    int vectorizable, vector;
    double use;
    bool touches_memory;
} VectorTally;

static void measure_loops(const OvFunctionLoops *result, int widest_bits)
{
    OvLoop *loops = (OvLoop *)result->loops->data;
    g_autofree VectorTally *tallies = g_new0(VectorTally, result->loops->len);
    for (guint i = 0; i < result->instructions->len; i++) {
        int loop = result->innermost[i];
        const OvOperation *operation =
            &g_array_index(result->instructions, OvInstruction, i).operation;
        if (loop < 0) {
            continue;
        }
        tallies[loop].touches_memory |= operation->loads || operation->stores;
        if (operation->bits > 0) {
            bool is_full = operation->is_scalable || operation->bits >= widest_bits;
            tallies[loop].vectorizable++;
            tallies[loop].vector += operation->is_vector;
            tallies[loop].use += is_full ? 1 : (double)operation->bits / widest_bits;
        }
    }
    for (guint i = 0; i < result->loops->len; i++) {
        int count = tallies[i].vectorizable;
        bool moves_integers = tallies[i].touches_memory;
        loops[i].vector_ratio = count            ? (double)tallies[i].vector / count
                                : moves_integers ? 0
                                                 : NAN;
        loops[i].vector_use = count && widest_bits > 0 ? tallies[i].use / count : NAN;
    }
}

/* The loops inside each loop as a list in order of address. The outermost hang on `count`. */
typedef struct {
    int *first_child, *next_sibling; /* -1 for none */
    int *new_index;
} Family;

static void append_subtree(const OvLoopForest *forest, const Family *family, int first, int parent,
                           OvFunctionLoops *result)
{
    for (int loop = first; loop >= 0; loop = family->next_sibling[loop]) {
        OvLoop entry = {
            .parent = parent,
            .start =
                g_array_index(result->instructions, OvInstruction, forest->header[loop]).address,
        };
        family->new_index[loop] = (int)result->loops->len;
        g_array_append_val(result->loops, entry);
        append_subtree(forest, family, family->first_child[loop], family->new_index[loop], result);
    }
}

static void build_tree(const GArray *edges, OvFunctionLoops *result)
{
    int count = (int)result->instructions->len;
    g_autoptr(OvLoopForest) forest = ov_loop_forest_new(count, edges);
    g_autofree int *first_child = g_new0(int, forest->count + 1);
    g_autofree int *next_sibling = g_new0(int, forest->count + 1);
    g_autofree int *new_index = g_new0(int, forest->count + 1);
    for (int i = 0; i <= forest->count; i++) {
        first_child[i] = -1;
    }
    for (int i = count - 1; i >= 0; i--) {
        int loop = forest->innermost[i];
        if (loop >= 0 && forest->header[loop] == i) {
            int parent = forest->parent[loop] < 0 ? forest->count : forest->parent[loop];
            next_sibling[loop] = first_child[parent];
            first_child[parent] = loop;
        }
    }
    append_subtree(forest, &(Family){first_child, next_sibling, new_index},
                   first_child[forest->count], -1, result);
    for (int i = 0; i < count; i++) {
        result->innermost[i] = forest->innermost[i] < 0 ? -1 : new_index[forest->innermost[i]];
    }
}

const OvFunctionLoops *ov_loop_finder_analyse(OvLoopFinder *finder, const OvFunction *function)
{
    OvFunctionLoops *result = g_hash_table_lookup(finder->analysed, function);
    if (result) {
        return result;
    }
    result = g_new(OvFunctionLoops, 1);
    result->loops = g_array_new(false, false, sizeof(OvLoop));
    result->instructions = ov_decoder_function(finder->decoder, function);
    result->innermost = g_new(int, result->instructions->len);
    g_autoptr(
        GArray) edges = ov_control_flow_edges(finder->module, finder->decoder, result->instructions);
    build_tree(edges, result);
    measure_loops(result, finder->widest_vector_bits);
    ov_loop_lines_assign(finder->module, function, edges, finder, result);
    g_hash_table_insert(finder->analysed, (OvFunction *)function, result);
    return result;
}

int ov_function_loops_at(const OvFunctionLoops *loops, uint64_t address)
{
    int index = ov_instructions_find(loops->instructions, address);
    return index < 0 ? -1 : loops->innermost[index];
}
