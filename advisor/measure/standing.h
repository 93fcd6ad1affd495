/* How a challenger stands against the leader of a race, and when to stop running it. These are
 * bets that save time; no claim rests on them. Does no I/O. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t rounds;
    double gain;
    double at_best, at_worst; /* the gain if an outlier has hurt it, or helped it */
    double error;             /* the standard error of `gain` */
    double least_gain;        /* smaller differences are not worth having */
} OvStanding;

typedef enum {
    OV_OUTCOME_UNKNOWN,
    OV_OUTCOME_SLOWER,
    OV_OUTCOME_EQUAL,
    OV_OUTCOME_FASTER,
} OvOutcome;

/* `gains` has at least one value; `noise` is that of one run. */
OvStanding ov_standing(const double *gains, size_t count, double noise, double least_gain);

/* The verdict if no more rounds are run. */
OvOutcome ov_standing_outcome(OvStanding standing);

/* Whether the rounds so far leave room for a large gain. */
bool ov_standing_may_hide_gain(OvStanding standing);

/* Whether more rounds are unlikely to change the answer to "is it faster?" or "is it slower?". */
bool ov_standing_surely_faster(OvStanding standing);
bool ov_standing_cannot_win(OvStanding standing, size_t most_rounds);
bool ov_standing_parity_settled(OvStanding standing);
