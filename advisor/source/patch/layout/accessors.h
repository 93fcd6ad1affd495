/* Macros that only name a place, as `#define AT(i, field) a[i].field` does. */
#pragma once

#include "source/syntax.h"

/* Whether `node` is all that one use of a macro stands for, under each of its definitions, so that
 * the use can be replaced, and repeated just before `nest`. */
bool ov_is_accessor_use(const OvSyntax *syntax, const OvNode *node, const OvNode *nest);
