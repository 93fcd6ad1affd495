#include "base/spelling.h"

#include <stdbool.h>
#include <string.h>

size_t ov_edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1;
    size_t width = strlen(b) + 1;
    g_autofree size_t *costs = g_new0(size_t, rows *width);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < width; j++) {
            size_t at = i * width + j;
            if (i == 0 || j == 0) {
                costs[at] = i + j;
                continue;
            }
            costs[at] = MIN(MIN(costs[at - 1], costs[at - width]) + 1,
                            costs[at - width - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                costs[at] = MIN(costs[at], costs[at - 2 * width - 2] + 1);
            }
        }
    }
    return costs[rows * width - 1];
}

static bool is_part_of(const char *part, const char *whole)
{
    return strlen(part) > 2 && (g_str_has_prefix(whole, part) || g_str_has_suffix(whole, part));
}

const char *ov_nearest_name(const char *typed, char *const *names)
{
    const char *nearest = NULL;
    double least = G_MAXDOUBLE;
    for (; names && *names; names++) {
        /* As a share of the length, or every short name would be near every short word. */
        size_t length = MAX(strlen(typed), strlen(*names));
        double unlike = (double)ov_edit_distance(typed, *names) / (double)MAX(length, 1);
        unlike -= is_part_of(typed, *names) || is_part_of(*names, typed);
        if (unlike < least) {
            least = unlike;
            nearest = *names;
        }
    }
    return nearest;
}
