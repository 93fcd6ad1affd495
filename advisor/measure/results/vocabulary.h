/* What the words around a number say about it, by the patterns of rules/results.ini. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OV_SAYS_SPEED = 1 << 0,      /* of a computer, and of nothing else */
    OV_SAYS_THROUGHPUT = 1 << 1, /* most likely of a computer */
    OV_SAYS_CLOCK = 1 << 2,
    OV_SAYS_TIME = 1 << 3,
    OV_SAYS_RATE = 1 << 4,
    OV_SAYS_TIMING_SECTION = 1 << 5,
    OV_SAYS_STEP = 1 << 6,
    OV_SAYS_SIMULATED = 1 << 7,
    OV_SAYS_STATISTIC = 1 << 8,
    OV_SAYS_THREADS = 1 << 9,
    OV_SAYS_PER_THREAD = 1 << 10,
    OV_SAYS_THREAD_ID = 1 << 11,
    OV_SAYS_WORK_ITEM = 1 << 12,
    OV_SAYS_PROCESS = 1 << 13,
    OV_SAYS_MEMORY = 1 << 14,
    OV_SAYS_DATE = 1 << 15,
    OV_SAYS_RESIDUAL = 1 << 16,
    OV_SAYS_RESULT = 1 << 17,
    OV_SAYS_SETTING = 1 << 18,
    OV_SAYS_ANNOUNCEMENT = 1 << 19,
    OV_SAYS_VERDICT = 1 << 20,
    OV_SAYS_SHORT_TIME = 1 << 21, /* a unit below seconds, anywhere in the text */
    OV_SAYS_MICROSECONDS = 1 << 22,
    OV_SAYS_NANOSECONDS = 1 << 23,
    OV_SAYS_PER_SECOND = 1 << 24,
    OV_SAYS_MEMORY_UNIT = 1 << 25,
    OV_SAYS_PLACEMENT = 1 << 26, /* a core's number or an id follows */
    OV_SAYS_AVERAGE = 1 << 27,
    OV_SAYS_SECONDS = 1 << 28, /* this and the next two: the text begins with the unit */
    OV_SAYS_OTHER_TIME_UNIT = 1 << 29,
    OV_SAYS_MINUTES = 1 << 30,
    OV_SAYS_TIME_UNIT = 7 << 28,
} OvSays;

/* With OV_SAYS_PER_THREAD, where the share is a rank's. An enum has no room for this bit. */
#define OV_SAYS_PER_RANK (1U << 31)

typedef enum {
    OV_SPAN_DATE,
    OV_SPAN_FILE_NAME,
    OV_SPAN_BANNER,
} OvSpanKind;

typedef struct OvVocabulary OvVocabulary;

OvVocabulary *ov_vocabulary_new(void);
void ov_vocabulary_free(OvVocabulary *vocabulary);

/* The OvSays of `length` bytes, in any encoding. */
guint32 ov_vocabulary_read(OvVocabulary *vocabulary, const char *text, size_t length);

/* Finds the first such span that begins at or after `*start`. */
bool ov_vocabulary_find(const OvVocabulary *vocabulary, OvSpanKind kind, const char *line,
                        int length, int *start, int *end);

/* Whether there is a span of any kind; quick for a line like one that had none. */
bool ov_vocabulary_has_span(OvVocabulary *vocabulary, const char *line, int length);

/* Whether the text holds this year or the last, or the start of the seconds since 1970. */
bool ov_vocabulary_is_recent(const OvVocabulary *vocabulary, const char *text, size_t length);
