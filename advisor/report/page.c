#include "report/page.h"

#include "base/words.h"
#include "report/escape.h"
#include "report/hints.h"
#include "report/html.h"
#include "report/wrap.h"

#include <string.h>

enum {
    INDENT = 2,
};

static const char *const TONE_CODES[] = {"\033[1m", "\033[1;32m", "\033[1;31m"};
static const char *const TONE_NAMES[] = {"plain", "good", "bad"};
static const char RESET_CODE[] = "\033[0m";

OvPage ov_page_start(OvStyle style)
{
    return (OvPage){style, g_string_new(NULL),
                    style.format == OV_FORMAT_HTML ? json_array() : NULL};
}

json_t *ov_page_string(const char *text)
{
    g_autofree char *printable = text ? ov_printable(text) : NULL;
    return text ? json_string(printable) : json_null();
}

void ov_page_record(OvPage *page, const char *kind, json_t *members)
{
    json_object_set_new(members, "kind", json_string(kind));
    json_array_append_new(page->blocks, members);
}

static void record_text(OvPage *page, const char *kind, const char *text)
{
    ov_page_record(page, kind, json_pack("{so}", "text", ov_page_string(text)));
}

bool ov_page_view(OvPage *page, const char *name)
{
    if (page->blocks) {
        ov_page_record(page, "view", json_pack("{ss}", "name", name));
    }
    return page->blocks != NULL;
}

guint ov_page_room(const OvPage *page, guint in_text)
{
    return page->blocks ? G_MAXINT : in_text;
}

char *ov_page_finish(OvPage *page)
{
    if (page->blocks) {
        g_string_free(g_steal_pointer(&page->out), TRUE);
        return ov_html_document(g_steal_pointer(&page->blocks), NULL, "");
    }
    while (g_str_has_suffix(page->out->str, "\n\n")) {
        g_string_truncate(page->out, page->out->len - 1);
    }
    return g_string_free(g_steal_pointer(&page->out), FALSE);
}

static void leave_blank_line(OvPage *page)
{
    if (page->out->len > 0 && !g_str_has_suffix(page->out->str, "\n\n")) {
        g_string_append_c(page->out, '\n');
    }
}

static void emphasize(OvPage *page, OvTone tone, const char *marks, const char *text)
{
    if (page->style.format == OV_FORMAT_MARKDOWN) {
        g_autofree char *escaped = ov_markdown_text(text);
        leave_blank_line(page);
        g_string_append_printf(page->out, "%s %s\n\n", marks, escaped);
    } else if (page->style.format == OV_FORMAT_TEXT) {
        g_autofree char *printable = ov_printable(text);
        leave_blank_line(page);
        g_string_append(page->out, page->style.colour ? TONE_CODES[tone] : "");
        ov_wrap_words(page->out, printable, 0, 0);
        g_string_insert(page->out, (gssize)page->out->len - 1,
                        page->style.colour ? RESET_CODE : "");
    }
}

void ov_page_title(OvPage *page, OvTone tone, const char *text)
{
    if (page->blocks) {
        ov_page_record(page, "title",
                       json_pack("{soss}", "text", ov_page_string(text), "tone", TONE_NAMES[tone]));
    }
    emphasize(page, tone, "#", text);
    leave_blank_line(page);
}

void ov_page_heading(OvPage *page, const char *text)
{
    if (page->blocks && g_strcmp0(text, page->section) != 0) {
        record_text(page, "heading", text);
    }
    emphasize(page, OV_TONE_PLAIN, "##", text);
}

G_GNUC_PRINTF(3, 0)
static void write_prose(OvPage *page, bool is_item, const char *format, va_list arguments)
{
    g_autofree char *written = g_strdup_vprintf(format, arguments);
    g_autofree char *text = ov_hints_for_database(written, page->style.database);
    if (!is_item) {
        leave_blank_line(page);
    }
    if (page->blocks) {
        record_text(page, is_item ? "item" : "say", text);
    } else if (page->style.format == OV_FORMAT_MARKDOWN) {
        g_autofree char *escaped = ov_markdown_text(text);
        bool is_nested = is_item && text[0] == ' ';
        g_string_append_printf(page->out, is_item ? "%s- %s\n" : "%s%s\n\n", is_nested ? "  " : "",
                               escaped);
    } else if (page->style.format == OV_FORMAT_TEXT) {
        g_autofree char *printable = ov_printable(text);
        g_string_append_printf(page->out, "%*s", is_item ? INDENT : 0, "");
        ov_wrap_words(page->out, printable, is_item ? INDENT : 0,
                      is_item ? (text[0] == ' ' ? 1 : 2) * INDENT : 0);
    }
}

void ov_page_say(OvPage *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_prose(page, false, format, arguments);
    va_end(arguments);
}

void ov_page_item(OvPage *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_prose(page, true, format, arguments);
    va_end(arguments);
}

void ov_page_diagnostic(OvPage *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (page->style.format == OV_FORMAT_TEXT) {
        g_autofree char *text = g_strdup_vprintf(format, arguments);
        g_autofree char *printable = ov_printable_line(text);
        g_string_append_printf(page->out, "%s\n", printable);
    } else {
        write_prose(page, true, format, arguments);
    }
    va_end(arguments);
}

/* In Markdown, an indented block: unlike a fence, nothing inside can end it. */
void ov_page_verbatim(OvPage *page, const char *text)
{
    bool markdown = page->style.format == OV_FORMAT_MARKDOWN;
    if (page->blocks) {
        record_text(page, "verbatim", text);
    }
    if (page->blocks || page->style.format == OV_FORMAT_CSV) {
        return;
    }
    g_autofree char *printable = ov_printable(text);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printable), "\n", -1);
    if (markdown) {
        leave_blank_line(page);
        g_string_append(page->out, "<!-- -->\n\n"); /* ends a list that would swallow the block */
    }
    for (char **line = lines; *line; line++) {
        g_string_append_printf(page->out, "    %s\n", *line);
    }
    if (markdown) {
        leave_blank_line(page);
    }
}

void ov_page_commands(OvPage *page, char *const *commands)
{
    if (page->blocks) {
        json_t *lines = json_array();
        for (; *commands; commands++) {
            json_array_append_new(lines, ov_page_string(*commands));
        }
        ov_page_record(page, "commands", json_pack("{so}", "lines", lines));
        return;
    }
    g_autoptr(GString) block = g_string_new(NULL);
    bool text = page->style.format == OV_FORMAT_TEXT;
    for (; *commands; commands++) {
        g_autofree char *printable = ov_printable(*commands);
        ov_wrap_command(block, printable, text ? INDENT : 0);
    }
    if (text) {
        g_string_append_printf(page->out, "%s\n", block->str);
    } else {
        ov_page_verbatim(page, block->str);
    }
}

void ov_page_offer(OvPage *page, const char *lead, const char *command)
{
    g_autofree char *sentence = g_strconcat(lead, " ", command, NULL);
    bool survives_as_prose = strlen(sentence) <= OV_PAGE_WIDTH && !strpbrk(command, "'\"");
    ov_page_say(page, "%s", survives_as_prose ? sentence : lead);
    if (!survives_as_prose) {
        ov_page_commands(page, OV_WORDS((char *)command));
    }
}
