/* Decides whether a run's results are the baseline's. */
#pragma once

#include "base/error.h"
#include "measure/output.h"
#include "model/result_check.h"

typedef struct OvChecker OvChecker;

typedef struct {
    OvMatch match;
    double largest_difference; /* relative, among compared reals; NAN if unchecked or no number */
    char *detail; /* where that is, or why the results differ, in one line; may be NULL. Owned */
} OvJudgement;

/* `tolerance` is relative, NAN for the default. Lines that match a pattern in `ignore` are set
 * aside; a malformed pattern is OV_ERROR_USAGE. */
OvChecker *ov_checker_new(double tolerance, char *const *ignore, GError **error);
void ov_checker_free(OvChecker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvChecker, ov_checker_free)

/* NULL unless the written files are too many or too large to compare; then "wrote ...". */
char *ov_checker_excess(const OvChecker *checker, const OvOutput *output);

/* Takes in a run of the baseline. The first is the reference; later ones show what varies by
 * itself, and may come between judgements. */
bool ov_checker_learn(OvChecker *checker, const OvOutput *output, GError **error);

/* Needs at least one learned run. Fails only if the output cannot be read. */
bool ov_checker_judge(OvChecker *checker, const OvOutput *output, OvJudgement *judgement,
                      GError **error);

/* Whether the baseline's runs disagreed on something that may be a result. */
bool ov_checker_baseline_varies(const OvChecker *checker);

OvResultCheck *ov_checker_describe(const OvChecker *checker);
