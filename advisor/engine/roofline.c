#include "engine/roofline.h"

#include "engine/joining.h"
#include "source/facts/work.h"

#include <stdlib.h>

static const double HOT_PERCENT = 2;
static const double NEAR_ROOF_SHARE = 0.7;

/* A loop may pass a roof by noise, or by writing less than the triad does. */
static const double ROOF_MARGIN = 1.25;

bool ov_load_roofs(OvWorkspace *workspace)
{
    g_autoptr(
        OvStudy) bench = workspace->store
                        ? ov_store_last_bench(workspace->store, workspace->study->machine, true)
                        : NULL;
    if (bench && ov_warned(bench->warnings, "foreign_load")) {
        ov_warn(workspace->study->warnings, "roofs_disturbed",
                "the roofs of the bench of %s were measured on a busy machine, and may be too low; "
                "repeat `ovadvise bench roofs`",
                bench->started);
    }
    if (bench) {
        ov_items_move(workspace->study->roofs, bench->roofs);
    }
    return bench != NULL;
}

/* Between the measured thread counts, a roof grows with the threads until it meets the next.
 * Outside them it is not known. */
static OvRoof roof_for(const GPtrArray *roofs, const char *kernel, long threads)
{
    OvRoof scaled = {.value = NAN};
    const OvRoof *below = NULL;
    const OvRoof *above = NULL;
    for (guint i = 0; i < roofs->len; i++) {
        const OvRoof *roof = roofs->pdata[i];
        if (g_str_equal(roof->kernel, kernel)) {
            below = roof->threads <= threads && (!below || roof->threads > below->threads) ? roof
                                                                                           : below;
            above = roof->threads >= threads && (!above || roof->threads < above->threads) ? roof
                                                                                           : above;
        }
    }
    if (below && above) {
        scaled = *below;
        scaled.value = fmin(above->value, below->value * (double)threads / (double)below->threads);
    }
    return scaled;
}

/* The nearest level that holds the whole process; or a nearer one, if the loop outruns that. */
static OvRoof level_for(const GPtrArray *roofs, long threads, double gbytes, long footprint_bytes)
{
    static const char *const outwards[] = {"triad-l1", "triad-l2", "triad-last", "triad-memory"};
    OvRoof level = {.value = NAN};
    for (size_t i = G_N_ELEMENTS(outwards); i-- > 0;) {
        OvRoof nearer = roof_for(roofs, outwards[i], threads);
        bool holds_all = footprint_bytes > 0 && footprint_bytes <= nearer.bytes;
        if (nearer.kernel && (!level.kernel || holds_all || gbytes > ROOF_MARGIN * level.value)) {
            level = nearer;
        }
    }
    return level;
}

OvRooflinePoint *ov_roofline_point(const GPtrArray *roofs, long threads, bool is_single,
                                   double intensity, double gflops, long footprint_bytes)
{
    OvRoof peak = roof_for(roofs, is_single ? "fma-single" : "fma-double", threads);
    OvRoof level = level_for(roofs, threads, gflops / intensity, footprint_bytes);
    if (!peak.kernel || !level.kernel) {
        return NULL;
    }
    bool is_memory = intensity * level.value < peak.value;
    const OvRoof *lower = is_memory ? &level : &peak;
    double limit = is_memory ? intensity * level.value : peak.value;
    OvRooflinePoint *point = ov_roofline_point_new();
    *point = (OvRooflinePoint){lower->bench,
                               g_strdup(lower->kernel),
                               is_memory ? OV_BOUND_MEMORY : OV_BOUND_COMPUTE,
                               threads,
                               isinf(intensity) ? NAN : intensity,
                               gflops,
                               limit,
                               gflops / limit};
    return point;
}

bool ov_is_at_memory_roof(const OvRooflinePoint *point)
{
    return point && point->bound == OV_BOUND_MEMORY && point->limit_ratio >= NEAR_ROOF_SHARE;
}

/* A loop of the source may be several in the machine code. */
static OvRooflinePoint *place(const OvWorkspace *workspace, const OvSourceLoop *loop,
                              const OvWork *work)
{
    const OvContender *baseline = workspace->contest->baseline;
    const OvProfile *profile = baseline->trial->profile;
    const OvRun *run = baseline->profiled_run ? baseline->profiled_run : baseline->last_run;
    double flops = 0;
    double seconds = 0;
    double coverage = 0;
    long threads = 1;
    for (guint i = 0; i < profile->loops->len; i++) {
        const OvRow *row = profile->loops->pdata[i];
        g_autofree char *path = row->line == loop->line ? realpath(row->file, NULL) : NULL;
        if (g_strcmp0(path, loop->file) == 0 && row->flops > 0) {
            flops += row->flops;
            seconds += row->max_thread_seconds;
            coverage += row->coverage;
            threads = MAX(threads, row->threads);
        }
    }
    /* The operations of what it calls are not counted, so neither is a loop that mostly calls. */
    if (!(seconds > 0) || coverage < NEAR_ROOF_SHARE * loop->coverage) {
        return NULL;
    }
    return ov_roofline_point(
        workspace->study->roofs, threads, work->single_operations > work->double_operations,
        work->flops / work->bytes_loaded, flops / seconds / 1e9, run->peak_kib * 1024);
}

void ov_place_loops(OvWorkspace *workspace)
{
    const GPtrArray *loops = workspace->reading->facts->loops;
    for (guint i = 0; i < loops->len; i++) {
        OvSourceLoop *loop = g_hash_table_lookup(workspace->reading->described, loops->pdata[i]);
        if (loop && loop->is_innermost && loop->coverage >= HOT_PERCENT && loop->flops > 0 &&
            loop->bytes_loaded >= 0) {
            loop->roofline = place(workspace, loop, ov_loop_work(loops->pdata[i]));
        }
    }
}
