/* The loops of a function, found from its machine code. docs/metrics.md defines each figure. */
#pragma once

#include "binary/loop_statements.h"
#include "binary/module.h"

/* One loop in the machine code. A source loop often becomes several with the same lines, such as a
 * vector loop and its remainder. Both shares leave out the loops inside it. */
typedef struct {
    int parent;                       /* an index among the function's loops, or -1 */
    uint64_t start;                   /* where it is entered */
    const OvLoopStatement *statement; /* NULL if it has none, as a loop of a library call */
    OvSourceLine source;
    int end_line;        /* 0 if unknown */
    double vector_ratio; /* 0 to 1; NAN if it has nothing to vectorize */
    double vector_use;   /* 0 to 1; NAN without floating-point or vector instructions */
} OvLoop;

typedef struct {
    GArray *loops; /* OvLoop, each directly before the loops inside it */
    GArray *instructions;
    int *innermost; /* by instruction */
} OvFunctionLoops;

typedef struct OvLoopFinder OvLoopFinder;

/* `widest_vector_bits` is that of the machine that runs the code; if 0, `vector_use` is NAN. Fails
 * for an instruction set other than x86-64 and aarch64. The module must outlive the finder. */
OvLoopFinder *ov_loop_finder_new(OvModule *module, int widest_vector_bits, GError **error);
void ov_loop_finder_free(OvLoopFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvLoopFinder, ov_loop_finder_free)

/* Call it before any analysis. `known` maps real paths to nested OvLoopStatement, which stand in
 * for the files' text. It is only read, and must outlive the finder. */
void ov_loop_finder_use_statements(OvLoopFinder *finder, GHashTable *known);

/* The OvLoopStatement of a source file, read once. */
const GArray *ov_loop_finder_statements(OvLoopFinder *finder, const char *path);

/* Analyses a function on first use; the result lives as long as the finder. Reads the source files,
 * where they still exist, for the lines of the loop statements. */
const OvFunctionLoops *ov_loop_finder_analyse(OvLoopFinder *finder, const OvFunction *function);

/* The index of the innermost loop that holds an address, or -1. */
int ov_function_loops_at(const OvFunctionLoops *loops, uint64_t address);
