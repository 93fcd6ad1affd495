#include "measure/results/order.h"

#include <math.h>
#include <string.h>

static int compare_lines(gconstpointer one, gconstpointer other, gpointer data)
{
    const OvLine *a = *(OvLine *const *)one;
    const OvLine *b = *(OvLine *const *)other;
    if (a->shape != b->shape) {
        return a->shape < b->shape ? -1 : 1;
    }
    const OvToken *left = ov_line_tokens(data, a);
    const OvToken *right = ov_line_tokens(data, b);
    for (guint i = 0; i < MIN(a->count, b->count); i++) {
        bool is_key = left[i].hint == OV_HINT_NONE || left[i].hint == OV_HINT_THREAD_ID;
        if (is_key && islessgreater(left[i].value, right[i].value)) {
            return left[i].value < right[i].value ? -1 : 1;
        }
    }
    return 0;
}

/* How many lines from `index` on are one line of words that each thread printed: all, or 1. */
static guint count_echoes(const OvText *text, guint index)
{
    const OvLine *line = ov_text_line(text, index);
    if (text->threads < 2 || index + text->threads > text->lines->len ||
        ov_line_tokens(text, line)->kind != OV_TOKEN_WORD) {
        return 1;
    }
    for (guint i = 1; i < text->threads; i++) {
        const OvLine *next = ov_text_line(text, index + i);
        if (next->end - next->start != line->end - line->start ||
            memcmp(text->bytes + next->start, text->bytes + line->start, line->end - line->start) !=
                0) {
            return 1;
        }
    }
    return text->threads;
}

GPtrArray *ov_order_shared_lines(const OvReference *reference, const OvText *text, OvOrder order)
{
    GPtrArray *lines = g_ptr_array_new();
    GPtrArray *moving = g_ptr_array_new();
    for (guint i = 0; i < text->lines->len;
         i += order == OV_ORDER_THREADED ? count_echoes(text, i) : 1) {
        OvLine *line = ov_text_line(text, i);
        if (ov_reference_is_per_thread(reference, line)) {
            continue;
        }
        bool may_move = line->names_work_item ||
                        g_hash_table_contains(reference->moving, GUINT_TO_POINTER(line->shape));
        bool moves = order == OV_ORDER_SORTED || (order == OV_ORDER_THREADED && may_move);
        g_ptr_array_add(moves ? moving : lines, line);
    }
    g_ptr_array_sort_with_data(moving, compare_lines, (gpointer)text);
    g_ptr_array_extend_and_steal(lines, moving);
    return lines;
}
