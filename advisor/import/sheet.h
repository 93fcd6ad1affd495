/* A table saved as text, as rows of cells, whichever program saved it. Does no I/O. */
#pragma once

#include "base/error.h"

typedef struct {
    long line;
    GStrv cells; /* trimmed */
    guint count;
} OvSheetRow;

typedef struct {
    GArray *rows; /* OvSheetRow, from the header on, without blank rows and ruled lines */
    bool has_decimal_points;
    bool has_decimal_commas;
} OvSheet;

typedef bool (*OvHeaderTest)(const OvSheetRow *row, const void *data);

/* The bytes as UTF-8. Fails if they are no text. */
char *ov_sheet_decode(const char *bytes, size_t length, GError **error);

/* Splits at pipes, tabs, semicolons or commas: the first that gives a header near the top. NULL
 * if none does. */
OvSheet *ov_sheet_split(const char *text, OvHeaderTest is_header, const void *data);
void ov_sheet_free(OvSheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvSheet, ov_sheet_free)

/* Fails for more rows or columns than a report has. Such a sheet may be cut short. */
bool ov_sheet_check_size(const OvSheet *sheet, GError **error);

const OvSheetRow *ov_sheet_row(const OvSheet *sheet, guint index);

/* "" for a column that the row lacks, or a negative one. */
const char *ov_sheet_cell(const OvSheetRow *row, int column);

/* The column whose cell is `title`, in any case; -1 if there is none. */
int ov_sheet_find(const OvSheetRow *row, const char *title);

/* Whether the cell says that there is no value: "", "NA" and the like. */
bool ov_cell_is_absent(const char *cell);

/* A figure, which is never negative; NAN if it is absent. The error names the line. */
bool ov_sheet_number(const OvSheet *sheet, const OvSheetRow *row, int column, double *value,
                     GError **error);

/* A figure as a count; OV_UNKNOWN for NAN and for what no count can be. */
long ov_count_of(double figure);
