#include "measure/results/text.h"

#include "base/encoding.h"
#include "measure/results/labels.h"
#include "measure/results/spans.h"

#include <string.h>

enum {
    QUOTE_BYTES = 120,
};

/* Control characters that no terminal output has; and NUL, at which a search ends anyway. */
static const char BINARY_BYTES[] = "\1\2\3\4\5\6\16\17\20\21\22\23\24\25\26\27\30\31\34\35\36\37";

bool ov_token_is_one_of(const OvText *text, const OvToken *token, const char *symbols)
{
    return token->kind == OV_TOKEN_SYMBOL && token->length == 1 &&
           strchr(symbols, text->bytes[token->start]);
}

bool ov_tokens_have_word(const OvToken *tokens, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (tokens[i].kind == OV_TOKEN_WORD) {
            return true;
        }
    }
    return false;
}

guint32 ov_tokens_say(const OvText *text, OvVocabulary *vocabulary, const OvToken *tokens,
                      guint count)
{
    return count == 0 ? 0
                      : ov_vocabulary_read(vocabulary, text->bytes + tokens->start,
                                           ov_token_end(&tokens[count - 1]) - tokens->start);
}

long ov_line_thread(const OvText *text, const OvLine *line)
{
    const OvToken *token = ov_line_tokens(text, line);
    while (token->hint != OV_HINT_THREAD_ID) {
        token++;
    }
    return (long)token->value;
}

char *ov_line_quote(const OvText *text, const OvLine *line, const OvToken *focus)
{
    guint32 start = line->start;
    if (focus && focus->start > start + QUOTE_BYTES) {
        start = focus->start - (QUOTE_BYTES / 2);
    }
    guint32 reach = focus ? MAX(start + QUOTE_BYTES, focus->start + 30) : start + QUOTE_BYTES;
    guint32 end = MIN(line->end, reach);
    g_autoptr(GString) quote = g_string_new(start > line->start ? "..." : "");
    for (guint32 i = start; i < end; i++) {
        if (text->bytes[i] != ' ' && !g_ascii_iscntrl(text->bytes[i])) {
            g_string_append_c(quote, text->bytes[i]);
        } else if (quote->len > 0 && quote->str[quote->len - 1] != ' ') {
            g_string_append_c(quote, ' ');
        }
    }
    g_string_append(quote, end < line->end ? "..." : "");
    return g_utf8_make_valid(quote->str, -1);
}

static bool is_ignored(const OvReader *reader, const OvText *text, const OvLine *line)
{
    if (reader->ignore->len == 0) {
        return false;
    }
    g_autofree char *valid = g_utf8_make_valid(text->bytes + line->start, line->end - line->start);
    for (guint i = 0; i < reader->ignore->len; i++) {
        if (g_regex_match(reader->ignore->pdata[i], valid, 0, NULL)) {
            return true;
        }
    }
    return false;
}

static void add_line(const OvReader *reader, OvText *text, OvLine line)
{
    line.first = text->tokens->len;
    ov_tokens_scan(text->tokens, text->bytes, line.start, line.end, OV_TEXT_MAX_FIELDS,
                   reader->decimal_comma);
    line.count = text->tokens->len - line.first;
    ov_spans_merge(text, reader->vocabulary, &line);
    const OvToken *tokens = ov_line_tokens(text, &line);
    for (guint i = 0; i < line.count; i++) {
        line.numbers += ov_token_is_number(&tokens[i]);
        line.shape = (line.shape * 33) + 1;
        for (guint k = 0; tokens[i].kind <= OV_TOKEN_WORD && k < tokens[i].length; k++) {
            line.shape = (line.shape * 33) + (guchar)text->bytes[tokens[i].start + k];
        }
    }
    g_array_append_val(text->lines, line);
}

/* The codes of coloured text would come between labels and numbers. Those of pictures stay. */
static GBytes *without_colours(const char *bytes)
{
    g_autoptr(
        GRegex) colour = g_regex_new("\\e\\[((0?[0-4]|[39][0-7])(;|(?=m))){0,3}m", G_REGEX_RAW, 0, NULL);
    char *plain = g_regex_replace_literal(colour, bytes, -1, 0, "", 0, NULL);
    return g_bytes_new_take(plain, strlen(plain));
}

gsize ov_text_memory(const OvText *text)
{
    return g_bytes_get_size(text->content) + (text->tokens->len * sizeof(OvToken)) +
           ((text->lines->len + text->ignored->len) * sizeof(OvLine)) +
           (text->columns->len * sizeof(OvColumn));
}

static bool is_too_large(const OvReader *reader, const OvText *text)
{
    return text->tokens->len + text->ignored->len > OV_TEXT_MAX_FIELDS ||
           (reader->most_memory > 0 && ov_text_memory(text) > reader->most_memory);
}

OvText *ov_text_read(const OvReader *reader, GBytes *content, long threads, long ranks,
                     double wall_s)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    if (size > 0 && strcspn(bytes, BINARY_BYTES) < size) {
        return NULL;
    }
    GBytes *plain =
        size > 0 && strchr(bytes, '\033') ? without_colours(bytes) : g_bytes_ref(content);
    bytes = g_bytes_get_data(plain, &size);
    g_autoptr(OvText) text = g_new0(OvText, 1);
    *text = (OvText){
        .content = plain,
        .bytes = bytes,
        .threads = threads,
        .ranks = ranks,
        .wall_s = wall_s,
        .lines = g_array_new(FALSE, FALSE, sizeof(OvLine)),
        .ignored = g_array_new(FALSE, FALSE, sizeof(OvLine)),
        .tokens = g_array_new(FALSE, FALSE, sizeof(OvToken)),
        .columns = g_array_new(FALSE, TRUE, sizeof(OvColumn)),
    };
    OvLine line = {.number = 1};
    line.start = size > 0 ? ov_byte_order_mark_length(bytes) : 0;
    while (line.start < size) {
        guint32 line_break = line.start + strcspn(bytes + line.start, "\r\n");
        line.end = line_break;
        while (line.end > line.start && g_ascii_isspace(bytes[line.end - 1])) {
            line.end--;
        }
        if (line.end > line.start && is_ignored(reader, text, &line)) {
            g_array_append_val(text->ignored, line);
        } else if (line.end > line.start) {
            add_line(reader, text, line);
        }
        if (is_too_large(reader, text)) {
            return NULL;
        }
        line_break += bytes[line_break] == '\r' && bytes[line_break + 1] == '\n';
        line.after_blank = line.end == line.start;
        line.number += bytes[line_break] == '\n';
        line.start = line_break + 1;
    }
    ov_labels_apply(text, reader->vocabulary);
    return is_too_large(reader, text) ? NULL : g_steal_pointer(&text);
}

void ov_text_free(OvText *text)
{
    if (!text) {
        return;
    }
    g_bytes_unref(text->content);
    g_array_unref(text->lines);
    g_array_unref(text->ignored);
    g_array_unref(text->tokens);
    g_array_unref(text->columns);
    g_free(text);
}
