#include "engine/race.h"

enum {
    MOST_ROUNDS = 12,
    USEFUL_ROUNDS = 2,
    USEFUL_CHALLENGERS = 2,
    UNHURRIED_ROUNDS = 3, /* with time for fewer, the field is thinned out */
};

/* In a hurry, a runner this many standard errors behind the fastest gets no second chance. */
static const double ERRORS_BEHIND = 2;

static bool is_for_speed(const OvRace *race)
{
    return race->goal == OV_RACE_FOR_SPEED || race->goal == OV_RACE_ON_ODDS;
}

static double expected_run_s(const OvContender *contender, const OvContender *leader)
{
    double fewer_threads =
        fmax(1, (double)ov_choice_cpus(leader->choice) / ov_choice_cpus(contender->choice));
    return isnan(contender->trial->seconds) ? leader->trial->seconds * fewer_threads
                                            : contender->trial->seconds;
}

static double expected_round_s(const GPtrArray *runners, const OvContender *leader)
{
    double seconds = 0;
    for (guint i = 0; i < runners->len; i++) {
        seconds += expected_run_s(runners->pdata[i], leader);
    }
    return seconds;
}

/* On odds one look at each is worth having, even without the leader. One round can show that a
 * challenger is much faster, but it takes three to show that it is no slower. */
static double least_running_s(const OvRace *race, guint entrants, double challengers_s)
{
    if (race->goal == OV_RACE_ON_ODDS) {
        return challengers_s;
    }
    int rounds = race->goal == OV_RACE_FOR_PARITY ? UNHURRIED_ROUNDS
                 : entrants == 1                  ? 1
                                                  : USEFUL_ROUNDS;
    return rounds * (race->leader->trial->seconds + challengers_s);
}

/* On odds there is no time to ask whether an earlier loss was bad luck. */
static bool is_long_shot(const OvContest *contest, const OvRace *race,
                         const OvContender *challenger)
{
    return race->goal == OV_RACE_ON_ODDS &&
           log(challenger->trial->seconds / race->leader->trial->seconds) > contest->noise;
}

/* As many challengers as can be built and run usefully. */
static GPtrArray *affordable(const OvContest *contest, OvRace *race)
{
    GPtrArray *entrants = g_ptr_array_new();
    long builds = 0;
    double builds_s = 0;
    double challengers_s = 0;
    for (guint i = 0; i < race->challengers->len; i++) {
        OvContender *challenger = race->challengers->pdata[i];
        if (challenger == race->leader || !ov_contender_is_sound(challenger) ||
            g_ptr_array_find(entrants, challenger, NULL) ||
            is_long_shot(contest, race, challenger)) {
            continue;
        }
        double run_s = expected_run_s(challenger, race->leader);
        if (ov_contest_needs_build(contest, challenger) &&
            (builds++ % contest->builds_at_once == 0 || challenger->pgo)) {
            builds_s += ov_contest_build_cost_s(contest, challenger, run_s);
        }
        challengers_s += run_s;
        double allowed_s = entrants->len < USEFUL_CHALLENGERS ? race->limit_s : race->share_s;
        if (builds_s + least_running_s(race, entrants->len + 1, challengers_s) > allowed_s) {
            race->cut_short = true;
            break;
        }
        g_ptr_array_add(entrants, challenger);
    }
    return entrants;
}

/* The leader, and each distinct program among the entrants. */
static GPtrArray *line_up(OvRace *race, const GPtrArray *entrants)
{
    GPtrArray *runners = g_ptr_array_new();
    g_ptr_array_add(runners, race->leader);
    for (guint i = 0; i < entrants->len; i++) {
        OvContender *entrant = entrants->pdata[i];
        OvContender *runner = ov_contender_measured(entrant);
        race->cut_short |= !entrant->binary && ov_contender_is_sound(entrant);
        /* A duplicate of something that ran earlier has had its chance to be the fastest. */
        bool has_lost = is_for_speed(race) && entrant->twin && runner->trial->runs > 0 &&
                        (entrant->relaxed || !runner->relaxed);
        if (entrant->binary && !has_lost && !ov_contender_same_program(runner, race->leader) &&
            !g_ptr_array_find(runners, runner, NULL)) {
            g_ptr_array_add(runners, runner);
        }
    }
    return runners;
}

