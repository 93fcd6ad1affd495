#include "profile/function_table.h"

#include "binary/names.h"
#include "model/warning.h"
#include "profile/category.h"
#include "profile/loop_table.h"

#include <string.h>

enum {
    MOST_FUNCTIONS = 80,
};

/* In percent. */
static const double LEAST_COVERAGE_FOR_LOOPS = 0.5;
static const double LEAST_COVERAGE_FOR_WARNING = 2;

typedef struct {
    const OvImage *image;
    char *name;
    OvCategory category;
    OvModule *module;     /* NULL if it cannot be read */
    char *failure;        /* and then why, if it was a file */
    OvLoopFinder *finder; /* made on first use */
    double seconds;
    double unnamed_seconds;
    GHashTable *group_of; /* by the start of a symbol; 0 for code without one */
} File;

/* What becomes one row: a function with its clones, or the rest of a file. */
typedef struct {
    OvRow *row;
    File *file;
    GArray *hits;
    double seconds;
} Group;

typedef struct {
    OvCategorizer *categorizer;
    GHashTable *files;         /* by OvImage */
    GHashTable *groups_by_key; /* joins the clones */
    GPtrArray *groups;
} Table;

static void file_free(void *data)
{
    File *file = data;
    g_free(file->name);
    ov_loop_finder_free(file->finder);
    ov_module_free(file->module);
    g_free(file->failure);
    g_hash_table_unref(file->group_of);
    g_free(file);
}

static Group *group_new(OvRow *row, File *file)
{
    Group *group = g_new0(Group, 1);
    *group = (Group){row, file, g_array_new(FALSE, FALSE, sizeof(OvHit)), 0};
    return group;
}

static void group_free(void *data)
{
    Group *group = data;
    ov_row_free(group->row);
    g_array_unref(group->hits);
    g_free(group);
}

static File *file_of(Table *table, const OvImage *image)
{
    File *file = g_hash_table_lookup(table->files, image);
    if (file) {
        return file;
    }
    file = g_new0(File, 1);
    file->image = image;
    file->name = g_path_get_basename(image->path);
    file->category = ov_categorize(table->categorizer, file->name, image->is_program, NULL);
    file->group_of = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(table->files, (void *)image, file);
    g_autoptr(GError) error = NULL;
    if (ov_image_is_unchanged(image)) {
        file->module = ov_module_open(image->path, &error);
        file->failure = error ? g_strdup(error->message) : NULL;
    } else if (image->path[0] == '/') {
        file->failure = g_strdup("it was removed or replaced; keep it until the run has ended");
    }
    return file;
}

static bool is_users_code(OvCategory category)
{
    return category == OV_CATEGORY_EXE || category == OV_CATEGORY_OTHERS;
}

/* `symbol` is NULL for code without one, and `function` for code that is not the user's. */
static OvRow *describe(const Table *table, const File *file, const char *symbol,
                       const OvFunction *function)
{
    OvRow *row = ov_row_new();
    row->module = g_strdup(file->name);
    if (function) {
        row->name = g_strdup(function->name);
        row->file = g_strdup(function->source.file);
        row->line = function->source.line > 0 ? function->source.line : OV_UNKNOWN;
        row->compile_options = g_strdup(function->options);
    } else if (symbol) {
        row->name = ov_symbol_readable(symbol);
    }
    row->category =
        ov_categorize(table->categorizer, file->name, file->image->is_program, row->name);
    if (!row->name) {
        row->name = g_strdup_printf(file->name[0] == '[' ? "%s" : "[%s]", file->name);
    }
    return row;
}

static Group *place_hit(Table *table, File *file, OvHit *hit)
{
    OvFunction bare = {0};
    /* Inflating the debug information of libc would take longer than all the rest. */
    if (file->module && ov_module_address(file->module, hit->site->file_offset, &hit->address) &&
        ov_module_symbol(file->module, hit->address, &bare) && is_users_code(file->category)) {
        hit->function = ov_module_function(file->module, hit->address);
    }
    file->unnamed_seconds += bare.symbol || hit->of_counter ? 0 : hit->site->amount;
    Group *group = g_hash_table_lookup(file->group_of, GSIZE_TO_POINTER(bare.start));
    if (group) {
        return group;
    }
    g_autoptr(OvRow) row = describe(table, file, bare.symbol, hit->function);
    g_autofree char *key = g_strdup_printf("%s\n%s\n%s:%ld", file->image->path, row->name,
                                           row->file ? row->file : "", row->line);
    group = g_hash_table_lookup(table->groups_by_key, key);
    if (!group) {
        group = group_new(g_steal_pointer(&row), file);
        g_ptr_array_add(table->groups, group);
        g_hash_table_insert(table->groups_by_key, g_steal_pointer(&key), group);
    }
    if (hit->function &&
        (group->row->address == OV_UNKNOWN || (long)bare.start < group->row->address)) {
        group->row->address = (long)bare.start;
    }
    g_hash_table_insert(file->group_of, GSIZE_TO_POINTER(bare.start), group);
    return group;
}

static void add_sites(Table *table, GHashTable *sites, bool of_counter)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, sites);
    for (const OvSampledSite *site; g_hash_table_iter_next(&each, (void **)&site, NULL);) {
        File *file = file_of(table, site->image);
        OvHit hit = {.site = site, .of_counter = of_counter};
        Group *group = place_hit(table, file, &hit);
        g_array_append_val(group->hits, hit);
        if (!of_counter) {
            group->seconds += site->amount;
            file->seconds += site->amount;
        }
    }
}

