/* Lays out headings, prose, commands and tables as text in 80 columns, or as Markdown. As CSV only
 * the tables appear. For HTML they are recorded as blocks, which web/blocks.js draws.
 * Whatever is passed in stays text in each. */
#pragma once

#include "model/record_json.h"
#include "report/report.h"

typedef struct {
    OvStyle style;
    GString *out;
    json_t *blocks;      /* NULL unless it is HTML */
    const char *section; /* of an HTML page: a heading that repeats it is left out */
} OvPage;

typedef enum {
    OV_TONE_PLAIN,
    OV_TONE_GOOD,
    OV_TONE_BAD,
} OvTone;

OvPage ov_page_start(OvStyle style);
char *ov_page_finish(OvPage *page);

void ov_page_title(OvPage *page, OvTone tone, const char *text);
void ov_page_heading(OvPage *page, const char *text);

/* A paragraph, and a line of a list; both are wrapped. Two leading spaces nest a line. */
void ov_page_say(OvPage *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ov_page_item(OvPage *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A line that starts with "file:line:", and is never wrapped, so that an editor can follow it. */
void ov_page_diagnostic(OvPage *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Lines that keep their own breaks, such as a compiler's. */
void ov_page_verbatim(OvPage *page, const char *text);

/* Shell commands, broken only where a shell allows it. */
void ov_page_commands(OvPage *page, char *const *commands);

/* A paragraph that ends in a command, which gets its own lines unless it is short and plain. */
void ov_page_offer(OvPage *page, const char *lead, const char *command);

/* Whether the page draws this view of the study itself, in place of the caller's table. */
bool ov_page_view(OvPage *page, const char *name);

/* How many rows or characters to show: `in_text`, but an HTML page has room for all. */
guint ov_page_room(const OvPage *page, guint in_text);

/* Adds a block to an HTML page. It takes `members`. */
void ov_page_record(OvPage *page, const char *kind, json_t *members);

/* Printable text for a block; null for NULL. */
json_t *ov_page_string(const char *text);

typedef struct {
    GStrv header;
    const char *alignment; /* a letter for each column: r, l, or n for l that keeps its spaces */
    GPtrArray *rows;       /* GStrv */
} OvTable;

/* `header` is the titles, separated by "|". In text the last column wraps. */
OvTable ov_table_start(const char *header, const char *alignment);
void ov_table_add_column(OvTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ov_table_row(OvTable *table);
void ov_table_cell(OvTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes `text`. NULL is unknown: "-", or an empty cell in CSV. */
void ov_table_take(OvTable *table, char *text);

/* Also frees the table's contents. */
void ov_page_table(OvPage *page, OvTable *table);