static double first_seconds(const OvRace *race, const OvContender *contender)
{
    g_autoptr(GArray) seconds = ov_contender_seconds(contender, race->first_round);
    return contender == race->leader ? race->rested_s
           : seconds->len > 0        ? g_array_index(seconds, double, 0)
                                     : NAN;
}

/* `rounds` is 0 if the two have not both run. */
static OvStanding standing_against(const OvContest *contest, const OvRace *race,
                                   const OvContender *contender, const OvContender *reference)
{
    g_autoptr(GArray) gains = ov_contender_gains(contender, reference, race->first_round);
    if (race->rested_s > 0 && (contender == race->leader || reference == race->leader)) {
        double gain = log(first_seconds(race, reference) / first_seconds(race, contender));
        g_array_append_vals(gains, &gain, isnan(gain) ? 0 : 1);
    }
    return gains->len == 0
               ? (OvStanding){0}
               : ov_standing((double *)gains->data, gains->len, contest->noise,
                             (race->goal == OV_RACE_FOR_PARITY ? ov_least_loss : ov_least_gain)(
                                 reference->trial->seconds));
}

typedef bool Qualifies(const OvRace *race, OvStanding standing);

static bool is_surely_faster(const OvRace *race G_GNUC_UNUSED, OvStanding standing)
{
    return ov_standing_surely_faster(standing);
}

static bool is_faster(const OvRace *race, OvStanding standing)
{
    /* Once a challenger leads, the others have no better odds than it has. */
    double head_start = race->winner == race->leader ? race->head_start : 0;
    return ov_standing_outcome(standing) == OV_OUTCOME_FASTER ||
           (race->goal == OV_RACE_ON_ODDS &&
            standing.gain + head_start * standing.error > standing.least_gain);
}

static void crown_best(const OvContest *contest, OvRace *race, GPtrArray *runners,
                       Qualifies *qualifies)
{
    OvContender *best = race->winner;
    double best_gain = -INFINITY;
    for (guint i = 0; i < runners->len; i++) {
        OvContender *runner = runners->pdata[i];
        OvStanding standing = standing_against(contest, race, runner, race->winner);
        if (runner != race->winner && ov_contender_is_sound(runner) && standing.rounds > 0 &&
            qualifies(race, standing) && standing.gain > best_gain) {
            best = runner;
            best_gain = standing.gain;
        }
    }
    race->winner = best;
}

static void retire_settled(const OvContest *contest, OvRace *race, GPtrArray *runners)
{
    if (!ov_contender_is_sound(race->winner)) {
        race->winner = race->leader;
    }
    if (is_for_speed(race)) {
        crown_best(contest, race, runners, is_surely_faster);
    }
    for (guint i = runners->len; i-- > 0;) {
        OvContender *runner = runners->pdata[i];
        OvStanding standing = standing_against(contest, race, runner, race->winner);
        bool settled = is_for_speed(race) ? ov_standing_cannot_win(standing, MOST_ROUNDS)
                                          : ov_standing_parity_settled(standing);
        if (!ov_contender_is_sound(runner) ||
            (settled && runner != race->winner && race->goal != OV_RACE_IN_FULL)) {
            g_ptr_array_remove_index(runners, i);
        }
    }
}

static bool is_far_ahead(const OvRace *race G_GNUC_UNUSED, OvStanding standing)
{
    return standing.at_worst - ERRORS_BEHIND * standing.error > standing.least_gain;
}

/* Keeps the time that is left for those that may still win, and drops the slowest first. */
static void thin_out(const OvContest *contest, OvRace *race, GPtrArray *runners, double left_s)
{
    if (race->goal == OV_RACE_ON_ODDS) {
        crown_best(contest, race, runners, is_far_ahead);
    }
    while (runners->len > 1) {
        OvContender *last = NULL;
        OvStanding worst = {.gain = INFINITY};
        for (guint i = 0; i < runners->len; i++) {
            OvStanding standing = standing_against(contest, race, runners->pdata[i], race->winner);
            if (runners->pdata[i] != race->winner && standing.gain < worst.gain) {
                last = runners->pdata[i];
                worst = standing;
            }
        }
        if (worst.at_best + ERRORS_BEHIND * worst.error >= 0 &&
            (runners->len == 2 || expected_round_s(runners, race->leader) <= left_s)) {
            break;
        }
        g_ptr_array_remove(runners, last);
    }
}

