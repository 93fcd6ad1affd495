/* Decides what may be recommended: the finalists against the baseline, on fresh runs. */
#pragma once

#include "engine/search.h"

typedef struct {
    OvContender *recommended;  /* NULL unless proved faster, as are the next two */
    OvContender *conservative; /* without relaxed maths or a patch */
    OvContender *unverified;   /* with relaxed maths, and results that nothing could check */
    OvContender *unchanged;    /* the baseline, on fewer threads if those are as fast */
    bool out_of_time;          /* the budget left the question open */
    bool strict_is_open;       /* or only what builds without relaxed maths or a patch gain */
} OvWinners;

/* The time to keep for confirming `leader`, and another finalist whose runs take `other_s`. */
double ov_confirm_reserve_s(const OvContest *contest, const OvContender *leader, double other_s);

/* The least time in which that proof is likely to succeed, whatever the budget. */
double ov_least_proof_s(const OvContest *contest, const OvContender *leader, double other_s);

/* Gives the finalists their speedups. When interrupted it fails, but `winners` holds what the
 * finished rounds prove. */
bool ov_confirm(OvContest *contest, OvFinalists finalists, OvWinners *winners, GError **error);

/* Gives each trial that was not confirmed the speedup seen in the search, where rounds suffice. */
void ov_note_search_speedups(OvContest *contest);
