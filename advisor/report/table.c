#include "report/page.h"

#include "base/words.h"
#include "report/escape.h"
#include "report/wrap.h"

#include <string.h>

enum {
    GAP = 2,
};

/* No printable text is this, so it can mark an unknown value until the format is known. */
static const char UNKNOWN[] = "\x01";

OvTable ov_table_start(const char *header, const char *alignment)
{
    return (OvTable){g_strsplit(header, "|", -1), alignment,
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
}

void ov_table_add_column(OvTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *title = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ov_words_add(&table->header, title);
}

void ov_table_row(OvTable *table)
{
    g_ptr_array_add(table->rows, NULL);
}

void ov_table_take(OvTable *table, char *text)
{
    g_autofree char *printable = text ? g_strdelimit(ov_printable(text), "\n\t", ' ') : NULL;
    ov_words_add((GStrv *)&table->rows->pdata[table->rows->len - 1], text ? printable : UNKNOWN);
    g_free(text);
}

void ov_table_cell(OvTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ov_table_take(table, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static const char *shown(const char *cell, const char *unknown)
{
    return g_str_equal(cell, UNKNOWN) ? unknown : cell;
}

static void write_csv_row(GString *out, char *const *cells)
{
    for (size_t i = 0; cells[i]; i++) {
        g_autofree char *field = ov_csv_field(shown(cells[i], ""));
        g_string_append_printf(out, "%s%s", field, cells[i + 1] ? "," : "\n");
    }
}

static void write_markdown_row(GString *out, char *const *cells)
{
    for (size_t i = 0; cells[i]; i++) {
        const char *cell = shown(cells[i], "-");
        g_string_append(out, "| ");
        for (; *cell == ' '; cell++) {
            g_string_append(out, "&nbsp;"); /* indentation shows nesting */
        }
        g_autofree char *escaped = ov_markdown_text(cell);
        g_string_append_printf(out, "%s %s", escaped, cells[i + 1] ? "" : "|\n");
    }
}

static void write_text_row(GString *out, const OvTable *table, const long *widths,
                           char *const *cells)
{
    long column = 0;
    for (size_t i = 0; cells[i]; i++) {
        const char *cell = shown(cells[i], "-");
        int padding = (int)(widths[i] - g_utf8_strlen(cell, -1));
        bool right = table->alignment[i] == 'r';
        g_string_append_printf(out, "%*s", GAP + (right ? padding : 0), "");
        if (!cells[i + 1] && table->alignment[i] == 'l') {
            ov_wrap_words(out, cell, column + GAP, column + 2L * GAP);
            return;
        }
        g_string_append_printf(out, "%s%*s", cell, right || !cells[i + 1] ? 0 : padding, "");
        column += GAP + widths[i];
    }
    g_string_append_c(out, '\n');
}

static void write_text(GString *out, const OvTable *table)
{
    g_autofree long *widths = g_new0(long, ov_words_count(table->header));
    for (guint row = 0; row < table->rows->len; row++) {
        char **cells = table->rows->pdata[row];
        for (size_t i = 0; cells[i]; i++) {
            widths[i] = MAX(widths[i], g_utf8_strlen(cells[i], -1));
        }
    }
    for (guint row = 0; row < table->rows->len; row++) {
        write_text_row(out, table, widths, table->rows->pdata[row]);
    }
}

static void write_markdown(GString *out, const OvTable *table)
{
    g_string_append(out, g_str_has_suffix(out->str, "\n\n") || out->len == 0 ? "" : "\n");
    for (guint row = 0; row < table->rows->len; row++) {
        write_markdown_row(out, table->rows->pdata[row]);
        for (size_t i = 0; row == 0 && table->header[i]; i++) {
            g_string_append_printf(out, "|%s%s", table->alignment[i] == 'r' ? "--:" : "---",
                                   table->header[i + 1] ? "" : "|\n");
        }
    }
    g_string_append_c(out, '\n');
}

void ov_page_table(OvPage *page, OvTable *table)
{
    g_ptr_array_insert(table->rows, 0, table->header);
    if (page->style.format == OV_FORMAT_MARKDOWN) {
        write_markdown(page->out, table);
    } else if (page->style.format == OV_FORMAT_TEXT) {
        write_text(page->out, table);
    }
    for (guint row = 0; page->style.format == OV_FORMAT_CSV && row < table->rows->len; row++) {
        write_csv_row(page->out, table->rows->pdata[row]);
    }
    g_ptr_array_unref(table->rows);
}
