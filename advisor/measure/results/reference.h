/* One text of the baseline, what its other runs have shown about it, and comparison with it. */
#pragma once

#include "measure/checker.h"
#include "measure/results/text.h"

typedef struct {
    OvText *text;
    char *place; /* "stdout" or a file's name */
    double tolerance;
    bool allows_wobble; /* the tolerance is the default, not the user's */
    guint runs;
    double largest_result;     /* among its reals */
    guint steady_lines;        /* of the shared lines; beyond them, the runs do not line up */
    GHashTable *moving;        /* shapes of lines that came in another order */
    GHashTable *one_thread;    /* shapes that name a thread, but that only one of several printed */
    GHashTable *thread_fields; /* how the runs differed in the lines that each thread prints */
    char *variation;           /* the first disagreement between runs that may be in a result */
} OvReference;

/* Takes `text`. `tolerance` is NAN for the default. */
OvReference *ov_reference_new(OvText *text, const char *place, double tolerance);
void ov_reference_free(OvReference *reference);

void ov_reference_learn(OvReference *reference, const OvText *run, const OvVocabulary *vocabulary);

/* For a run with the very same bytes. Returns whether that may have changed what is compared. */
bool ov_reference_learn_repeat(OvReference *reference);

/* Makes `judgement` worse, if this text calls for it. */
void ov_reference_judge(const OvReference *reference, const OvText *run, OvJudgement *judgement);

/* Whether each thread prints such a line, so that their number and order mean nothing. */
bool ov_reference_is_per_thread(const OvReference *reference, const OvLine *line);
