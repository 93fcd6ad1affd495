/* What the syntax tree cannot show: macros, inactive blocks and clauses that are not understood. */
#pragma once

#include "source/patch/loops/kinds.h"
#include "source/tokens.h"

/* The first block that #if left out, that meets `span` and that names `word`, or that holds any
 * code if `word` is NULL; without a file if there is none. */
OvSpan ov_inactive_block(OvSpan span, const char *word);

/* The text between a statement and the code before it, where its directives are. */
OvSpan ov_lead_in(const OvNode *statement);

/* Refuses a statement that a macro makes, or that has an inactive directive in front. If only the
 * directive `edited` changes, its alternatives under #else do not count; it may be NULL. */
bool ov_check_written_out(const OvRequest *request, const OvNode *statement,
                          const OvDirective *edited);

/* Also one that has inactive code inside. */
bool ov_check_visible(const OvRequest *request, const OvNode *statement);

/* Refuses a statement with a pragma of the compiler's own in front, which must stay next to it. */
bool ov_check_no_other_pragma(const OvRequest *request, const OvNode *statement);

/* Refuses a directive that a macro makes, that offloads, or that may have a macro for a clause or
 * for a variable in one. */
bool ov_check_directive(const OvRequest *request, const OvDirective *directive);

/* Refuses a directive with one of the space-separated clauses. `why` completes "its X clause". */
bool ov_check_lacks_clauses(const OvRequest *request, const OvDirective *directive,
                            const char *names, const char *why);

/* What `assumes_rows` of the loop facts takes for granted. */
void ov_patch_assume_rows(OvPatch *patch);

/* Says that the reals folded into `name` are taken in another order. */
void ov_patch_reorders(OvPatch *patch, const char *name);
