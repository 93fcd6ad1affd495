/* Fresh rounds, the only kind that may back a claim, and what they show. */
#pragma once

#include "engine/contest.h"

/* Runs may take this much longer than their medians so far. */
#define OV_PROOF_MARGIN 1.1

/* An interval that reaches this far has not shown that there is no gain. */
#define OV_LARGE_SPEEDUP 1.15

/* What one run of each of these contenders takes together. */
double ov_round_seconds(const GPtrArray *runners);

/* `rounds` must be fixed beforehand; only the clock may cut them short. Fails if the baseline does.
 */
bool ov_run_fresh_rounds(OvContest *contest, GPtrArray *runners, int rounds, const char *title,
                         GError **error);

/* NULL if the two shared too few rounds from `first_round` on, or either has gone wrong. */
OvSpeedup *ov_speedup_since(const OvContender *contender, const OvContender *reference,
                            long first_round);

/* Whether it is certain and large enough to be advice. `speedup` may be NULL. */
bool ov_speedup_shows_gain(const OvSpeedup *speedup, const OvContender *reference);

/* Gives its trial the speedup of those rounds, as one of `comparisons`; with too few for an
 * interval, the median alone. */
void ov_note_fresh_speedup(OvContender *contender, const OvContender *reference, long first_round,
                           size_t comparisons);

/* Widens an interval by what runs in a row cannot show. `speedup` may be NULL, and is returned. */
OvSpeedup *ov_allow_for_other_days(OvSpeedup *speedup);
