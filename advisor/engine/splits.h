/* How the CPUs are split into ranks and threads, where the launcher has {ranks}. The baseline has
 * the fewest ranks, so a program that grows with its ranks can only lose by a split. */
#pragma once

#include "engine/line.h"
#include "engine/search_space.h"

/* The rank counts (long) that share out the usable cores evenly, from 1. */
GArray *ov_even_rank_counts(const OvMachine *machine);

/* The most threads that each of so many ranks may have. */
long ov_split_threads(const OvContest *contest, const OvSearchSpace *space, long ranks);

/* `choice` on each further rank count, from the most. Items are OvContender. */
GPtrArray *ov_splits_of(OvContest *contest, const OvSearchSpace *space, OvChoice choice);

/* Lets the fastest split lead, if it is shown to do the baseline's work. */
bool ov_choose_split(OvLine *line, const OvSearchSpace *space, GError **error);

/* These two warn where they deny. */

/* Whether the results of a split that has run were compared, and held. */
bool ov_split_is_checked(OvContest *contest, OvContender *split);

/* Whether `speedup`, of `more` ranks over `fewer` with the same threads each, is what sharing out
 * one problem can give. */
bool ov_ranks_share_work(OvContest *contest, const OvContender *fewer, const OvContender *more,
                         double speedup);
