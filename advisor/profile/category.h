/* Sorts code into categories by the patterns in rules/categories.ini. */
#pragma once

#include "model/profile.h"

typedef struct OvCategorizer OvCategorizer;

OvCategorizer *ov_categorizer_new(void);
void ov_categorizer_free(OvCategorizer *categorizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvCategorizer, ov_categorizer_free)

/* `module` is a base name; `symbol` is NULL for code without one. */
OvCategory ov_categorize(const OvCategorizer *categorizer, const char *module, bool is_program,
                         const char *symbol);
