/* Gives each number what its label, its unit, its column and the headings above it say. */
#pragma once

#include "measure/results/text.h"

/* Fills in the hints, the OvSays and the columns of a text that has been split into tokens. */
void ov_labels_apply(OvText *text, OvVocabulary *vocabulary);
