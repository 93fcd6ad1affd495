/* The options and operands that choose stored studies. */
#pragma once

#include "cli/options.h"
#include "db/store.h"

/* `text` is optional. Clear `filter` afterwards, even if this fails. */
bool ov_filter_parse(const OvFilterOptions *given, const char *text, OvStudyFilter *filter,
                     GError **error);
void ov_filter_clear(OvStudyFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvStudyFilter, ov_filter_clear)

bool ov_filter_is_set(const OvStudyFilter *filter);

/* The ids as `long`, each once. */
GArray *ov_ids_parse(char *const *words, GError **error);

/* The study that the operand names, or else the latest. */
OvStudy *ov_named_study_load(const OvOptions *options, GError **error);
