/* Other schedules for a worksharing loop. Which is best is left to measurement. */
#include "source/facts/calls.h"
#include "source/facts/dependence.h"
#include "source/facts/work.h"
#include "source/patch/loops/checks.h"
#include "source/patch/loops/clauses.h"
#include "source/patch/loops/mapping.h"

#include <math.h>

enum {
    GUESSED_TRIPS = 100,    /* of an inner loop whose bounds are not constant */
    GUESSED_ROW_TRIPS = 16, /* of one over a sparse row */
    GUESSED_CALL = 1000,    /* operations of a callee whose loops are out of sight */
    DEEPEST_CALL = 2,
    CHUNK_OPERATIONS = 10000, /* so that taking a chunk costs about a hundredth of running it */
    FEWEST_CHUNKS = 256,
    LARGEST_CHUNK = 1024,
    LONG_LOOP_FACTOR = 16, /* longer streams through memory, which pay if the loop is long enough */
    LINE_ELEMENTS = 8,     /* neighbours in a cyclic schedule should not write to one cache line */
};

static bool is_element(const OvNode *value)
{
    return value && ov_under_casts(value)->kind == OV_NODE_SUBSCRIPT;
}

/* In a function of its own, a row's loop has no outer loop for its bounds to move with. */
static double guessed_trips(const OvLoopFacts *loop)
{
    const OvBounds *bounds = ov_loop_bounds(loop);
    bool is_row = bounds->kind == OV_BOUNDS_FROM_ARRAY ||
                  (is_element(bounds->start) && is_element(bounds->bound));
    return bounds->trips >= 0 ? (double)bounds->trips : is_row ? GUESSED_ROW_TRIPS : GUESSED_TRIPS;
}

static double guessed_operations(const OvLoopFacts *loop, int depth);

static double guessed_in_callees(const OvLoopFacts *loop, int depth)
{
    const GPtrArray *calls = ov_loop_calls(loop);
    const GPtrArray *loops = loop->facts->loops;
    double operations = 0;
    for (guint i = 0; depth < DEEPEST_CALL && i < calls->len; i++) {
        for (guint k = 0; k < loops->len; k++) {
            const OvLoopFacts *called = loops->pdata[k];
            if (called->function == ((OvCall *)calls->pdata[i])->callee && !called->parent) {
                operations += guessed_trips(called) * guessed_operations(called, depth + 1);
            }
        }
    }
    return operations > 0 ? operations : GUESSED_CALL;
}

static double guessed_operations(const OvLoopFacts *loop, int depth)
{
    double flops = ov_loop_work(loop)->flops;
    double operations =
        1 + ov_loop_accesses(loop)->len + (isnan(flops) ? guessed_in_callees(loop, depth) : flops);
    for (guint i = 0; i < loop->inner->len; i++) {
        const OvLoopFacts *inner = loop->inner->pdata[i];
        operations += guessed_trips(inner) * guessed_operations(inner, depth);
    }
    return operations;
}

/* A power of two. */
static long chunk_for(const OvWorksharing *sharing)
{
    const OvLoopFacts *loop = sharing->loop;
    double trips = 1;
    for (long level = 1;; level++) {
        long own = ov_loop_bounds(loop)->trips;
        trips *= own >= 0 ? (double)own : INFINITY;
        if (level >= sharing->collapse || loop->inner->len != 1) {
            break;
        }
        loop = loop->inner->pdata[0];
    }
    double most = fmin(CHUNK_OPERATIONS / guessed_operations(loop, 0), trips / FEWEST_CHUNKS);
    long chunk = 1;
    while (2.0 * chunk <= most && chunk < LARGEST_CHUNK) {
        chunk *= 2;
    }
    return chunk;
}

