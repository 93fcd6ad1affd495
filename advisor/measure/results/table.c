#include "measure/results/table.h"

#include <string.h>

enum {
    MOST_CELLS = 64,
};

typedef struct {
    guint count;
    struct {
        guint32 start, end; /* from the start of the line */
    } at[MOST_CELLS];
} Cells;

typedef enum {
    BY_GAPS, /* two spaces, a tab, a comma, a bar */
    BY_SPACES,
    SPLITS,
} Split;

struct OvTable {
    const OvText *text;
    OvVocabulary *vocabulary;
    const OvLine *header, *row;
    Cells headings[SPLITS];
    Cells cells; /* of the row */
    Split split;
    bool by_position; /* the row has not as many cells as the header */
};

OvTable *ov_table_new(const OvText *text, OvVocabulary *vocabulary)
{
    OvTable *table = g_new0(OvTable, 1);
    table->text = text;
    table->vocabulary = vocabulary;
    return table;
}

void ov_table_free(OvTable *table)
{
    g_free(table);
}

static void split_cells(const OvText *text, const OvLine *line, Split split, Cells *cells)
{
    const OvToken *tokens = ov_line_tokens(text, line);
    bool parted = true;
    cells->count = 0;
    for (guint i = 0; i < line->count; i++) {
        if (ov_token_is_one_of(text, &tokens[i], i == 0 ? ",;|#" : ",;|:")) {
            parted = true;
            continue;
        }
        guint32 gap = i > 0 ? tokens[i].start - ov_token_end(&tokens[i - 1]) : 0;
        bool is_unit = ov_token_is_one_of(text, &tokens[i], "([");
        parted |= gap > 1 || (gap == 1 && (text->bytes[tokens[i].start - 1] == '\t' ||
                                           (split == BY_SPACES && !is_unit)));
        if (parted && cells->count == MOST_CELLS) {
            cells->count = 0;
            return;
        }
        if (parted) {
            cells->at[cells->count++].start = tokens[i].start - line->start;
        }
        cells->at[cells->count - 1].end = ov_token_end(&tokens[i]) - line->start;
        parted = false;
    }
}

/* A row may begin with a name; a line with labels between its numbers explains itself. */
static bool is_row(const OvText *text, const OvLine *line)
{
    const OvToken *tokens = ov_line_tokens(text, line);
    guint numbers = 0;
    guint later_words = 0;
    for (guint i = 0; i < line->count; i++) {
        if (ov_token_is_one_of(text, &tokens[i], "=")) {
            return false;
        }
        numbers += ov_token_is_number(&tokens[i]);
        later_words += numbers > 0 && tokens[i].kind == OV_TOKEN_WORD;
    }
    return later_words * 2 < numbers;
}

static bool has_word(const OvText *text, const OvLine *line)
{
    const OvToken *tokens = ov_line_tokens(text, line);
    for (guint i = 0; i < line->count; i++) {
        if (tokens[i].kind == OV_TOKEN_WORD && text->bytes[tokens[i].start] != '_') {
            return true;
        }
    }
    return false;
}

static bool fit_row(OvTable *table, const OvLine *line)
{
    table->by_position = false;
    for (Split split = BY_GAPS; split < SPLITS; split++) {
        split_cells(table->text, line, split, &table->cells);
        table->split = split;
        /* Any two words above "sum 42" would pass for a header. */
        if (table->cells.count >= 2 && table->cells.count == table->headings[split].count &&
            (split == BY_GAPS || line->numbers >= 2)) {
            return true;
        }
    }
    table->split = BY_GAPS;
    table->by_position = true;
    return table->headings[BY_GAPS].count >= 2 && line->numbers >= 2;
}

const OvLine *ov_table_advance(OvTable *table, const OvLine *line)
{
    if (line->numbers == 0) {
        if (has_word(table->text, line)) {
            table->header = line;
            table->row = NULL;
            split_cells(table->text, line, BY_GAPS, &table->headings[BY_GAPS]);
            split_cells(table->text, line, BY_SPACES, &table->headings[BY_SPACES]);
        }
        return NULL;
    }
    if (!table->header || (line->after_blank && table->row) || !is_row(table->text, line) ||
        !fit_row(table, line)) {
        table->header = NULL;
        return NULL;
    }
    table->row = line;
    return table->header;
}

guint ov_table_heading(const OvTable *table, const OvToken *token, guint32 *says)
{
    const Cells *headings = &table->headings[table->split];
    const Cells *cells = table->by_position ? headings : &table->cells;
    long start = token->start - table->row->start;
    long end = start + token->length;
    guint best = 0;
    long best_overlap = G_MINLONG;
    for (guint i = 0; i < cells->count; i++) {
        long overlap = MIN(end, (long)cells->at[i].end) - MAX(start, (long)cells->at[i].start);
        if (overlap > best_overlap) {
            best = i;
            best_overlap = overlap;
        }
    }
    const char *heading = table->text->bytes + table->header->start + headings->at[best].start;
    size_t length = headings->at[best].end - headings->at[best].start;
    *says = best_overlap > 0 ? ov_vocabulary_read(table->vocabulary, heading, length) : 0;
    return best;
}
