#include "import/rows.h"

#include "base/words.h"
#include "import/layout.h"
#include "import/tree.h"
#include "model/soundness.h"
#include "profile/category.h"

#include <string.h>

/* One run's columns, being read into its profile. */
typedef struct {
    const OvLayout *layout;
    const OvRunColumns *run;
    char *const *category_titles;
    const OvCategorizer *categorizer;
    OvTree *tree;
    OvProfile *profile;
} Reader;

static const struct {
    OvColumn column;
    size_t offset;
    double unit;
} FIGURES[] = {
    {OV_COLUMN_COVERAGE, offsetof(OvRow, coverage), 1},
    {OV_COLUMN_SECONDS, offsetof(OvRow, seconds), 1},
    {OV_COLUMN_MAX_SECONDS, offsetof(OvRow, max_thread_seconds), 1},
    {OV_COLUMN_COVERAGE_DEVIATION, offsetof(OvRow, coverage_deviation), 1},
    {OV_COLUMN_SECONDS_DEVIATION, offsetof(OvRow, seconds_deviation), 1},
    {OV_COLUMN_GFLOPS, offsetof(OvRow, gflops), 1},
    {OV_COLUMN_VECTOR_RATIO, offsetof(OvRow, vector_ratio), 100},
    {OV_COLUMN_VECTOR_USE, offsetof(OvRow, vector_use), 100},
};

OvCategory ov_category_titled(const char *title)
{
    g_autofree char *word = g_ascii_strdown(title, (gssize)strcspn(title, " ("));
    for (int i = 0; i < OV_CATEGORY_COUNT; i++) {
        if (g_str_equal(word, ov_category_names[i])) {
            return i;
        }
    }
    return g_str_equal(word, "binary") ? OV_CATEGORY_EXE : OV_CATEGORY_OTHERS;
}

bool ov_module_is_program(const char *module)
{
    return module && module[0] != '[' && !g_str_has_suffix(module, ".so") &&
           !strstr(module, ".so.") &&
           !ov_words_contain(OV_WORDS("kernel", "Unknown module"), module);
}

static const char *text_of(const Reader *reader, const OvSheetRow *cells, OvColumn column)
{
    return ov_sheet_cell(cells, ov_run_column(reader->run, column, OV_SCOPE_UNSTATED));
}

static char *copy_of(const Reader *reader, const OvSheetRow *cells, OvColumn column)
{
    const char *text = text_of(reader, cells, column);
    return ov_cell_is_absent(text) ? NULL : g_strdup(text);
}

static long id_of(const Reader *reader, const OvSheetRow *cells, OvColumn column)
{
    const char *text = text_of(reader, cells, column);
    text += g_str_has_prefix(text, "Loop ") ? strlen("Loop ") : 0;
    return g_ascii_isdigit(*text) ? ov_count_of(g_ascii_strtod(text, NULL)) : OV_UNKNOWN;
}

/* A function's time includes its loops, but a loop's leaves out those inside it. */
static bool read_figures(const Reader *reader, const OvSheetRow *cells, const OvNodeLabel *label,
                         OvRow *row, GError **error)
{
    const OvSheet *sheet = reader->layout->sheet;
    for (size_t i = 0; i < G_N_ELEMENTS(FIGURES); i++) {
        int column =
            label->is_loop ? ov_run_column(reader->run, FIGURES[i].column, OV_SCOPE_EXCLUSIVE) : -1;
        if (column < 0 && (!label->is_loop || label->is_innermost)) {
            column = ov_run_column(reader->run, FIGURES[i].column, OV_SCOPE_INCLUSIVE);
        }
        if (column >= (int)cells->count &&
            (FIGURES[i].column == OV_COLUMN_COVERAGE || FIGURES[i].column == OV_COLUMN_SECONDS)) {
            return ov_fail(error, OV_ERROR_DATA,
                           "line %ld ends after %u of %u cells; save the whole table again",
                           cells->line, cells->count, reader->layout->width);
        }
        double *figure = G_STRUCT_MEMBER_P(row, FIGURES[i].offset);
        if (!ov_sheet_number(sheet, cells, column, figure, error)) {
            return false;
        }
        *figure /= FIGURES[i].unit;
    }
    double threads = NAN;
    int inclusive = reader->run->columns[OV_COLUMN_COVERAGE][OV_SCOPE_INCLUSIVE];
    if (!ov_sheet_number(sheet, cells,
                         ov_run_column(reader->run, OV_COLUMN_THREADS, OV_SCOPE_UNSTATED), &threads,
                         error) ||
        !ov_sheet_number(sheet, cells, label->is_loop ? inclusive : -1, &row->inclusive_coverage,
                         error)) {
        return false;
    }
    row->threads = ov_count_of(threads);
    return !(row->coverage > 100.5 || row->vector_ratio > 1 || row->vector_use > 1 ||
             fabs(threads - round(threads)) > 0) ||
           ov_fail(error, OV_ERROR_DATA,
                   "line %ld has a share above 100%% or a part of a thread; save the table again "
                   "from ONE View, with each cell under its title",
                   cells->line);
}

