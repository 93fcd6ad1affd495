#include "engine/race.h"

enum {
    MOST_ROUNDS = 12,
    USEFUL_ROUNDS = 2,
    USEFUL_CHALLENGERS = 2,
};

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

/* As many challengers as can be built and run usefully; failing that, one for a single round. */
static GPtrArray *affordable(const OvContest *contest, OvRace *race)
{
    GPtrArray *entrants = g_ptr_array_new();
    double builds_s = 0;
    double round_s = race->leader->trial->seconds;
    for (guint i = 0; i < race->challengers->len; i++) {
        OvContender *challenger = race->challengers->pdata[i];
        if (challenger == race->leader || !ov_contender_is_sound(challenger) ||
            g_ptr_array_find(entrants, challenger, NULL)) {
            continue;
        }
        double run_s = expected_run_s(challenger, race->leader);
        if (ov_contest_needs_build(contest, challenger)) {
            builds_s += ov_contest_build_cost_s(contest, challenger, run_s);
        }
        round_s += run_s;
        double allowed_s = entrants->len < USEFUL_CHALLENGERS ? race->limit_s : race->share_s;
        if (builds_s + round_s * (entrants->len == 0 ? 1 : USEFUL_ROUNDS) > allowed_s) {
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
        bool has_lost = race->goal == OV_RACE_FOR_SPEED && entrant->twin &&
                        runner->trial->runs > 0 && (entrant->relaxed || !runner->relaxed);
        if (entrant->binary && !has_lost && !ov_contender_same_program(runner, race->leader) &&
            !g_ptr_array_find(runners, runner, NULL)) {
            g_ptr_array_add(runners, runner);
        }
    }
    return runners;
}

/* `rounds` is 0 if the two have not both run. */
static OvStanding standing_against(const OvContest *contest, const OvRace *race,
                                   const OvContender *contender, const OvContender *reference)
{
    g_autoptr(GArray) gains = ov_contender_gains(contender, reference, race->first_round);
    return gains->len == 0
               ? (OvStanding){0}
               : ov_standing((double *)gains->data, gains->len, contest->noise,
                             (race->goal == OV_RACE_FOR_PARITY ? ov_least_loss : ov_least_gain)(
                                 reference->trial->seconds));
}

static bool is_faster(OvStanding standing)
{
    return standing.rounds > 0 && ov_standing_outcome(standing) == OV_OUTCOME_FASTER;
}

static void crown_best(const OvContest *contest, OvRace *race, GPtrArray *runners,
                       bool (*qualifies)(OvStanding))
{
    OvContender *best = race->winner;
    double best_gain = 0;
    for (guint i = 0; i < runners->len; i++) {
        OvStanding standing = standing_against(contest, race, runners->pdata[i], race->winner);
        if (ov_contender_is_sound(runners->pdata[i]) && qualifies(standing) &&
            standing.gain > best_gain) {
            best = runners->pdata[i];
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
    if (race->goal == OV_RACE_FOR_SPEED) {
        crown_best(contest, race, runners, ov_standing_surely_faster);
    }
    for (guint i = runners->len; i-- > 0;) {
        OvContender *runner = runners->pdata[i];
        OvStanding standing = standing_against(contest, race, runner, race->winner);
        bool settled = race->goal == OV_RACE_FOR_SPEED
                           ? ov_standing_cannot_win(standing, MOST_ROUNDS)
                           : ov_standing_parity_settled(standing);
        if (!ov_contender_is_sound(runner) ||
            (settled && runner != race->winner && race->goal != OV_RACE_IN_FULL)) {
            g_ptr_array_remove_index(runners, i);
        }
    }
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
    for (int round = 0; round < MOST_ROUNDS && runners->len > 1; round++) {
        double spent_s = lab->elapsed_s(lab) - start_s;
        if (spent_s + expected_round_s(runners, race->leader) >
            (round <= USEFUL_ROUNDS ? race->limit_s : race->share_s)) {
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
