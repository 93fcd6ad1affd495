#include "report/page.h"

#include "base/words.h"
#include "report/escape.h"
#include "report/text_table.h"

#include <string.h>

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
    g_autofree char *printable = ov_printable_line(title);
    ov_words_add(&table->header, printable);
}

void ov_table_row(OvTable *table)
{
    g_ptr_array_add(table->rows, NULL);
}

void ov_table_take(OvTable *table, char *text)
{
    g_autofree char *printable = text ? ov_printable_line(text) : NULL;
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
        g_autofree char *escaped = g_str_equal(cell, "-") ? g_strdup(cell) : ov_markdown_text(cell);
        g_string_append_printf(out, "%s %s", escaped, cells[i + 1] ? "" : "|\n");
    }
}

static void write_text(GString *out, const OvTable *table)
{
    for (guint row = 0; row < table->rows->len; row++) {
        for (char **cell = table->rows->pdata[row]; *cell; cell++) {
            g_strdelimit(*cell, UNKNOWN, '-');
        }
    }
    ov_text_table(out, table->rows, table->alignment);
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

static void record_table(OvPage *page, const OvTable *table)
{
    json_t *rows = json_array();
    for (guint row = 0; row < table->rows->len; row++) {
        json_t *cells = json_array();
        for (char **cell = table->rows->pdata[row]; *cell; cell++) {
            json_array_append_new(cells, ov_page_string(shown(*cell, NULL)));
        }
        json_array_append_new(rows, cells);
    }
    ov_page_record(page, "table", json_pack("{ssso}", "alignment", table->alignment, "rows", rows));
}

void ov_page_table(OvPage *page, OvTable *table)
{
    g_ptr_array_insert(table->rows, 0, table->header);
    if (page->blocks) {
        record_table(page, table);
    } else if (page->style.format == OV_FORMAT_MARKDOWN) {
        write_markdown(page->out, table);
    } else if (page->style.format == OV_FORMAT_TEXT) {
        write_text(page->out, table);
    }
    for (guint row = 0; page->style.format == OV_FORMAT_CSV && row < table->rows->len; row++) {
        write_csv_row(page->out, table->rows->pdata[row]);
    }
    g_ptr_array_unref(table->rows);
}
