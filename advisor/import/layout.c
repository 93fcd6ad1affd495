#include "import/layout.h"

#include <string.h>

enum {
    LONGEST_TITLE_BYTES = 500,
};

#define SCOPE "(?:(?:inc|exc)(?:lusive|\\.)? )?"

/* The titles of the pages, then those of the CSV files. A space stands for any spaces or
 * underscores. A run's name and a unit may follow. */
static const char *const TITLES[OV_COLUMN_COUNT] = {
    [OV_COLUMN_NAME] = "name|source function|function name",
    [OV_COLUMN_MODULE] = "module",
    [OV_COLUMN_FUNCTION_ID] = "function id",
    [OV_COLUMN_LOOP_ID] = "loop id|id",
    [OV_COLUMN_PLACE] = "source location|source info",
    [OV_COLUMN_LEVEL] = "level",
    [OV_COLUMN_OPTIONS] = "compilation options",
    [OV_COLUMN_VECTOR_RATIO] = "vectorization ratio",
    [OV_COLUMN_VECTOR_USE] = "vector length use|vectorization efficiency",
    [OV_COLUMN_COVERAGE] = SCOPE "(?:coverage(?: excluding loops)?|time_p)",
    [OV_COLUMN_SECONDS] = SCOPE "(?:time w\\.r\\.t\\. wall time|time_s|time)",
    [OV_COLUMN_MAX_SECONDS] = "max " SCOPE "time over threads|" SCOPE "time_s_max",
    [OV_COLUMN_COVERAGE_DEVIATION] = "deviation \\(cov(?:erage)?\\)|" SCOPE "cov_deviation",
    [OV_COLUMN_SECONDS_DEVIATION] = "deviation \\((?:wall)?time\\)|" SCOPE "time_deviation",
    [OV_COLUMN_THREADS] = "nb threads",
    [OV_COLUMN_GFLOPS] = "gflop/?s",
    [OV_COLUMN_CATEGORIES] = "categories|cats",
};

typedef struct {
    GRegex *patterns[OV_COLUMN_COUNT];
} Titles;

