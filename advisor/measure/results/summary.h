/* What is left to compare in a reference, and what is not. */
#pragma once

#include "measure/results/reference.h"

typedef struct {
    long compared_numbers;
    bool shows_results; /* something that is compared would change if the program went wrong */
} OvSummary;

/* `arguments` are the program's. Any row of numbers is a result in a file without timings. */
OvSummary ov_summary_of(const OvReference *reference, char *const *arguments, bool is_file,
                        OvVocabulary *vocabulary);

/* Appends one OvSetAside for each reason and kind of line. */
void ov_summary_list_set_aside(const OvReference *reference, GPtrArray *set_aside);
