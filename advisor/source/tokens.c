#include "source/tokens.h"

#include "base/words.h"

#include <string.h>

OvSpan ov_file_span(const OvFile *file)
{
    return (OvSpan){file, ov_file_line_start(file, 0), file->length};
}

OvSpan ov_token_at(const OvFile *file, guint offset)
{
    guint begin = ov_file_skip_blanks(file, offset);
    return (OvSpan){file, begin, ov_file_skip_token(file, begin)};
}

OvSpan ov_token_after(OvSpan span)
{
    return ov_token_at(span.file, span.end);
}

OvSpan ov_token_past_parentheses(OvSpan span)
{
    do {
        span = ov_token_after(span);
    } while (ov_token_is(span, ")"));
    return span;
}

bool ov_token_is(OvSpan token, const char *words)
{
    return ov_letters_among(token.file->text + token.begin, token.end - token.begin, words);
}

bool ov_token_is_name(OvSpan token)
{
    char first = token.file->text[token.begin];
    return g_ascii_isalpha(first) || first == '_';
}

bool ov_span_find(OvSpan span, const char *words, OvSpan *found)
{
    OV_EACH_TOKEN(token, span)
    {
        if (ov_token_is(token, words)) {
            if (found) {
                *found = token;
            }
            return true;
        }
    }
    return false;
}

bool ov_span_names(OvSpan span, const char *name)
{
    return span.begin < span.end &&
           memmem(span.file->text + span.begin, span.end - span.begin, name, strlen(name)) &&
           ov_span_find(span, name, NULL);
}

OvSpan ov_token_closing(OvSpan opening)
{
    OvSpan token = opening;
    for (int depth = 1; depth > 0 && token.begin < token.end;) {
        token = ov_token_after(token);
        depth += ov_token_is(token, "( [ {") - ov_token_is(token, ") ] }");
    }
    return token;
}

OvSpan ov_loop_opening(const OvNode *loop)
{
    return ov_token_after(ov_token_at(loop->span.file, loop->span.begin));
}

OvSpan ov_token_after_name(const OvNode *declaration)
{
    return ov_token_after(ov_token_at(declaration->span.file, declaration->name_offset));
}

static guint logical_line_end(const OvFile *file, guint at)
{
    while (at < file->length && file->text[at] != '\n' && file->text[at] != '\r') {
        guint next = ov_file_skip_filler(file, at);
        at = next > at ? next : ov_file_skip_token(file, at);
    }
    return at;
}

GArray *ov_preprocessor_lines(OvSpan span)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(OvSpan));
    OV_EACH_TOKEN(token, span)
    {
        if (ov_token_is(token, "#")) {
            token.end = logical_line_end(span.file, token.begin);
            g_array_append_val(lines, token);
        }
    }
    return lines;
}

OvSpan ov_preprocessor_word(OvSpan line)
{
    return ov_token_at(line.file, line.begin + 1);
}

GArray *ov_macro_definitions(const OvSyntax *syntax, const char *name)
{
    GArray *definitions = g_array_new(FALSE, FALSE, sizeof(OvSpan));
    for (guint i = 0; i < syntax->files->len; i++) {
        const OvFile *file = syntax->files->pdata[i];
        if (!strstr(file->text, name)) {
            continue;
        }
        g_autoptr(GArray) lines = ov_preprocessor_lines(ov_file_span(file));
        for (guint j = 0; j < lines->len; j++) {
            OvSpan line = g_array_index(lines, OvSpan, j);
            OvSpan word = ov_preprocessor_word(line);
            if (ov_token_is(word, "define") && ov_token_is(ov_token_after(word), name)) {
                OvSpan definition = {file, ov_token_after(word).end, line.end};
                g_array_append_val(definitions, definition);
            }
        }
    }
    return definitions;
}

bool ov_is_macro(const OvSyntax *syntax, const char *name)
{
    g_autoptr(GArray) definitions = ov_macro_definitions(syntax, name);
    return definitions->len > 0;
}

static bool is_used(const OvSyntax *syntax, const char *name)
{
    for (guint i = 0; i < syntax->files->len; i++) {
        const OvFile *file = syntax->files->pdata[i];
        if (ov_span_names(ov_file_span(file), name)) {
            return true;
        }
    }
    return false;
}

char *ov_unused_name(const OvSyntax *syntax, const char *wanted)
{
    char *name = g_strdup(wanted);
    for (int number = 2; is_used(syntax, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s%d", wanted, number);
    }
    return name;
}
