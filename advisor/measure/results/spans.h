/* Dates, file names and build banners: each is one field, however many words it has. */
#pragma once

#include "measure/results/text.h"

/* Merges tokens of `line`, which must be the last ones of the text. */
void ov_spans_merge(OvText *text, OvVocabulary *vocabulary, OvLine *line);
