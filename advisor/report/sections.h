/* The parts of a study's report. For report/ alone. */
#pragma once

#include "report/page.h"

/* Every report's: the headline, with its origin and error; the warnings; the totals. */
void ov_section_opening(OvPage *page, const OvStudy *study);
void ov_section_warnings(OvPage *page, const OvStudy *study);
void ov_section_footer(OvPage *page, const OvStudy *study);

/* The main command's: the verdict, and the commands with what they cost. */
char *ov_advice_headline(const OvStudy *study);
void ov_section_advice(OvPage *page, const OvStudy *study);
void ov_section_patch(OvPage *page, const OvStudy *study);

/* "ovadvise COMMAND ID", for this study in its database. */
char *ov_study_command(const OvPage *page, const OvStudy *study, const char *command);

void ov_section_findings(OvPage *page, const OvStudy *study);
void ov_section_result_check(OvPage *page, const OvStudy *study);
void ov_section_trials(OvPage *page, const OvStudy *study);
void ov_section_hot_functions(OvPage *page, const OvStudy *study);

/* A finding's words: what came of it; the build that shows it, or NULL for the baseline; what was
 * tried or could be gained, or NULL; and its evidence and message as sentences. */
char *ov_finding_status(const OvFinding *finding);
const char *ov_finding_build(const OvStudy *study, const OvFinding *finding);
char *ov_finding_change(const OvStudy *study, const OvFinding *finding);
char *ov_finding_account(const OvFinding *finding);

char *ov_region_name(const OvStudy *study, const OvRegion *region);
char *ov_barrier_name(const OvBarrier *barrier);

/* These need a profile of the baseline. */
char *ov_profile_headline(const OvStudy *study);
void ov_section_profile(OvPage *page, const OvStudy *study);
void ov_section_time(OvPage *page, const OvProfile *profile);
void ov_section_functions(OvPage *page, const OvStudy *study, const OvProfile *profile);
void ov_section_ranks(OvPage *page, const OvProfile *profile);
void ov_section_regions(OvPage *page, const OvStudy *study, const OvProfile *profile);
void ov_section_topology(OvPage *page, const char *heading, const OvProfile *profile);

/* The headlines need a curve, and a timed trial. */
char *ov_scaling_headline(const OvStudy *study);
void ov_section_curves(OvPage *page, const OvStudy *study);
void ov_section_scaling(OvPage *page, const OvStudy *study);
char *ov_comparison_headline(const OvStudy *study);
void ov_section_comparison(OvPage *page, const OvStudy *study);

/* Shared by the tables of trials. */

/* The baseline, then the others. */
GPtrArray *ov_all_trials(const OvStudy *study);
GPtrArray *ov_profiled_trials(const OvStudy *study);

/* Of those whose results are not known to differ; NULL if none was timed. */
const OvTrial *ov_fastest_trial(const OvStudy *study);

/* What a headline adds to the trial's speedup: ", results unchecked", or "". */
const char *ov_trial_caveat(const OvTrial *trial);

/* A word for its failure or its results; its speedup, or why it has none. */
const char *ov_trial_outcome(const OvTrial *trial);
char *ov_trial_standing(const OvStudy *study, const OvTrial *trial, bool with_interval);

/* Three cells of CSV: the median and the interval. `speedup` may be NULL. */
void ov_table_speedup(OvTable *table, const OvSpeedup *speedup);

/* A line for each trial that failed or differed. */
void ov_show_trial_faults(OvPage *page, const OvStudy *study);

/* These need a profile of the baseline. */
char *ov_imported_headline(const OvStudy *study);
void ov_section_imported(OvPage *page, const OvStudy *study);

char *ov_bench_headline(const OvStudy *study);
void ov_section_bench(OvPage *page, const OvStudy *study);
void ov_section_roofline(OvPage *page, const OvStudy *study);

/* A static study's. */
char *ov_static_headline(const OvStudy *study);
void ov_section_diagnostics(OvPage *page, const OvStudy *study);
void ov_section_prediction(OvPage *page, const OvStudy *study);
void ov_section_innermost_loops(OvPage *page, const OvStudy *study);
void ov_section_evidence(OvPage *page, const OvStudy *study);

/* What the compilers made of the loops. */
void ov_section_hot_loops(OvPage *page, const OvStudy *study);
void ov_section_loops_side_by_side(OvPage *page, const OvStudy *study);
bool ov_loop_is_judged(const OvSourceLoop *loop);
char *ov_loop_flags(const OvSourceLoop *loop);
char *ov_loop_summary(const OvSourceLoop *loop);

/* A verdict's compiler; with its flags, if that compiler has several verdicts. */
char *ov_verdict_name(const OvSourceLoop *loop, guint index);
