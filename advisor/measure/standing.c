#include "measure/standing.h"

#include "measure/statistics.h"

/* A difference counts at this many standard errors: about one time in forty by chance. */
static const double ERRORS_TO_COUNT = 2;

/* However noisy the machine, a gain or loss this large must be ruled out, not just unseen. */
static const double LARGE_GAIN = 0.1;

/* Few outliers are four times as slow, so a single run that is settles the matter. */
static const double HOPELESS_GAIN = -1.4;

OvStanding ov_standing(const double *gains, size_t count, double noise, double least_gain)
{
    double gain = ov_typical_gain(gains, count);
    OvStanding standing = {count, gain, gain, gain, noise * sqrt(2.0 / count), least_gain};
    /* With so few rounds, the median itself may rest on outliers. */
    for (size_t i = 0; count <= 3 && i < count; i++) {
        standing.at_best = fmax(standing.at_best, gains[i]);
        standing.at_worst = fmin(standing.at_worst, gains[i]);
    }
    return standing;
}

OvOutcome ov_standing_outcome(OvStanding standing)
{
    double needed = fmax(standing.least_gain, ERRORS_TO_COUNT * standing.error);
    /* A winner is the best of several, and a false one costs the time to strip it again. */
    if (standing.gain > fmax(needed, (ERRORS_TO_COUNT + 0.6) * standing.error)) {
        return OV_OUTCOME_FASTER;
    }
    if (-standing.gain > needed) {
        return OV_OUTCOME_SLOWER;
    }
    double largest_loss = ERRORS_TO_COUNT * standing.error - standing.at_worst;
    return standing.rounds >= 3 && largest_loss < standing.least_gain + LARGE_GAIN
               ? OV_OUTCOME_EQUAL
               : OV_OUTCOME_UNKNOWN;
}

bool ov_standing_may_hide_gain(OvStanding standing)
{
    return standing.at_best + ERRORS_TO_COUNT * standing.error >
           fmax(LARGE_GAIN, standing.least_gain);
}

bool ov_standing_surely_faster(OvStanding standing)
{
    return standing.rounds >= 2 && standing.at_worst - 2.5 * standing.error > standing.least_gain;
}

static bool hopeless(OvStanding standing)
{
    return standing.at_best < HOPELESS_GAIN - standing.least_gain;
}

bool ov_standing_cannot_win(OvStanding standing, size_t most_rounds)
{
    double final_error = standing.error * sqrt((double)standing.rounds / most_rounds);
    double needed = fmax(standing.least_gain, ERRORS_TO_COUNT * final_error);
    return hopeless(standing) ||
           (standing.rounds >= 2 && standing.at_best + standing.error < needed);
}

bool ov_standing_parity_settled(OvStanding standing)
{
    bool slower = standing.at_best + 2 * standing.error < -standing.least_gain;
    bool no_slower =
        standing.at_worst - ERRORS_TO_COUNT * standing.error > -2 * standing.least_gain;
    return hopeless(standing) || (standing.rounds >= 2 && slower) ||
           (standing.rounds >= 3 && no_slower);
}
