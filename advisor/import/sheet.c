#include "import/sheet.h"

#include "base/words.h"
#include "model/record.h"

#include <string.h>

static const char DIGITS[] = "0123456789";
static const double LARGEST_FIGURE = 1e15;

enum {
    LAST_HEADER_LINE = 2000,
    MOST_ROWS = 200000,
    MOST_COLUMNS = 4096,
    LONGEST_FIGURE_BYTES = 100,
};

char *ov_sheet_decode(const char *bytes, size_t length, GError **error)
{
    bool wide =
        length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    const char *encoding = wide                                       ? "UTF-16"
                           : g_utf8_validate_len(bytes, length, NULL) ? "UTF-8"
                                                                      : "WINDOWS-1252";
    gsize size = 0;
    g_autofree char *text = g_convert(bytes, (gssize)length, "UTF-8", encoding, NULL, &size, NULL);
    if (!text || strlen(text) != size) {
        ov_fail(error, OV_ERROR_DATA,
                "it is not text; unpack an archive first, and save a spreadsheet as CSV in UTF-8");
        return NULL;
    }
    g_autoptr(GString) clean = g_string_new(NULL);
    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        gunichar letter = g_utf8_get_char(next);
        if (letter == '\r') {
            g_string_append(clean, next[1] == '\n' ? "" : "\n");
        } else if (g_unichar_type(letter) == G_UNICODE_SPACE_SEPARATOR) {
            g_string_append_c(clean, ' ');
        } else if (g_unichar_type(letter) != G_UNICODE_FORMAT) { /* such as a byte-order mark */
            g_string_append_unichar(clean, letter);
        }
    }
    return g_strdup(clean->str);
}

/* The end of the quoted cell that starts at `text`, or NULL if that quote is mere text. */
static const char *read_quoted(const char *text, const char *separators, GString *cell)
{
    for (text++; *text; text++) {
        if (text[0] == '"' && text[1] == '"') {
            text++;
        } else if (*text == '"') {
            text += 1 + strspn(text + 1, " ");
            return *text == '\n' || strchr(separators, *text) ? text : NULL;
        }
        g_string_append_c(cell, *text == '\n' ? ' ' : *text);
    }
    return NULL;
}

static bool is_within_name(const GString *cell, const char *next)
{
    return *next == '|' && next[1] && strchr("|(=<", next[1]) &&
           (g_str_has_suffix(cell->str, "operator") || g_str_has_suffix(cell->str, "operator|"));
}

/* Returns the separator or the end of the line that follows the cell. */
static const char *read_cell(const char *text, char separator, GString *cell)
{
    text += strspn(text, " ");
    const char *end = *text == '"' ? read_quoted(text, (char[]){separator, 0}, cell) : NULL;
    if (end) {
        return end;
    }
    g_string_truncate(cell, 0);
    for (; *text && *text != '\n' && (*text != separator || is_within_name(cell, text)); text++) {
        text += separator == '|' && text[0] == '\\' && text[1] == '|';
        g_string_append_c(cell, *text);
    }
    return text;
}

static const char *read_cells(const char *text, char separator, GPtrArray *cells)
{
    bool framed = separator == '|' && text[strspn(text, " \t")] == '|';
    text += framed ? strspn(text, " \t") + 1 : 0;
    for (;; text++) {
        g_autoptr(GString) cell = g_string_new(NULL);
        text = read_cell(text, separator, cell);
        bool is_last = *text != separator;
        /* A spreadsheet pads the lines of a file that it did not split. */
        if (!framed || !is_last || strspn(cell->str, ",; \t") < cell->len) {
            g_ptr_array_add(cells, g_strstrip(g_strdup(cell->str)));
        }
        if (is_last) {
            return text;
        }
    }
}

/* Returns the end of the line. */
static const char *read_row(const char *text, char separator, OvSheetRow *row)
{
    GPtrArray *cells = g_ptr_array_new();
    g_autoptr(GString) whole = g_string_new(NULL);
    const char *end = separator == '|' && text[0] == '"' && text[1] == '|'
                          ? read_quoted(text, ",;\t", whole)
                          : NULL;
    if (end) { /* a spreadsheet took the line for one cell */
        read_cells(whole->str, separator, cells);
        end += strcspn(end, "\n");
    } else {
        end = read_cells(text, separator, cells);
    }
    row->count = cells->len;
    g_ptr_array_add(cells, NULL);
    row->cells = (GStrv)g_ptr_array_free(cells, FALSE);
    return end;
}

static bool is_blank(const OvSheetRow *row)
{
    for (guint i = 0; i < row->count; i++) {
        if (row->cells[i][strspn(row->cells[i], "-:=+")]) {
            return false;
        }
    }
    return true;
}

/* Whether a number's only mark may as well group its thousands, as in "1,234". */
static bool may_group(const char *number)
{
    size_t whole = strspn(number, DIGITS);
    return whole >= 1 && whole <= 3 && number[0] != '0' && number[whole] &&
           strchr(".,", number[whole]) && strspn(number + whole + 1, DIGITS) == 3 &&
           !number[whole + 4];
}

static void note_decimal_marks(OvSheet *sheet, const OvSheetRow *row)
{
    for (guint i = 0; i < row->count; i++) {
        const char *mark = row->cells[i] + strspn(row->cells[i], DIGITS);
        if (*mark && mark[1] && !mark[1 + strspn(mark + 1, DIGITS)] && !may_group(row->cells[i])) {
            sheet->has_decimal_points |= *mark == '.';
            sheet->has_decimal_commas |= *mark == ',';
        }
    }
}

