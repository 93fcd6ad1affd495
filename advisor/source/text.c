#include "source/text.h"

#include "base/encoding.h"

#include <string.h>

OvFile *ov_file_new(const char *path, const char *text, guint length)
{
    OvFile *file = g_new0(OvFile, 1);
    file->path = g_strdup(path);
    file->text = g_string_free(g_string_new_len(text, length), FALSE);
    file->length = length;
    file->line_starts = g_array_new(FALSE, FALSE, sizeof(guint));
    file->inactive = g_array_new(FALSE, FALSE, sizeof(OvSpan));
    guint start = ov_byte_order_mark_length(file->text);
    g_array_append_val(file->line_starts, start);
    for (guint i = 0; i < length; i++) {
        if (text[i] == '\n' || (text[i] == '\r' && file->text[i + 1] != '\n')) {
            start = i + 1;
            g_array_append_val(file->line_starts, start);
        }
    }
    return file;
}

void ov_file_free(OvFile *file)
{
    if (file) {
        g_free(file->path);
        g_free(file->text);
        g_array_unref(file->line_starts);
        g_array_unref(file->inactive);
        g_free(file);
    }
}

long ov_file_line(const OvFile *file, guint offset)
{
    guint low = 1;
    guint high = file->line_starts->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(file->line_starts, guint, middle) <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

guint ov_file_line_start(const OvFile *file, guint offset)
{
    return g_array_index(file->line_starts, guint, ov_file_line(file, offset) - 1);
}

long ov_file_column(const OvFile *file, guint offset)
{
    return (long)offset - ov_file_line_start(file, offset) + 1;
}

/* The length of a backslash with the line end after it, or 0. Compilers allow blanks between. */
static guint continuation_length(const char *at)
{
    if (*at != '\\') {
        return 0;
    }
    const char *end = at + 1 + strspn(at + 1, " \t");
    end += end[0] == '\r' && end[1] == '\n';
    return *end == '\n' || *end == '\r' ? end + 1 - at : 0;
}

guint ov_file_skip_filler(const OvFile *file, guint offset)
{
    const char *at = file->text + offset;
    if (at[0] == '/' && at[1] == '*') {
        const char *end = memmem(at + 2, file->length - offset - 2, "*/", 2);
        return end ? end + 2 - file->text : file->length;
    }
    if (at[0] != '/' || at[1] != '/') {
        return offset + continuation_length(at);
    }
    while (offset < file->length && file->text[offset] != '\n' && file->text[offset] != '\r') {
        offset += MAX(1, continuation_length(file->text + offset));
    }
    return offset;
}

guint ov_file_skip_blanks(const OvFile *file, guint offset)
{
    while (offset < file->length) {
        guint next =
            g_ascii_isspace(file->text[offset]) ? offset + 1 : ov_file_skip_filler(file, offset);
        if (next == offset) {
            break;
        }
        offset = next;
    }
    return offset;
}

static guint skip_raw_string(const OvFile *file, guint quote)
{
    const char *open = file->text + quote + 1;
    size_t length = strcspn(open, "( \t\r\n");
    g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)length, open);
    const char *end = open[length] == '(' ? strstr(open, closing) : NULL;
    return end ? end + strlen(closing) - file->text : quote + 1;
}

guint ov_file_skip_token(const OvFile *file, guint offset)
{
    const char *text = file->text;
    guint end = offset;
    bool is_number = g_ascii_isdigit(text[offset]);
    while (g_ascii_isalnum(text[end]) || text[end] == '_' || text[end] == '$' ||
           (is_number && (text[end] == '\'' || text[end] == '.'))) {
        end++;
    }
    if (end > offset) {
        bool is_raw = text[end] == '"' && text[end - 1] == 'R' && end - offset <= 3;
        return is_raw ? skip_raw_string(file, end) : end;
    }
    if (text[offset] != '"' && text[offset] != '\'') {
        return MIN(offset + 1, file->length);
    }
    for (end++; end < file->length && text[end] != text[offset]; end++) {
        if (text[end] == '\n' || text[end] == '\r') {
            return end; /* an apostrophe in the prose of an inactive block */
        }
        end += text[end] == '\\' ? MAX(2, continuation_length(text + end)) - 1 : 0;
    }
    return MIN(end + 1, file->length);
}

bool ov_span_holds(OvSpan outer, OvSpan inner)
{
    return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

bool ov_spans_equal(OvSpan a, OvSpan b)
{
    return a.file == b.file && a.begin == b.begin && a.end == b.end;
}

char *ov_span_text(OvSpan span)
{
    return g_strndup(span.file->text + span.begin, span.end - span.begin);
}

/* A string may run over several lines. */
static void append_on_one_line(GString *phrase, const char *at, const char *end)
{
    while (at < end) {
        guint skipped = at[0] == '\r' && at[1] == '\n' ? 1 : continuation_length(at);
        if (skipped == 0) {
            g_string_append_c(phrase, *at == '\n' || *at == '\r' ? ' ' : *at);
        }
        at += MAX(skipped, 1);
    }
}

char *ov_span_phrase(OvSpan span)
{
    g_autoptr(GString) phrase = g_string_new(NULL);
    for (guint at = span.begin; at < span.end;) {
        guint token = ov_file_skip_blanks(span.file, at);
        if (token >= span.end) {
            break;
        }
        if (phrase->len > 0 && token > at + continuation_length(span.file->text + at)) {
            g_string_append_c(phrase, ' ');
        }
        at = MIN(ov_file_skip_token(span.file, token), span.end);
        append_on_one_line(phrase, span.file->text + token, span.file->text + at);
    }
    return g_utf8_make_valid(phrase->str, (gssize)phrase->len);
}
