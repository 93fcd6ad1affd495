/* Keeps a variant that fails only now and then from being advised. */
#pragma once

#include "engine/confirm.h"

/* A failure in one run of ten escapes this many runs less than 5 % of the time. */
#define OV_STEADY_RUNS 30

/* Runs each winner until it has run that often, or has failed, or the budget is spent. */
bool ov_test_steadiness(OvContest *contest, const OvWinners *winners, GError **error);

/* Takes out the winners that have failed since their proof, and warns of all that casts doubt. */
void ov_keep_steady_winners(OvContest *contest, OvWinners *winners);
