/* Tries the advice of findings whose remedy is a flag or a setting, each alone on fresh runs. */
#pragma once

#include "engine/confirm.h"

/* The time to keep for it, given the study's findings so far. */
double ov_remedies_reserve_s(const OvContest *contest);

/* `threads` is the count that the search chose. A finding that there is no time for stays not
 * tried. A remedy that proves clearly faster than a winner takes its place. */
bool ov_try_remedies(OvContest *contest, long threads, OvWinners *winners, GError **error);