static void clear_row(void *row)
{
    g_strfreev(((OvSheetRow *)row)->cells);
}

static OvSheet *split_at(const char *text, char separator, OvHeaderTest is_header, const void *data)
{
    OvSheet *sheet = g_new0(OvSheet, 1);
    sheet->rows = g_array_new(FALSE, FALSE, sizeof(OvSheetRow));
    g_array_set_clear_func(sheet->rows, clear_row);
    for (long line = 1; *text && sheet->rows->len <= MOST_ROWS;) {
        if (sheet->rows->len == 0 && line > LAST_HEADER_LINE) {
            break;
        }
        OvSheetRow row = {line};
        const char *end = read_row(text, separator, &row);
        for (end += *end == '\n'; text < end; text++) {
            line += *text == '\n';
        }
        if (!is_blank(&row) && (sheet->rows->len > 0 || is_header(&row, data))) {
            note_decimal_marks(sheet, &row);
            g_array_append_val(sheet->rows, row);
        } else {
            clear_row(&row);
        }
    }
    return sheet;
}

OvSheet *ov_sheet_split(const char *text, OvHeaderTest is_header, const void *data)
{
    for (const char *separator = "|\t;,"; *separator; separator++) {
        g_autoptr(OvSheet) sheet = split_at(text, *separator, is_header, data);
        if (sheet->rows->len > 0) {
            return g_steal_pointer(&sheet);
        }
    }
    return NULL;
}

void ov_sheet_free(OvSheet *sheet)
{
    if (sheet) {
        g_array_unref(sheet->rows);
        g_free(sheet);
    }
}

bool ov_sheet_check_size(const OvSheet *sheet, GError **error)
{
    for (guint i = 0; i < sheet->rows->len; i++) {
        const OvSheetRow *row = ov_sheet_row(sheet, i);
        if (i == MOST_ROWS || row->count > MOST_COLUMNS) {
            return ov_fail(error, OV_ERROR_DATA,
                           "line %ld is past the limit of %d rows and %d columns; keep the hottest "
                           "rows, and fewer runs",
                           row->line, MOST_ROWS, MOST_COLUMNS);
        }
    }
    return true;
}

const OvSheetRow *ov_sheet_row(const OvSheet *sheet, guint index)
{
    return &g_array_index(sheet->rows, OvSheetRow, index);
}

const char *ov_sheet_cell(const OvSheetRow *row, int column)
{
    return column >= 0 && (guint)column < row->count ? row->cells[column] : "";
}

int ov_sheet_find(const OvSheetRow *row, const char *title)
{
    for (guint i = 0; i < row->count; i++) {
        if (g_ascii_strcasecmp(row->cells[i], title) == 0) {
            return (int)i;
        }
    }
    return -1;
}

bool ov_cell_is_absent(const char *cell)
{
    g_autofree char *word = g_ascii_strdown(cell, -1);
    return ov_words_contain(
        OV_WORDS("", "-", "na", "n/a", "#n/a", "nan", "-nan", "null", "not available"), word);
}

/* Takes out the marks that group thousands, and makes the decimal mark a point. */
static bool spell_plainly(GString *number, char decimal)
{
    for (gsize i = 0; i < number->len; i++) {
        if (number->str[i] == decimal) {
            number->str[i] = '.';
            break;
        }
        if (strchr(".,' ", number->str[i])) {
            if (strspn(number->str + i + 1, DIGITS) != 3) {
                return false;
            }
            g_string_erase(number, (gssize)i, 1);
        }
    }
    return g_ascii_isdigit(number->str[number->str[0] == '.']) && !strpbrk(number->str, "xX");
}

bool ov_sheet_number(const OvSheet *sheet, const OvSheetRow *row, int column, double *value,
                     GError **error)
{
    const char *cell = ov_sheet_cell(row, column);
    *value = NAN;
    if (ov_cell_is_absent(cell)) {
        return true;
    }
    g_autoptr(GString) number = g_string_new(cell);
    while (number->len > 0 && strchr("% ", number->str[number->len - 1])) {
        g_string_truncate(number, number->len - 1);
    }
    const char *comma = strrchr(number->str, ',');
    char decimal = comma && !strchr(comma, '.') ? ',' : '.';
    if (may_group(number->str)) {
        if (sheet->has_decimal_points == sheet->has_decimal_commas &&
            (comma || sheet->has_decimal_commas)) {
            return ov_fail(error, OV_ERROR_DATA,
                           "line %ld: \"%s\" may have decimals or thousands; save the table with "
                           "decimal points and no grouping",
                           row->line, cell);
        }
        decimal = sheet->has_decimal_commas ? ',' : '.';
    }
    char *end = NULL;
    bool is_plain = number->len <= LONGEST_FIGURE_BYTES && spell_plainly(number, decimal);
    double figure = is_plain ? g_ascii_strtod(number->str, &end) : NAN;
    if (!end || *end || figure > LARGEST_FIGURE) {
        return ov_fail(error, OV_ERROR_DATA,
                       "line %ld, column %d: \"%s\" is not a figure; save the table again from "
                       "ONE View, with each cell under its title",
                       row->line, column + 1, cell);
    }
    *value = figure;
    return true;
}

long ov_count_of(double figure)
{
    return figure >= 0 && figure <= LARGEST_FIGURE ? lround(figure) : OV_UNKNOWN;
}
