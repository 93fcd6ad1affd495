#include "profile/loop_table.h"

/* In percent, with the loops inside it. */
static const double LEAST_COVERAGE = 0.1;

static OvRow *describe(const OvLoop *loop, const OvRow *function_row)
{
    OvRow *row = ov_row_new();
    row->module = g_strdup(function_row->module);
    row->category = function_row->category;
    row->function = g_strdup(function_row->name);
    row->function_id = function_row->id;
    row->address = (long)loop->start;
    row->vector_ratio = loop->vector_ratio;
    row->vector_use = loop->vector_use;
    if (!loop->source.file || loop->source.line <= 0) {
        row->name = g_strdup_printf("loop at 0x%" G_GINT64_MODIFIER "x", loop->start);
        return row;
    }
    row->file = g_strdup(loop->source.file);
    row->line = loop->source.line;
    row->end_line = loop->end_line > 0 ? loop->end_line : OV_UNKNOWN;
    g_autofree char *base = g_path_get_basename(row->file);
    row->name = row->end_line > row->line
                    ? g_strdup_printf("loop at %s:%ld-%ld", base, row->line, row->end_line)
                    : g_strdup_printf("loop at %s:%ld", base, row->line);
    return row;
}

/* A row for every loop of `function`, in the same order. */
static GPtrArray *measure(const OvColumns *columns, const OvRow *function_row,
                          const OvFunction *function, const OvFunctionLoops *found,
                          const GArray *hits)
{
    const OvLoop *loops = (OvLoop *)found->loops->data;
    g_autoptr(GPtrArray) hits_of = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < found->loops->len; i++) {
        g_ptr_array_add(hits_of, g_array_new(FALSE, FALSE, sizeof(OvHit)));
    }
    for (guint i = 0; i < hits->len; i++) {
        const OvHit *hit = &g_array_index(hits, OvHit, i);
        int loop = hit->function == function ? ov_function_loops_at(found, hit->address) : -1;
        if (loop >= 0) {
            g_array_append_vals(hits_of->pdata[loop], hit, 1);
        }
    }
    GPtrArray *rows = g_ptr_array_new_with_free_func(ov_row_type.free);
    for (guint i = 0; i < found->loops->len; i++) {
        OvRow *row = describe(&loops[i], function_row);
        ov_columns_fill(columns, row, hits_of->pdata[i]);
        row->inclusive_coverage = row->coverage;
        g_ptr_array_add(rows, row);
        for (int outer = loops[i].parent; outer >= 0; outer = loops[outer].parent) {
            ((OvRow *)rows->pdata[outer])->inclusive_coverage += row->coverage;
        }
    }
    return rows;
}

static int by_address(const void *a, const void *b)
{
    uint64_t first = (*(const OvFunction *const *)a)->start;
    uint64_t second = (*(const OvFunction *const *)b)->start;
    return (first > second) - (first < second);
}

void ov_loop_table_add(GPtrArray *loops, const OvColumns *columns, const OvRow *function_row,
                       OvLoopFinder *finder, const GArray *hits)
{
    g_autoptr(GPtrArray) clones = g_ptr_array_new();
    for (guint i = 0; i < hits->len; i++) {
        const OvFunction *function = g_array_index(hits, OvHit, i).function;
        if (function && !g_ptr_array_find(clones, function, NULL)) {
            g_ptr_array_add(clones, (void *)function);
        }
    }
    g_ptr_array_sort(clones, by_address);
    for (guint clone = 0; clone < clones->len; clone++) {
        const OvFunctionLoops *found = ov_loop_finder_analyse(finder, clones->pdata[clone]);
        g_autoptr(
            GPtrArray) rows = measure(columns, function_row, clones->pdata[clone], found, hits);
        for (guint i = 0; i < rows->len; i++) {
            OvRow *row = rows->pdata[i];
            int parent = g_array_index(found->loops, OvLoop, i).parent;
            if (row->inclusive_coverage >= LEAST_COVERAGE) {
                row->id = loops->len;
                row->parent = parent >= 0 ? ((OvRow *)rows->pdata[parent])->id : OV_UNKNOWN;
                g_ptr_array_add(loops, ov_row_copy(row));
            }
        }
    }
}