static void add_unsampled(Table *table, const char *name, OvCategory category, double seconds)
{
    Group *group = group_new(ov_row_new(), NULL);
    group->row->name = g_strdup(name);
    group->row->category = category;
    group->seconds = seconds;
    g_ptr_array_add(table->groups, group);
}

static int hottest_first(const void *a, const void *b)
{
    const Group *first = *(Group *const *)a;
    const Group *second = *(Group *const *)b;
    int order = (first->seconds < second->seconds) - (first->seconds > second->seconds);
    return order ? order : strcmp(first->row->name, second->row->name);
}

/* Beyond MOST_FUNCTIONS, each category's functions become one row. */
static void fold_the_cold(GPtrArray *groups)
{
    g_ptr_array_sort(groups, hottest_first);
    Group *folded[OV_CATEGORY_COUNT] = {0};
    for (guint i = groups->len; i-- > MOST_FUNCTIONS;) {
        Group *cold = groups->pdata[i];
        OvCategory category = cold->row->category;
        if (!folded[category]) {
            folded[category] = group_new(ov_row_new(), NULL);
            folded[category]->row->name =
                g_strdup_printf("[more: %s]", ov_category_names[category]);
            folded[category]->row->category = category;
            g_ptr_array_add(groups, folded[category]);
        }
        g_array_append_vals(folded[category]->hits, cold->hits->data, cold->hits->len);
        folded[category]->seconds += cold->seconds;
        g_ptr_array_remove_index_fast(groups, i);
    }
}

static void warn_of_file(const File *file, double cpu_seconds, GPtrArray *warnings)
{
    double coverage = 100 * file->seconds / cpu_seconds;
    double unnamed_coverage = 100 * file->unnamed_seconds / cpu_seconds;
    OvCategory category = file->category;
    if (coverage < LEAST_COVERAGE_FOR_WARNING) {
        return;
    }
    if (file->failure) {
        ov_warn(warnings, "unreadable_module", "the functions of %s are unknown: %s", file->name,
                file->failure);
    } else if (!file->module) {
        return;
    } else if (category == OV_CATEGORY_SYSTEM && unnamed_coverage >= LEAST_COVERAGE_FOR_WARNING) {
        ov_warn(warnings, "stripped_library",
                "%s is stripped, so some of its allocation, copying and I/O counts as system "
                "time; install its debug symbols",
                file->name);
    } else if (is_users_code(category) && !ov_module_has_symbols(file->module)) {
        ov_warn(warnings, "no_symbols",
                "%s is stripped, so only exported functions have names; build it with -g and "
                "without -s",
                file->name);
    } else if (is_users_code(category) && !ov_module_has_debug_info(file->module)) {
        ov_warn(warnings, "no_debug_info",
                "%s has no debug information, so source lines and compile options are unknown; "
                "build it with -g",
                file->name);
    }
}

static bool find_loops_in(File *file, int vector_bits, GPtrArray *warnings)
{
    g_autoptr(GError) error = NULL;
    if (!file->finder) {
        file->finder = ov_loop_finder_new(file->module, vector_bits, &error);
    }
    if (error) {
        ov_warn(warnings, "no_loops", "the loops of %s are unknown: %s", file->name,
                error->message);
    }
    return file->finder != NULL;
}

static void add_row(OvProfile *profile, const OvColumns *columns, Group *group, int vector_bits,
                    GPtrArray *warnings)
{
    OvRow *row = g_steal_pointer(&group->row);
    row->id = profile->functions->len;
    g_ptr_array_add(profile->functions, row);
    if (group->hits->len > 0) {
        ov_columns_fill(columns, row, group->hits);
    } else {
        ov_columns_fill_time(columns, row, group->seconds);
    }
    *ov_categories_member(profile->categories, row->category) += row->coverage;
    File *file = group->file;
    if (file && file->module && is_users_code(row->category) &&
        row->coverage >= LEAST_COVERAGE_FOR_LOOPS && find_loops_in(file, vector_bits, warnings)) {
        ov_loop_table_add(profile->loops, columns, row, file->finder, group->hits);
    }
}

void ov_function_table_fill(OvProfile *profile, const OvSampling *sampling, int vector_bits,
                            GPtrArray *warnings)
{
    g_autoptr(OvCategorizer) categorizer = ov_categorizer_new();
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, file_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    Table table = {categorizer, files, by_key, groups};
    add_sites(&table, sampling->tally->time_sites, false);
    add_sites(&table, sampling->tally->counter_sites, true);
    fold_the_cold(groups);
    /* What the timer saw of the kernel is in the rows of the code that called it. */
    double unsampled_s = profile->cpu_seconds - sampling->tally->seconds - profile->lost_seconds;
    add_unsampled(&table, "[kernel]", OV_CATEGORY_SYSTEM, unsampled_s);
    add_unsampled(&table, "[lost]", OV_CATEGORY_OTHERS, profile->lost_seconds);
    g_ptr_array_sort(groups, hottest_first);

    profile->categories = ov_categories_new();
    for (int category = 0; category < OV_CATEGORY_COUNT; category++) {
        *ov_categories_member(profile->categories, category) = profile->cpu_seconds > 0 ? 0 : NAN;
    }
    g_autoptr(OvColumns) columns = ov_columns_new(sampling, profile);
    for (guint i = 0; i < groups->len; i++) {
        Group *group = groups->pdata[i];
        if (group->file) {
            warn_of_file(group->file, profile->cpu_seconds, warnings);
        }
        if (group->seconds > 1e-9) {
            add_row(profile, columns, group, vector_bits, warnings);
        }
    }
}
