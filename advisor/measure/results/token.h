/* The fields of a line of output: numbers as C and Fortran print them, words and punctuation. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OV_TOKEN_SYMBOL,
    OV_TOKEN_WORD,
    OV_TOKEN_SPAN, /* a date, a file name or a banner, as one field */
    OV_TOKEN_INTEGER,
    OV_TOKEN_REAL,
    OV_TOKEN_NOT_FINITE, /* NaN, infinity, or the asterisks of a Fortran field that overflowed */
} OvTokenKind;

/* What a field looks like in one run. The baseline's runs together decide what it is. */
typedef enum {
    OV_HINT_NONE,
    OV_HINT_TIMING_IF_VARIES, /* "rate 0.95" */
    OV_HINT_STEP_TIME,        /* "step 3 time 0.12" */
    OV_HINT_AMONG_TIMINGS,    /* "halo 0.01" below "Timers:" */
    OV_HINT_TIME,             /* "time 0.31 s" */
    OV_HINT_CLOCK,            /* "elapsed 0.31" */
    OV_HINT_THROUGHPUT,       /* "1.3e6 lookups/s" */
    OV_HINT_SPEED,            /* "12 GB/s" */
    OV_HINT_UNIT,             /* the word after a timing or a thread count */
    OV_HINT_THREADS,
    OV_HINT_THREAD_ID,
    OV_HINT_THREAD_SHARE, /* "500 rows per thread" */
    OV_HINT_DATE,
    OV_HINT_DATE_IF_VARIES,
    OV_HINT_BANNER,
    OV_HINT_PROCESS_IF_VARIES,
    OV_HINT_MEMORY,           /* "RSS 2048 kB" */
    OV_HINT_MEMORY_IF_VARIES, /* "RSS 12.5" */
} OvHint;

/* Why a field is not compared. */
typedef enum {
    OV_ASIDE_NO,
    OV_ASIDE_TIMING,
    OV_ASIDE_DATE,
    OV_ASIDE_BANNER,
    OV_ASIDE_THREADS,
    OV_ASIDE_THREAD_SHARE, /* only in a run with another thread count */
    OV_ASIDE_PROCESS,
    OV_ASIDE_MEMORY,
    OV_ASIDE_VARIES,
} OvAside;

typedef struct {
    double value;
    guint32 start, length; /* in the bytes of its text */
    guint32 says;          /* OvSays of its label, unit and column */
    guint32 column;        /* index of its OvColumn, for numbers */
    float wobble;          /* how far round-off moved it between the baseline's runs */
    gint16 last_place;     /* the power of ten of its last printed digit */
    guint8 digits;         /* significant ones, without a tail of zeros or nines */
    guint8 zeros;          /* printed after the last other digit of a real */
    guint8 kind;           /* OvTokenKind */
    guint8 hint;           /* OvHint */
    guint8 aside;          /* OvAside */
    guint8 varied;         /* OvAside that its changes between the baseline's runs point to */
    bool labelled;
} OvToken;

/* Appends the fields of bytes[start, end), which a line break or a NUL must follow. Stops once
 * `tokens` is longer than `most`. With `decimal_comma`, 3,14 is one number as well as 3.14. */
void ov_tokens_scan(GArray *tokens, const char *bytes, guint32 start, guint32 end, guint most,
                    bool decimal_comma);

static inline bool ov_token_is_number(const OvToken *token)
{
    return token->kind >= OV_TOKEN_INTEGER;
}

static inline guint32 ov_token_end(const OvToken *token)
{
    return token->start + token->length;
}
