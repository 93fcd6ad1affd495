/* One run's standard output or one written file, as lines of labelled fields. */
#pragma once

#include "measure/results/token.h"
#include "measure/results/vocabulary.h"

/* Beyond either, content is compared by digest. */
#define OV_TEXT_MAX_BYTES (16L << 20)
#define OV_TEXT_MAX_FIELDS 2000000

typedef struct {
    guint32 number;       /* from 1 */
    guint32 start, end;   /* without the line break and trailing space */
    guint32 first, count; /* of tokens */
    guint32 numbers;
    guint32 shape;        /* a hash of all but its numbers and spans */
    guint32 says;         /* OvSays of all its words */
    guint32 section_says; /* OvSays of the headings it stands under */
    bool after_blank;
    bool names_thread;    /* "hello from thread 3" */
    bool names_work_item; /* "row 17 done" */
} OvLine;

/* The numbers in one column of a table, or in one position of lines that have the same shape. */
typedef struct {
    guint32 reals;   /* that are not zero */
    float largest;   /* log10 of the largest of those */
    float log_sum;   /* of their log10 */
    guint32 changes; /* how often the value changes down the column */
    guint32 digits;  /* summed over those changes */
    guint32 padded;  /* how many of those changes end in more zeros than a clock would give */
    guint32 varied;  /* how many differed between the baseline's runs */
    guint32 random;  /* how many of those for no known reason */
    double last;
    bool jumps;        /* unlike an index, which counts up from 0 or 1 */
    bool outlasts_run; /* as a time, one of them is longer than the run took */
} OvColumn;

typedef struct {
    GBytes *content;
    const char *bytes;
    long threads;
    long ranks; /* below 1 without a launcher */
    double wall_s;
    GArray *lines;   /* OvLine, without blank and ignored ones */
    GArray *ignored; /* OvLine, of which only number, start and end are set */
    GArray *tokens;  /* OvToken */
    GArray *columns; /* OvColumn */
} OvText;

/* What reading needs, and keeps from one text to the next. */
typedef struct {
    OvVocabulary *vocabulary;
    GPtrArray *ignore;  /* GRegex */
    bool decimal_comma; /* the locale that programs inherit has one */
    gsize most_memory;  /* as ov_text_memory counts it; 0 for no limit */
} OvReader;

/* A NUL must follow `content`. Returns NULL if it is binary, or takes too many fields or
 * too much memory. */
OvText *ov_text_read(const OvReader *reader, GBytes *content, long threads, long ranks,
                     double wall_s);
void ov_text_free(OvText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvText, ov_text_free)

/* In bytes, with its content. */
gsize ov_text_memory(const OvText *text);

static inline OvLine *ov_text_line(const OvText *text, guint index)
{
    return &g_array_index(text->lines, OvLine, index);
}

static inline OvToken *ov_line_tokens(const OvText *text, const OvLine *line)
{
    return &g_array_index(text->tokens, OvToken, line->first);
}

static inline OvColumn *ov_token_column(const OvText *text, const OvToken *token)
{
    return &g_array_index(text->columns, OvColumn, token->column);
}

/* Whether this is the number of ranks, or of the threads of one rank or of all. */
static inline bool ov_text_counts_workers(const OvText *text, double value)
{
    return value == (double)text->threads ||
           (text->ranks > 0 &&
            (value == (double)text->ranks || value == (double)(text->ranks * text->threads)));
}

/* Whether the token is one character out of `symbols`. */
bool ov_token_is_one_of(const OvText *text, const OvToken *token, const char *symbols);

bool ov_tokens_have_word(const OvToken *tokens, guint count);

/* The OvSays of `count` tokens in a row. */
guint32 ov_tokens_say(const OvText *text, OvVocabulary *vocabulary, const OvToken *tokens,
                      guint count);

/* The number of the thread that a line names; it must name one. */
long ov_line_thread(const OvText *text, const OvLine *line);

/* The line as short, valid UTF-8 with single spaces; around `focus`, unless that is NULL. */
char *ov_line_quote(const OvText *text, const OvLine *line, const OvToken *focus);
