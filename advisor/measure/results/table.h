/* Finds the column heading that stands above a number. */
#pragma once

#include "measure/results/text.h"

typedef struct OvTable OvTable;

OvTable *ov_table_new(const OvText *text, OvVocabulary *vocabulary);
void ov_table_free(OvTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvTable, ov_table_free)

/* Takes each line in turn. Returns the table's header if this line is one of its rows. */
const OvLine *ov_table_advance(OvTable *table, const OvLine *line);

/* For a token of that row: the position of its heading, and the OvSays of it. */
guint ov_table_heading(const OvTable *table, const OvToken *token, guint32 *says);
