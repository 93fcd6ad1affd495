/* A proof for when ten paired rounds are too dear: few runs of the slow baseline and more of one
 * finalist, all in one random order. Drift widens its interval, but cannot fake a gain. */
#pragma once

#include "engine/contest.h"

enum {
    OV_MOST_UNPAIRED_BASELINE_RUNS = 9,
};

/* The least time that it takes, given that of one run of each. */
double ov_short_proof_s(double baseline_s, double finalist_s);

/* The same, if one slow run of the finalist is not to void it. */
double ov_sturdy_proof_s(double baseline_s, double finalist_s);

/* Makes as many runs as the time left allows, and at least the fewest that prove anything. Gives
 * the finalist's trial their speedup. Fails if the baseline does. */
bool ov_prove_shortly(OvContest *contest, OvContender *finalist, GError **error);