static void titles_clear(Titles *titles)
{
    for (int i = 0; i < OV_COLUMN_COUNT; i++) {
        g_regex_unref(titles->patterns[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Titles, titles_clear)

static Titles compile_titles(void)
{
    Titles titles;
    for (int i = 0; i < OV_COLUMN_COUNT; i++) {
        g_autoptr(GString) pattern = g_string_new(NULL);
        g_string_printf(pattern, "^(%s)(?:\\s+([^(\\s].*?))??\\s*(?:\\((?:%%[^)]*|s)\\))?$",
                        TITLES[i]);
        g_string_replace(pattern, " ", "[\\s_]*", 0);
        titles.patterns[i] = g_regex_new(pattern->str, G_REGEX_CASELESS, 0, NULL);
    }
    return titles;
}

typedef struct {
    OvColumn column; /* OV_COLUMN_COUNT for one that is not read */
    OvScope scope;
    char *run;
} Title;

static void title_clear(Title *title)
{
    g_free(title->run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Title, title_clear)

/* The patterns are slow, above all on long cells. */
static bool may_be_title(const char *cell)
{
    return g_ascii_isalpha(cell[0]) && strnlen(cell, LONGEST_TITLE_BYTES) < LONGEST_TITLE_BYTES;
}

static Title read_title(const Titles *titles, const char *cell)
{
    for (int i = 0; may_be_title(cell) && i < OV_COLUMN_COUNT; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(titles->patterns[i], cell, 0, &match)) {
            g_autofree char *words = g_match_info_fetch(match, 1);
            g_autofree char *lower = g_ascii_strdown(words, -1);
            char *run = g_match_info_fetch(match, 2);
            return (Title){i,
                           strstr(lower, "exc")   ? OV_SCOPE_EXCLUSIVE
                           : strstr(lower, "inc") ? OV_SCOPE_INCLUSIVE
                                                  : OV_SCOPE_UNSTATED,
                           run ? run : g_strdup("")};
        }
    }
    return (Title){OV_COLUMN_COUNT};
}

static bool has_title(const Titles *titles, const OvSheetRow *row, OvColumn column)
{
    for (guint i = 0; i < row->count; i++) {
        if (may_be_title(row->cells[i]) &&
            g_regex_match(titles->patterns[column], row->cells[i], 0, NULL)) {
            return true;
        }
    }
    return false;
}

static bool is_header(const OvSheetRow *row, const void *titles)
{
    return has_title(titles, row, OV_COLUMN_COVERAGE) && has_title(titles, row, OV_COLUMN_NAME);
}

bool ov_row_has_figures(const OvSheetRow *row)
{
    for (guint i = 0; i < row->count; i++) {
        const char *cell = row->cells[i];
        if (g_str_equal(cell, "NA") || (*cell && !cell[strspn(cell, "0123456789.,%eE+- ")])) {
            return true;
        }
    }
    return false;
}

static void run_free(void *run)
{
    g_free(((OvRunColumns *)run)->name);
    g_free(run);
}

static OvRunColumns *run_new(const char *name)
{
    OvRunColumns *run = g_new(OvRunColumns, 1);
    run->name = g_strdup(name);
    memset(run->columns, -1, sizeof run->columns);
    return run;
}

/* Runs may share a name, so a title that comes again belongs to the next of them. */
static void place(GPtrArray *runs, const Title *title, const char *name, guint column)
{
    for (guint i = 0; title->column != OV_COLUMN_COUNT; i++) {
        if (i == runs->len) {
            g_ptr_array_add(runs, run_new(name));
        }
        OvRunColumns *run = runs->pdata[i];
        if (g_ascii_strcasecmp(run->name, name) == 0 &&
            run->columns[title->column][title->scope] < 0) {
            run->columns[title->column][title->scope] = (int)column;
            return;
        }
    }
}

static int by_name(const void *left, const void *right)
{
    return strverscmp((*(OvRunColumns *const *)left)->name, (*(OvRunColumns *const *)right)->name);
}

static bool is_untitled(const OvSheet *sheet, guint column)
{
    const OvSheetRow *header = ov_sheet_row(sheet, 0);
    for (guint i = 1; column < header->count && !*header->cells[column] && i < sheet->rows->len;
         i++) {
        if (g_ascii_isdigit(*ov_sheet_cell(ov_sheet_row(sheet, i), (int)column))) {
            return true;
        }
    }
    return false;
}

/* Each title names its run: "Coverage run_0 (%)". */
static bool read_plain_header(OvLayout *layout, const Titles *titles, GError **error)
{
    const OvSheetRow *header = ov_sheet_row(layout->sheet, 0);
    for (guint i = 0; i < header->count; i++) {
        g_auto(Title) title = read_title(titles, header->cells[i]);
        if (title.run && ov_sheet_find(header, header->cells[i]) != (int)i) {
            return ov_fail(error, OV_ERROR_DATA,
                           "line %ld: two columns have the title \"%s\"; remove or rename one",
                           header->line, header->cells[i]);
        }
        if (title.run && title.column >= OV_COLUMN_COVERAGE && is_untitled(layout->sheet, i + 1)) {
            return ov_fail(error, OV_ERROR_DATA,
                           "line %ld: column %u has figures but no title; give it one, or keep the "
                           "row that names the runs",
                           header->line, i + 2);
        }
        place(layout->runs, &title, title.run, i);
    }
    g_ptr_array_sort(layout->runs, by_name); /* the order of the columns is not to matter */
    layout->width = header->count;
    return true;
}

static bool spans_the_runs(const Title *title)
{
    return title->column >= OV_COLUMN_COVERAGE;
}

/* Each title spans all runs, which the next row names. Text has lost the spans, and a spreadsheet
 * pads them with empty cells, so they are counted. A title may also be repeated over each run. */
static bool read_stacked_header(OvLayout *layout, const Titles *titles, GError **error)
{
    const OvSheetRow *header = ov_sheet_row(layout->sheet, 0);
    const OvSheetRow *below = ov_sheet_row(layout->sheet, layout->first_row - 1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < below->count; i++) {
        if (*below->cells[i]) {
            g_ptr_array_add(names, below->cells[i]);
        }
    }
    guint spans = 0;
    for (guint i = 0; i < header->count; i++) {
        g_auto(Title) title = read_title(titles, header->cells[i]);
        spans += *header->cells[i] && spans_the_runs(&title);
    }
    guint run_count = names->len / MAX(1, spans);
    bool fits = run_count * spans == names->len;
    guint next_name = 0;
    for (guint i = 0; fits && i < header->count; i++) {
        g_auto(Title) title = read_title(titles, header->cells[i]);
        if (!*header->cells[i]) {
            layout->width += layout->width == i && next_name == 0; /* a margin */
        } else if (!spans_the_runs(&title)) {
            place(layout->runs, &title, "", layout->width++);
        } else {
            for (guint k = 0; k < run_count; k++) {
                place(layout->runs, &title, names->pdata[next_name++], layout->width++);
            }
        }
    }
    return (fits && (run_count == 1 || layout->runs->len <= run_count + 1)) ||
           ov_fail(error, OV_ERROR_DATA,
                   "line %ld does not name the same runs under each title of line %ld; save the "
                   "table again with both rows of its header as ONE View has them",
                   below->line, header->line);
}

int ov_run_column(const OvRunColumns *run, OvColumn column, OvScope scope)
{
    const int *columns = run->columns[column];
    return columns[scope] >= 0 ? columns[scope] : columns[OV_SCOPE_UNSTATED];
}

static bool has_column(const OvRunColumns *run, OvColumn column)
{
    return ov_run_column(run, column, OV_SCOPE_INCLUSIVE) >= 0 ||
           ov_run_column(run, column, OV_SCOPE_EXCLUSIVE) >= 0;
}

/* Hands the columns that name no run to all runs, and drops what only looked like a run. */
static bool settle_runs(OvLayout *layout, GError **error)
{
    OvRunColumns common;
    memset(common.columns, -1, sizeof common.columns);
    for (guint i = layout->runs->len; i-- > 0;) {
        const OvRunColumns *run = layout->runs->pdata[i];
        common = *run->name ? common : *run;
        if (!has_column(run, OV_COLUMN_COVERAGE) || !has_column(run, OV_COLUMN_SECONDS)) {
            g_ptr_array_remove_index(layout->runs, i);
        }
    }
    for (guint i = 0; i < layout->runs->len; i++) {
        OvRunColumns *run = layout->runs->pdata[i];
        for (int k = 0; k < (layout->runs->len == 1 ? OV_COLUMN_COUNT : OV_COLUMN_COVERAGE); k++) {
            if (!has_column(run, k)) {
                memcpy(run->columns[k], common.columns[k], sizeof common.columns[k]);
            }
        }
        /* Beside an inclusive time, a plain "Coverage" is inclusive too. */
        int *coverage = run->columns[OV_COLUMN_COVERAGE];
        if (run->columns[OV_COLUMN_SECONDS][OV_SCOPE_INCLUSIVE] >= 0) {
            coverage[OV_SCOPE_INCLUSIVE] =
                ov_run_column(run, OV_COLUMN_COVERAGE, OV_SCOPE_INCLUSIVE);
            coverage[OV_SCOPE_UNSTATED] = -1;
        }
    }
    return layout->runs->len > 0 ||
           ov_fail(error, OV_ERROR_DATA,
                   "line %ld: no run has both a coverage and a time in seconds; show the column "
                   "\"Time w.r.t. Wall Time\" in ONE View, and save the table again",
                   ov_sheet_row(layout->sheet, 0)->line);
}

/* The table ends at the details of a comparison, which have a coverage but no names. */
static bool find_end(OvLayout *layout, const Titles *titles, GError **error)
{
    const OvSheetRow *header = ov_sheet_row(layout->sheet, 0);
    layout->end_row = layout->sheet->rows->len;
    for (guint i = layout->first_row; i < layout->sheet->rows->len; i++) {
        const OvSheetRow *row = ov_sheet_row(layout->sheet, i);
        if (ov_row_has_figures(row) || !has_title(titles, row, OV_COLUMN_COVERAGE)) {
            continue;
        }
        if (!is_header(row, titles)) {
            layout->end_row = MIN(layout->end_row, i);
        } else if (layout->end_row < i || !g_strv_equal((const char *const *)row->cells,
                                                        (const char *const *)header->cells)) {
            return ov_fail(error, OV_ERROR_DATA,
                           "line %ld starts a second table; save each in a file of its own",
                           row->line);
        }
    }
    return true;
}

static const char *why_no_table(const char *text)
{
    if (strstr(text, "%(Time)")) {
        return "it is a topology page, which has no times; import the page \"Functions\" or the "
               "experiment folder";
    }
    if (g_regex_match_simple("^\\s*<(!doctype|html)", text, G_REGEX_CASELESS, 0)) {
        return "it is a web page; copy its table from the browser into a text file, or import the "
               "experiment folder";
    }
    return "no row has the titles \"Name\" and \"Coverage\" of a ONE View table; save the page "
           "\"Functions\" or \"Loops\" with its header, and pipes, tabs, semicolons or commas "
           "between the cells";
}

/* The row with several cells between the header and the figures; 0 if there is none. */
static guint find_run_names(const OvSheet *sheet)
{
    for (guint k = 1; k < sheet->rows->len && !ov_row_has_figures(ov_sheet_row(sheet, k)); k++) {
        const OvSheetRow *row = ov_sheet_row(sheet, k);
        guint words = 0;
        for (guint i = 0; i < row->count; i++) {
            words += *row->cells[i] != 0;
        }
        if (words >= 2) {
            return k;
        }
    }
    return 0;
}

OvLayout *ov_layout_find(const char *text, GError **error)
{
    g_auto(Titles) titles = compile_titles();
    g_autoptr(OvLayout) layout = g_new0(OvLayout, 1);
    layout->runs = g_ptr_array_new_with_free_func(run_free);
    layout->sheet = ov_sheet_split(text, is_header, &titles);
    if (!layout->sheet) {
        ov_fail(error, OV_ERROR_DATA, "%s", why_no_table(text));
        return NULL;
    }
    if (!ov_sheet_check_size(layout->sheet, error)) {
        return NULL;
    }
    guint names_row = find_run_names(layout->sheet);
    layout->first_row = names_row + 1;
    bool found = (names_row ? read_stacked_header : read_plain_header)(layout, &titles, error) &&
                 settle_runs(layout, error) && find_end(layout, &titles, error);
    return found ? g_steal_pointer(&layout) : NULL;
}

void ov_layout_free(OvLayout *layout)
{
    if (layout) {
        ov_sheet_free(layout->sheet);
        g_ptr_array_unref(layout->runs);
        g_free(layout);
    }
}