/* "OMP (%): 90.00 System (%): 10.00" on a page, and "0,0,90,0,10" in a CSV file. */
static void read_shares(const Reader *reader, const char *cell, double shares[OV_CATEGORY_COUNT])
{
    if (strchr(cell, ':')) {
        for (const char *colon; (colon = strchr(cell, ':'));) {
            size_t length = strspn(colon + 1, " 0123456789.,");
            g_autofree char *share = g_strdelimit(g_strndup(colon + 1, length), ",", '.');
            shares[ov_category_titled(cell)] += fmin(100, g_ascii_strtod(share, NULL));
            cell = colon + 1 + length;
        }
        return;
    }
    g_auto(GStrv) list = g_strsplit(cell, ",", -1);
    size_t count = ov_words_count(reader->category_titles);
    for (size_t i = 0; count == ov_words_count(list) && i < count; i++) {
        shares[ov_category_titled(reader->category_titles[i])] +=
            fmin(100, fmax(0, g_ascii_strtod(list[i], NULL)));
    }
}

/* The report's own categories come first: it has seen the call stacks. */
static void categorize(const Reader *reader, const OvSheetRow *cells, OvRow *row)
{
    double shares[OV_CATEGORY_COUNT] = {0};
    double total = 0;
    read_shares(reader, text_of(reader, cells, OV_COLUMN_CATEGORIES), shares);
    for (int i = 0; i < OV_CATEGORY_COUNT; i++) {
        total += shares[i];
        row->category = shares[i] > shares[row->category] ? (OvCategory)i : row->category;
    }
    if (total == 0) {
        row->category =
            g_strcmp0(row->module, "kernel") == 0
                ? OV_CATEGORY_SYSTEM
                : ov_categorize(reader->categorizer, row->module,
                                !row->module || ov_module_is_program(row->module), row->name);
        total = shares[row->category] = 1;
    }
    for (int i = 0; i < OV_CATEGORY_COUNT; i++) {
        double *sum = ov_categories_member(reader->profile->categories, i);
        *sum = shares[i] > 0 ? fmax(0, *sum) + row->coverage * (shares[i] / total) : *sum;
    }
}

/* Time outside known functions is named in brackets, as in our own profiles. */
static char *function_name(const char *name, const char *module)
{
    if (!ov_words_contain(OV_WORDS("unknown_function", "unknown_kernel_region", "unknown function",
                                   "unknown kernel region"),
                          name)) {
        return g_strdup(name);
    }
    return module && module[0] == '[' ? g_strdup(module)
                                      : g_strdup_printf("[%s]", module ? module : "unknown");
}

static bool is_sum(const char *name, const OvRow *row)
{
    return !row->module && (!*name || g_regex_match_simple("^(grand )?(totals?|sum):?$", name,
                                                           G_REGEX_CASELESS, 0));
}

