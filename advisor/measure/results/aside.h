/* Decides which fields of the baseline's output are no results. */
#pragma once

#include "measure/results/text.h"

/* What it means that a field of `reference` came out as `got` in another run of the baseline. */
OvAside ov_aside_explain_change(const OvText *reference, const OvToken *token, const OvText *other,
                                const OvToken *got, const OvVocabulary *vocabulary);

/* Sets every token's `aside` from its hint and from what has varied in `runs` runs. */
void ov_aside_decide(OvText *reference, guint runs);

const char *ov_aside_name(OvAside aside);
