/* The parts of a study's report. For report/ alone. */
#pragma once

#include "report/page.h"

/* The first screen: the verdict, the commands, and what they cost. */
void ov_section_answer(OvPage *page, const OvStudy *study);

void ov_section_trials(OvPage *page, const OvStudy *study);
void ov_section_result_check(OvPage *page, const OvStudy *study);

/* A row for each trial, with figures in full. */
void ov_section_trials_csv(OvPage *page, const OvStudy *study);
