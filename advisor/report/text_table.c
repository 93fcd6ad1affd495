#include "report/text_table.h"

#include "base/words.h"
#include "report/wrap.h"

enum {
    GAP = 2,
    NARROWEST_NAME = 20,    /* that a column of text is cut down to */
    NARROWEST_WRAPPED = 12, /* likewise, the last one */
    WIDEST_NAME = 40,       /* if blocks are needed anyway */
};

typedef struct {
    const GPtrArray *rows;
    const char *alignment;
    size_t count; /* of columns */
    long *widths;
} Layout;

static bool is_text(const Layout *layout, size_t column)
{
    return layout->alignment[column] != 'r';
}

static void measure(Layout *layout)
{
    for (guint row = 0; row < layout->rows->len; row++) {
        char **cells = layout->rows->pdata[row];
        for (size_t i = 0; cells[i]; i++) {
            layout->widths[i] = MAX(layout->widths[i], ov_text_width(cells[i], -1));
        }
    }
    size_t last = layout->count - 1;
    long whole_last = layout->widths[last];
    if (is_text(layout, last)) {
        layout->widths[last] = MIN(whole_last, NARROWEST_WRAPPED);
    }
    long excess = -OV_PAGE_WIDTH;
    for (size_t i = 0; i < layout->count; i++) {
        excess += GAP + layout->widths[i];
    }
    for (size_t i = 0; i < last && excess > 0; i++) {
        long spare = is_text(layout, i) ? layout->widths[i] - NARROWEST_NAME : 0;
        long cut = spare >= excess ? excess : MIN(spare, layout->widths[i] - WIDEST_NAME);
        layout->widths[i] -= MAX(cut, 0);
        excess -= MAX(cut, 0);
    }
    if (excess > 0 && is_text(layout, last)) {
        layout->widths[last] = MIN(whole_last, WIDEST_NAME);
    }
}

/* Writes the columns from `first` up to `end`, and `key`. */
static void write_row(GString *out, const Layout *layout, char *const *cells, size_t key,
                      size_t first, size_t end)
{
    long column = 0; /* where the cell belongs */
    long used = 0;   /* of this line */
    for (size_t i = 0; cells[i]; i++) {
        if (i != key && (i < first || i >= end)) {
            continue;
        }
        long width = ov_text_width(cells[i], -1);
        long start = column + GAP + (is_text(layout, i) ? 0 : layout->widths[i] - width);
        if (used > column) {
            g_string_append_c(out, '\n');
            used = 0;
        }
        g_string_append_printf(out, "%*s", (int)(start - used), "");
        column += GAP + layout->widths[i];
        if (start + width > OV_PAGE_WIDTH || (!cells[i + 1] && layout->alignment[i] == 'l')) {
            ov_wrap_words(out, cells[i], start, start + GAP);
            used = 0;
        } else {
            g_string_append(out, cells[i]);
            used = start + width;
        }
    }
    g_string_append(out, used > 0 ? "\n" : "");
}

void ov_text_table(GString *out, const GPtrArray *rows, const char *alignment)
{
    size_t count = ov_words_count(rows->pdata[0]);
    g_autofree long *widths = g_new0(long, count);
    Layout layout = {rows, alignment, count, widths};
    measure(&layout);
    size_t key = !is_text(&layout, 0) && is_text(&layout, count - 1) ? count - 1 : 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        long room = OV_PAGE_WIDTH - GAP - widths[key];
        for (bool any = false; end < count; end++) {
            room -= end == key ? 0 : GAP + widths[end];
            if (room < 0 && any && end != key) {
                break;
            }
            any |= end != key;
        }
        g_string_append(out, first > 0 ? "\n" : "");
        for (guint row = 0; row < rows->len; row++) {
            write_row(out, &layout, rows->pdata[row], key, first, end);
        }
    }
}
