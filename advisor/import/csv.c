#include "import/csv.h"

#include <math.h>
#include <sys/stat.h>

static const off_t LARGEST_BYTES = 64L << 20;

GBytes *ov_report_file_read(const char *path, GError **error)
{
    struct stat status;
    char *bytes = NULL;
    gsize length = 0;
    bool exists = stat(path, &status) == 0;
    if (exists && (!S_ISREG(status.st_mode) || status.st_size > LARGEST_BYTES)) {
        ov_fail(error, OV_ERROR_DATA,
                "%s is not a plain file of at most 64 MiB; save the table in a file of its own",
                path);
    } else if (!exists || !g_file_get_contents(path, &bytes, &length, NULL)) {
        ov_fail_errno(error, "cannot read %s", path);
    }
    return bytes ? g_bytes_new_take(bytes, length) : NULL;
}

static bool has_title(const OvSheetRow *row, const void *title)
{
    return ov_sheet_find(row, title) >= 0;
}

static bool check_figures(const OvSheet *sheet, char *const *titles, GError **error)
{
    for (; titles && *titles; titles++) {
        int column = ov_sheet_find(ov_sheet_row(sheet, 0), *titles);
        for (guint row = 1; row < sheet->rows->len; row++) {
            double figure = NAN;
            if (!ov_sheet_number(sheet, ov_sheet_row(sheet, row), column, &figure, error)) {
                return false;
            }
        }
    }
    return true;
}

bool ov_csv_read(const char *folder, const char *name, const char *title, char *const *figures,
                 OvSheet **sheet, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return true;
    }
    g_autoptr(GBytes) bytes = ov_report_file_read(path, error);
    if (!bytes || g_bytes_get_size(bytes) == 0) {
        return bytes != NULL;
    }
    g_autofree char *text =
        ov_sheet_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    *sheet = text ? ov_sheet_split(text, has_title, title) : NULL;
    if (text && !*sheet) {
        return ov_fail(
            error, OV_ERROR_DATA,
            "%s has no column \"%s\"; copy the file again from the experiment, or remove it", path,
            title);
    }
    if (!text || !ov_sheet_check_size(*sheet, error) || !check_figures(*sheet, figures, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    return true;
}

const char *ov_csv_text(const OvSheet *sheet, guint row, const char *title)
{
    if (!sheet || row >= sheet->rows->len) {
        return NULL;
    }
    const char *cell =
        ov_sheet_cell(ov_sheet_row(sheet, row), ov_sheet_find(ov_sheet_row(sheet, 0), title));
    return ov_cell_is_absent(cell) ? NULL : cell;
}

double ov_csv_figure(const OvSheet *sheet, guint row, const char *title)
{
    double figure = NAN;
    if (ov_csv_text(sheet, row, title)) {
        ov_sheet_number(sheet, ov_sheet_row(sheet, row),
                        ov_sheet_find(ov_sheet_row(sheet, 0), title), &figure, NULL);
    }
    return figure;
}

static guint row_of(const OvSheet *sheet, const char *metric)
{
    guint row = 1;
    while (sheet && row < sheet->rows->len &&
           g_strcmp0(ov_csv_text(sheet, row, "metric"), metric) != 0) {
        row++;
    }
    return row;
}

const char *ov_csv_metric(const OvSheet *sheet, const char *metric)
{
    return ov_csv_text(sheet, row_of(sheet, metric), "value");
}

double ov_csv_metric_figure(const OvSheet *sheet, const char *metric)
{
    return ov_csv_figure(sheet, row_of(sheet, metric), "value");
}