static void note_reordering(OvPatch *patch, const OvLoopFacts *loop)
{
    const GPtrArray *scalars = ov_loop_scalars(loop);
    for (guint i = 0; i < scalars->len; i++) {
        const OvScalar *scalar = scalars->pdata[i];
        if (scalar->role == OV_SCALAR_REDUCTION && scalar->is_real &&
            scalar->op <= OV_REDUCE_MULTIPLY) {
            ov_patch_reorders(patch, scalar->variable->name);
        }
    }
    const GPtrArray *carried = ov_loop_dependences(loop)->carried;
    for (guint i = 0; i < carried->len; i++) {
        const OvDependence *dependence = carried->pdata[i];
        const OvAccess *write = dependence->write;
        if (dependence->is_reduction && dependence->op <= OV_REDUCE_MULTIPLY && write->storage &&
            write->type->kind == OV_TYPE_REAL) {
            ov_patch_reorders(patch, write->storage->name);
        }
    }
}

static void offer(GPtrArray *patches, const OvWorksharing *sharing, OvScheduleKind kind, long chunk)
{
    bool is_implied = kind != OV_SCHEDULE_STATIC && chunk == 1;
    if (sharing->schedule == kind && (sharing->chunk == chunk || (is_implied && !sharing->chunk))) {
        return;
    }
    const char *name = kind == OV_SCHEDULE_STATIC    ? "static"
                       : kind == OV_SCHEDULE_DYNAMIC ? "dynamic"
                                                     : "guided";
    long line = ov_node_line(sharing->loop->node);
    OvPatch *patch = is_implied ? ov_patch_new("%s@%ld", name, line)
                                : ov_patch_new("%s,%ld@%ld", name, chunk, line);
    g_autofree char *text = is_implied ? g_strdup_printf("schedule(%s)", name)
                                       : g_strdup_printf("schedule(%s, %ld)", name, chunk);
    const OvClause *clause = ov_directive_clause(sharing->directive, "schedule");
    if (clause) {
        ov_patch_replace(patch, clause->span, "%s", text);
    } else {
        ov_clauses_add(patch, sharing->directive, text);
    }
    note_reordering(patch, sharing->loop);
    g_ptr_array_add(patch->claims, (gpointer)sharing->directive);
    g_ptr_array_add(patches, patch);
}

/* A variable that only the old clause names would be left unused. */
static bool check_old_chunk(const OvRequest *request, const OvWorksharing *sharing)
{
    const OvClause *clause = ov_directive_clause(sharing->directive, "schedule");
    OV_EACH_NODE (node, sharing->loop->function->node) {
        if (clause && node->kind == OV_NODE_VARIABLE && *node->symbol->name &&
            !node->symbol->uses && ov_span_names(clause->span, node->symbol->name)) {
            return ov_refuse(request->refusal, clause->span,
                             "the program sets its chunk through `%s`, which would be left unused",
                             node->symbol->name);
        }
    }
    return true;
}

bool ov_schedule_patches(const OvRequest *request, GPtrArray *patches)
{
    const OvWorksharing *sharing = ov_loop_worksharing(request->loop);
    if (!sharing) {
        return ov_refuse(request->refusal, request->loop->node->span,
                         "no `omp for` shares out this loop");
    }
    if (!ov_check_directive(request, sharing->directive) ||
        !ov_check_written_out(request, sharing->loop->node, sharing->directive) ||
        !ov_check_lacks_clauses(request, sharing->directive, "ordered order",
                                "ties the loop to the order of its iterations") ||
        !check_old_chunk(request, sharing) || !ov_check_any_mapping(request, sharing)) {
        return false;
    }
    long chunk = chunk_for(sharing);
    long trips = ov_loop_bounds(sharing->loop)->trips;
    bool is_short = trips >= 0 && trips < (long)LINE_ELEMENTS * FEWEST_CHUNKS;
    offer(patches, sharing, OV_SCHEDULE_DYNAMIC, chunk);
    if (trips < 0 && MAX(chunk, LINE_ELEMENTS) < MIN(LONG_LOOP_FACTOR * chunk, LARGEST_CHUNK)) {
        offer(patches, sharing, OV_SCHEDULE_STATIC, MIN(LONG_LOOP_FACTOR * chunk, LARGEST_CHUNK));
    }
    offer(patches, sharing, OV_SCHEDULE_STATIC,
          is_short || chunk == 1 ? chunk : MAX(chunk, LINE_ELEMENTS));
    offer(patches, sharing, OV_SCHEDULE_GUIDED, chunk);
    return true;
}
