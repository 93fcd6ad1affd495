/* What is left to compare in a reference, and what is not. */
#pragma once

#include "measure/results/reference.h"

typedef struct {
    long compared_numbers;
    bool shows_results; /* something that is compared would change if the program went wrong */
} OvSummary;

/* `arguments` are the program's. Plain words count as results in a file, but not on stdout. */
OvSummary ov_summary_of(const OvReference *reference, char *const *arguments, bool is_file,
                        OvVocabulary *vocabulary);

/* Appends one OvSetAside for each reason and kind of line. */
void ov_summary_list_set_aside(const OvReference *reference, GPtrArray *set_aside);
