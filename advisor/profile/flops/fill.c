#include "profile/flops/flops.h"

#include "binary/loops.h"
#include "profile/flops/counts.h"

#include <math.h>
#include <stdlib.h>

static bool are_clones(const OvFunction *a, const OvFunction *b)
{
    return g_str_equal(a->name, b->name) && g_strcmp0(a->source.file, b->source.file) == 0 &&
           a->source.line == b->source.line;
}

/* A row joins a function's clones, and is known only if all of them are. It is found by its
 * address, since the caller may have changed its file. */
static void fill_function(OvRow *row, const GArray *functions, OvModule *module)
{
    const OvFunction *function = ov_module_function(module, (uint64_t)row->address);
    if (!function || !g_str_equal(function->name, row->name)) {
        return;
    }
    double total = 0;
    bool found = false;
    for (guint i = 0; i < functions->len; i++) {
        const OvFunctionFlops *clone = &g_array_index(functions, OvFunctionFlops, i);
        if (!are_clones(clone->function, function)) {
            continue;
        }
        if (!clone->instructions) {
            return;
        }
        found = true;
        for (guint k = 0; k < clone->instructions->len; k++) {
            total += g_array_index(clone->instructions, OvInstructionFlops, k).flops;
        }
    }
    ov_row_set_flops(row, found ? total : NAN);
}

static void fill_loop(OvRow *row, const GArray *functions, OvLoopFinder *finder)
{
    uint64_t start = (uint64_t)row->address;
    for (guint i = 0; i < functions->len; i++) {
        const OvFunctionFlops *owner = &g_array_index(functions, OvFunctionFlops, i);
        if (!owner->instructions || start < owner->function->start ||
            start >= owner->function->end) {
            continue;
        }
        const OvFunctionLoops *loops = ov_loop_finder_analyse(finder, owner->function);
        int loop = ov_function_loops_at(loops, start);
        double total = 0;
        for (guint k = 0; k < owner->instructions->len; k++) {
            OvInstructionFlops at = g_array_index(owner->instructions, OvInstructionFlops, k);
            total += ov_function_loops_at(loops, at.address) == loop ? at.flops : 0;
        }
        ov_row_set_flops(row, total);
    }
}

bool ov_flops_fill(OvProfile *profile, const char *binary, const char *directory, GError **error)
{
    g_autoptr(OvModule) module = ov_module_open(binary, error);
    g_autoptr(GArray) functions = module ? ov_flop_counts_read(directory, module, error) : NULL;
    g_autoptr(OvLoopFinder) finder = functions ? ov_loop_finder_new(module, 0, error) : NULL;
    if (!finder) {
        return false;
    }
    if (functions->len == 0) {
        return ov_fail(error, OV_ERROR_PROGRAM,
                       "operations cannot be counted in a stripped program; link it without -s");
    }
    /* The profile knows a file by the name that the kernel mapped. */
    g_autofree char *resolved = realpath(binary, NULL);
    g_autofree char *name = g_path_get_basename(resolved ? resolved : binary);
    for (guint i = 0; i < profile->functions->len; i++) {
        OvRow *row = profile->functions->pdata[i];
        if (g_strcmp0(row->module, name) == 0) {
            fill_function(row, functions, module);
        }
    }
    for (guint i = 0; i < profile->loops->len; i++) {
        OvRow *row = profile->loops->pdata[i];
        if (g_strcmp0(row->module, name) == 0) {
            fill_loop(row, functions, finder);
        }
    }
    g_clear_pointer(&profile->flops_unavailable, g_free);
    g_free(profile->flops_source);
    profile->flops_source = g_strdup("instrumented");
    return true;
}