static bool read_row(Reader *reader, const OvSheetRow *cells, GError **error)
{
    for (guint i = reader->layout->width; i < cells->count; i++) {
        if (*cells->cells[i]) {
            return ov_fail(error, OV_ERROR_DATA,
                           "line %ld has more than the header's %u cells; keep the row that names "
                           "the runs, and put a cell in quotes if it holds the separator",
                           cells->line, reader->layout->width);
        }
    }
    g_autoptr(OvRow) row = ov_row_new();
    g_auto(OvNodeLabel) label = ov_tree_label(reader->tree, text_of(reader, cells, OV_COLUMN_NAME));
    row->module = copy_of(reader, cells, OV_COLUMN_MODULE);
    row->id = id_of(reader, cells, OV_COLUMN_LOOP_ID);
    /* A spreadsheet may number the rows of any table under "ID". */
    bool is_listed_loop = !label.is_loop && row->id != OV_UNKNOWN &&
                          (ov_run_column(reader->run, OV_COLUMN_LEVEL, OV_SCOPE_UNSTATED) >= 0 ||
                           ov_run_column(reader->run, OV_COLUMN_PLACE, OV_SCOPE_UNSTATED) >= 0);
    if (is_listed_loop) {
        label.is_loop = true;
        label.is_innermost = ov_words_contain(OV_WORDS("Single", "Innermost"),
                                              text_of(reader, cells, OV_COLUMN_LEVEL));
    } else if (is_sum(label.name, row)) {
        return true;
    }
    if (!read_figures(reader, cells, &label, row, error)) {
        return false;
    }
    if (isnan(row->coverage) && isnan(row->inclusive_coverage)) {
        /* Without a time either, this run does not have it. */
        return !(row->seconds > 0) ||
               ov_fail(error, OV_ERROR_DATA,
                       "line %ld has a time but no coverage; save the table again from ONE View",
                       cells->line);
    }
    if (!label.is_loop && !*label.name) {
        return ov_fail(error, OV_ERROR_DATA,
                       "line %ld has no name; save the table again from ONE View", cells->line);
    }
    ov_tree_place(reader->tree, text_of(reader, cells, OV_COLUMN_PLACE), row);
    if (is_listed_loop) {
        row->function = g_strdup(label.name);
        row->function_id = id_of(reader, cells, OV_COLUMN_FUNCTION_ID);
        if (label.is_innermost && isnan(row->inclusive_coverage)) {
            row->inclusive_coverage = row->coverage;
        }
    } else if (label.is_loop) {
        if (!ov_tree_add_loop(reader->tree, &label, row)) {
            return ov_fail(error, OV_ERROR_DATA,
                           "line %ld has a loop inside more than %d others; remove repeated rows",
                           cells->line, OV_DEEPEST_LOOP);
        }
    } else {
        long id = id_of(reader, cells, OV_COLUMN_FUNCTION_ID);
        row->name = function_name(label.name, row->module);
        row->id = id != OV_UNKNOWN || *text_of(reader, cells, OV_COLUMN_FUNCTION_ID)
                      ? id
                      : (long)reader->profile->functions->len;
        row->end_line = OV_UNKNOWN;
        row->compile_options = copy_of(reader, cells, OV_COLUMN_OPTIONS);
        categorize(reader, cells, row);
        ov_tree_add_function(reader->tree, row);
    }
    g_ptr_array_add(label.is_loop ? reader->profile->loops : reader->profile->functions,
                    g_steal_pointer(&row));
    return true;
}

static OvTrial *read_run(Reader reader, const char *text, GError **error)
{
    g_autoptr(OvTree) tree = reader.tree = ov_tree_new(text);
    g_autoptr(OvTrial) trial = ov_trial_new();
    trial->label = g_strdup(*reader.run->name ? reader.run->name : "run_0");
    trial->profile = reader.profile = ov_profile_new();
    trial->profile->categories = ov_categories_new();
    for (guint i = reader.layout->first_row; i < reader.layout->end_row; i++) {
        const OvSheetRow *cells = ov_sheet_row(reader.layout->sheet, i);
        if (ov_row_has_figures(cells) && !read_row(&reader, cells, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&trial);
}

GPtrArray *ov_rows_read(const char *bytes, size_t length, char *const *category_titles,
                        GError **error)
{
    g_autofree char *text = ov_sheet_decode(bytes, length, error);
    g_autoptr(OvLayout) layout = text ? ov_layout_find(text, error) : NULL;
    if (!layout) {
        return NULL;
    }
    g_autoptr(OvCategorizer) categorizer = ov_categorizer_new();
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(ov_trial_type.free);
    for (guint i = 0; i < layout->runs->len; i++) {
        Reader reader = {layout, layout->runs->pdata[i], category_titles, categorizer};
        OvTrial *trial = read_run(reader, text, error);
        if (!trial) {
            return NULL;
        }
        g_ptr_array_add(trials, trial);
    }
    return g_steal_pointer(&trials);
}
