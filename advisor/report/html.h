/* One self-contained page: the files of web/, and the blocks and study that they draw. */
#pragma once

#include "report/page.h"

char *ov_html_study(const OvStudy *study, OvStyle style);

/* The study's JSON, with the words that the text report has for its parts. */
json_t *ov_html_study_data(const OvStudy *study);

/* Takes `blocks` and `study`, which may be NULL. `plain` is for a viewer that runs no scripts. */
char *ov_html_document(json_t *blocks, json_t *study, const char *plain);