/* A first round without the leader, whose time is known and may be far the longest. */
static bool look_once(OvContest *contest, OvRace *race, GPtrArray *runners, double left_s,
                      GError **error)
{
    race->rested_s = race->leader->trial->seconds;
    while (runners->len > 2 && expected_round_s(runners, race->leader) - race->rested_s > left_s) {
        race->cut_short = true;
        g_ptr_array_remove_index(runners, runners->len - 1);
    }
    g_autoptr(GPtrArray) challengers = g_ptr_array_new();
    g_ptr_array_extend(challengers, runners, NULL, NULL);
    g_ptr_array_remove(challengers, race->leader);
    contest->lab->announce(contest->lab, race->title);
    bool going = ov_contest_run_round(contest, challengers, OV_PURPOSE_SEARCH, error);
    retire_settled(contest, race, runners);
    return going;
}

static bool run_rounds(OvContest *contest, OvRace *race, GPtrArray *runners, double start_s,
                       GError **error)
{
    OvLab *lab = contest->lab;
    for (int round = 0; round < MOST_ROUNDS && runners->len > 1; round++) {
        double spent_s = lab->elapsed_s(lab) - start_s;
        bool is_hurried =
            spent_s + UNHURRIED_ROUNDS * expected_round_s(runners, race->leader) > race->share_s;
        if (is_hurried && round == 0 && race->goal == OV_RACE_ON_ODDS) {
            if (!look_once(contest, race, runners, race->limit_s - spent_s, error)) {
                return false;
            }
            continue;
        }
        double left_s = (round <= USEFUL_ROUNDS && race->goal != OV_RACE_ON_ODDS ? race->limit_s
                                                                                 : race->share_s) -
                        spent_s;
        if (is_hurried && round > 0 && is_for_speed(race)) {
            thin_out(contest, race, runners, left_s);
        }
        if (runners->len < 2 || expected_round_s(runners, race->leader) > left_s) {
            race->cut_short |= round == 0;
            break;
        }
        g_autofree char *running =
            g_strdup_printf("%s: round %d, %u variants", race->title, round + 1, runners->len);
        lab->announce(lab, running);
        if (!ov_contest_run_round(contest, runners, OV_PURPOSE_SEARCH, error)) {
            return false;
        }
        retire_settled(contest, race, runners);
    }
    return true;
}

bool ov_race_run(OvContest *contest, OvRace *race, GError **error)
{
    OvLab *lab = contest->lab;
    double start_s = lab->elapsed_s(lab);
    race->winner = race->leader;
    race->first_round = contest->rounds;
    g_autoptr(GPtrArray) entrants = affordable(contest, race);
    if (entrants->len == 0) {
        return true;
    }
    g_autofree char *building = g_strdup_printf("%s: building", race->title);
    lab->announce(lab, building);
    if (!ov_contest_build(contest, entrants, race->limit_s, error)) {
        return false;
    }
    g_autoptr(GPtrArray) runners = line_up(race, entrants);
    if (!run_rounds(contest, race, runners, start_s, error)) {
        return false;
    }
    crown_best(contest, race, runners, is_faster);
    race->crowded = ov_contest_was_crowded(contest);

    /* Name the entrant, not the twin that ran for it. */
    bool entered = race->winner == race->leader || g_ptr_array_find(entrants, race->winner, NULL);
    for (guint i = 0; !entered && i < entrants->len; i++) {
        OvContender *entrant = entrants->pdata[i];
        race->winner = entrant->twin == race->winner ? entrant : race->winner;
    }
    return true;
}

OvStanding ov_race_standing(const OvContest *contest, const OvRace *race, OvContender *challenger)
{
    return standing_against(contest, race, ov_contender_measured(challenger), race->leader);
}

OvOutcome ov_race_outcome(const OvContest *contest, const OvRace *race, OvContender *challenger)
{
    if (!ov_contender_is_sound(challenger)) {
        return OV_OUTCOME_SLOWER;
    }
    if (ov_contender_same_program(challenger, race->leader)) {
        return OV_OUTCOME_EQUAL;
    }
    OvStanding standing = ov_race_standing(contest, race, challenger);
    return standing.rounds > 0 ? ov_standing_outcome(standing) : OV_OUTCOME_UNKNOWN;
}
