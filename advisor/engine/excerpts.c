#include "engine/excerpts.h"

#include <string.h>

enum {
    LINES_BEFORE = 2, /* a directive and its comment */
    LINES_AFTER = 5,  /* of a line that begins no loop */
    MOST_LINES_AFTER = 14,
    WIDEST_LINE = 200,
};

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* What is not UTF-8 is taken for Latin-1. */
static void append_line(GString *text, const char *start, size_t length)
{
    length -= length > 0 && start[length - 1] == '\r';
    bool is_utf8 = g_utf8_validate_len(start, length, NULL);
    const char *next = start;
    for (int width = 0; next < start + length && width < WIDEST_LINE; width++) {
        g_string_append_unichar(text, is_utf8 ? g_utf8_get_char(next) : (guchar)*next);
        next = is_utf8 ? g_utf8_next_char(next) : next + 1;
    }
    g_string_append(text, next < start + length ? "...\n" : "\n");
}

OvExcerpt *ov_excerpt_of(const char *bytes, long line, long end_line)
{
    long first = MAX(1, line - LINES_BEFORE);
    long last = end_line >= line ? MIN(end_line, line + MOST_LINES_AFTER) : line + LINES_AFTER;
    const char *next =
        bytes + (g_str_has_prefix(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    g_autoptr(GString) text = g_string_new(NULL);
    long number = 1;
    for (; *next && number <= last; number++) {
        size_t length = strcspn(next, "\n");
        if (number >= first) {
            append_line(text, next, length);
        }
        next += length + (next[length] == '\n');
    }
    if (line < 1 || number <= line) {
        return NULL;
    }
    OvExcerpt *excerpt = ov_excerpt_new();
    *excerpt = (OvExcerpt){first, g_strdup(text->str)};
    return excerpt;
}

static long end_of_loop(const OvStudy *study, const char *path, long line)
{
    for (guint i = 0; i < study->source_loops->len; i++) {
        const OvSourceLoop *loop = study->source_loops->pdata[i];
        if (loop->line == line && g_strcmp0(loop->file, path) == 0) {
            return loop->end_line;
        }
    }
    return OV_UNKNOWN;
}

void ov_keep_excerpts(OvStudy *study)
{
    for (guint i = 0; i < study->findings->len; i++) {
        OvFinding *finding = study->findings->pdata[i];
        if (finding->excerpt || !finding->file) {
            continue;
        }
        g_autofree char *path = g_canonicalize_filename(finding->file, study->program->directory);
        g_autofree char *bytes = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(path, &bytes, NULL, NULL)) {
            finding->excerpt =
                ov_excerpt_of(bytes, finding->line, end_of_loop(study, path, finding->line));
        }
    }
}
