#include "report/alignment.h"

#include "report/imported_names.h"

#include <stdlib.h>
#include <string.h>

static const char REGION_MARK[] = " (omp region, line ";

/* How many regions the function has, and how many of them lie above `line`. */
static long count_regions(const OvProfile *profile, const char *function, long line, long *earlier)
{
    long count = 0;
    *earlier = 0;
    for (guint i = 0; i < profile->regions->len; i++) {
        const OvRegion *region = profile->regions->pdata[i];
        if (g_strcmp0(region->function, function) == 0) {
            count++;
            *earlier += region->line < line;
        }
    }
    return count;
}

/* Between versions of a source lines move, so a region is known by its place in its function,
 * provided that no version has added or removed one there. */
static char *key_of(const GPtrArray *profiles, const OvProfile *own, const OvRow *row)
{
    if (row->name[0] == '[' && row->category == OV_CATEGORY_OMP) {
        return g_strdup("[OpenMP runtime]");
    }
    for (guint i = 0; i < profiles->len; i++) {
        if (ov_profile_is_imported(profiles->pdata[i])) {
            return ov_name_across_tools(profiles, own, row);
        }
    }
    const char *mark = strstr(row->name, REGION_MARK);
    if (!mark) {
        return g_strdup(row->name);
    }
    g_autofree char *function = g_strndup(row->name, mark - row->name);
    long line = strtol(mark + strlen(REGION_MARK), NULL, 10);
    long earlier = 0;
    long count = count_regions(own, function, line, &earlier);
    for (guint i = 0; i < profiles->len; i++) {
        long ignored = 0;
        long other = count_regions(profiles->pdata[i], function, line, &ignored);
        if (count == 0 || (other != count && other != 0)) {
            return g_strdup(row->name);
        }
    }
    return count == 1 ? g_strdup_printf("%s (omp region)", function)
                      : g_strdup_printf("%s (omp region %ld)", function, earlier + 1);
}

static void aligned_row_free(void *pointer)
{
    OvAlignedRow *aligned = pointer;
    g_free(aligned->name);
    g_free(aligned->rows);
    g_free(aligned);
}

static int longest_first(const void *left, const void *right)
{
    double a = (*(OvAlignedRow *const *)left)->most_seconds;
    double b = (*(OvAlignedRow *const *)right)->most_seconds;
    return (a < b) - (a > b);
}

/* Two functions of one profile may share a name; each then gets a row of its own. */
static OvAlignedRow *vacant_row(GPtrArray *table, const char *key, guint column, guint columns)
{
    for (guint i = 0; i < table->len; i++) {
        OvAlignedRow *aligned = table->pdata[i];
        if (!aligned->rows[column] && g_str_equal(aligned->name, key)) {
            return aligned;
        }
    }
    OvAlignedRow *aligned = g_new0(OvAlignedRow, 1);
    aligned->name = g_strdup(key);
    aligned->rows = g_new0(const OvRow *, columns);
    g_ptr_array_add(table, aligned);
    return aligned;
}

GPtrArray *ov_align_functions(const GPtrArray *profiles)
{
    GPtrArray *table = g_ptr_array_new_with_free_func(aligned_row_free);
    for (guint column = 0; column < profiles->len; column++) {
        const OvProfile *profile = profiles->pdata[column];
        for (guint i = 0; i < profile->functions->len; i++) {
            const OvRow *row = profile->functions->pdata[i];
            g_autofree char *key = key_of(profiles, profile, row);
            OvAlignedRow *aligned = vacant_row(table, key, column, profiles->len);
            bool first = aligned->most_seconds == 0 && !aligned->module;
            aligned->module =
                first || g_strcmp0(aligned->module, row->module) == 0 ? row->module : "several";
            aligned->rows[column] = row;
            aligned->most_seconds = fmax(aligned->most_seconds, row->seconds);
        }
    }
    g_ptr_array_sort(table, longest_first);
    return table;
}
