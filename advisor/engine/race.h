/* Challengers against a leader, in paired rounds, for no longer than it takes to tell. */
#pragma once

#include "engine/contest.h"
#include "measure/standing.h"

typedef enum {
    OV_RACE_FOR_SPEED, /* which is the fastest? Losers are dropped early */
    OV_RACE_ON_ODDS, /* the same, but a challenger that is still in at the end need only be ahead */
    OV_RACE_FOR_PARITY, /* which are no slower than the leader? */
    OV_RACE_IN_FULL,    /* all of them run every round */
} OvRaceGoal;

typedef struct {
    OvRaceGoal goal;
    const char *title;      /* for the progress line */
    OvContender *leader;    /* built and run before */
    GPtrArray *challengers; /* the likeliest first: the last are left out if time is short */
    double share_s;         /* what it should take; exceeded only to do the least useful thing */
    double limit_s;         /* what it may take */
    double head_start; /* of challengers on odds, in standard errors: how likely they are to gain */

    /* Results */
    OvContender *winner; /* the leader, unless one is faster by the rule of the goal */
    long first_round;
    double rested_s; /* the leader's earlier time, if that stood in for its first run; else 0 */
    bool crowded;    /* by other processes */
    bool cut_short;  /* some challenger was left out for lack of time */
} OvRace;

/* Fails if interrupted, or if a tool or the disk fails. */
bool ov_race_run(OvContest *contest, OvRace *race, GError **error);

/* How a challenger did against the leader that the race began with. `rounds` is 0 if it never ran.
 */
OvStanding ov_race_standing(const OvContest *contest, const OvRace *race, OvContender *challenger);
OvOutcome ov_race_outcome(const OvContest *contest, const OvRace *race, OvContender *challenger);
