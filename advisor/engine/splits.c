#include "engine/splits.h"

static const double SPLITS_SHARE = 0.35;
static const double VETTING_SHARE = 0.2;

/* So many times the ranks must gain this power of it, or each may have brought its own work. */
static const double LEAST_POWER = 0.3;

/* Caches can give a little more than the ranks' number. Beyond that, work was left out. */
static const double MOST_EXCESS = 1.25;

enum {
    WIDEST_STEP = 4, /* in ranks, to the variant that a split is vetted against */
    LEAST_VETTING_ROUNDS = 2,
};

GArray *ov_even_rank_counts(const OvMachine *machine)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(long));
    long cores = MAX(1, MIN(machine->cores, machine->usable_threads));
    for (long count = 1; count <= cores; count++) {
        if (cores % count == 0) {
            g_array_append_val(counts, count);
        }
    }
    return counts;
}

long ov_split_threads(const OvContest *contest, const OvSearchSpace *space, long ranks)
{
    const GArray *counts = space->thread_counts;
    long cpus = g_array_index(space->rank_counts, long, 0) *
                MAX(contest->baseline->choice.threads,
                    contest->labels_threads ? g_array_index(counts, long, 0) : 0);
    if (!space->threads_given) {
        return MAX(1, cpus / ranks);
    }
    guint i = 0;
    while (i + 1 < counts->len && g_array_index(counts, long, i) * ranks >
                                      MAX(cpus, contest->study->machine->usable_threads)) {
        i++;
    }
    return g_array_index(counts, long, i);
}

GPtrArray *ov_splits_of(OvContest *contest, const OvSearchSpace *space, OvChoice choice)
{
    GPtrArray *splits = g_ptr_array_new();
    /* What binds the threads of one rank would pile those of several on the same cores. */
    choice.tweaks &= ~(ov_catalog_set(contest->catalog, "bind-close") |
                       ov_catalog_set(contest->catalog, "bind-spread"));
    for (guint i = space->rank_counts ? space->rank_counts->len : 0; i-- > 1;) {
        choice.ranks = g_array_index(space->rank_counts, long, i);
        choice.threads = ov_split_threads(contest, space, choice.ranks);
        g_ptr_array_add(splits, ov_contest_enter(contest, choice));
    }
    return splits;
}

static bool warn_once(OvContest *contest, const char *code, const char *message)
{
    if (!ov_warned(contest->study->warnings, code)) {
        ov_warn(contest->study->warnings, code, "%s", message);
    }
    return false;
}

bool ov_split_is_checked(OvContest *contest, OvContender *split)
{
    OvMatch output = ov_contest_output(contest, split);
    if (split->trial->status != OV_STATUS_OK) {
        return false;
    }
    if (output == OV_MATCH_DIFFERENT) {
        return warn_once(contest, "ranks_change_results",
                         "the results change with the number of ranks, so it may be another "
                         "problem. If only lines about each rank or rounding differ, --ignore and "
                         "--tolerance set them aside");
    }
    return output != OV_MATCH_UNCHECKED ||
           warn_once(contest, "ranks_unchecked",
                     "no results were checked, so other rank counts may solve another problem, and "
                     "are not judged; print a result, or pass --check");
}

bool ov_ranks_share_work(OvContest *contest, const OvContender *fewer, const OvContender *more,
                         double speedup)
{
    double step = (double)more->choice.ranks / (double)fewer->choice.ranks;
    bool too_little = speedup < pow(step, LEAST_POWER);
    if (!too_little && speedup <= MOST_EXCESS * step) {
        return true;
    }
    g_autofree char *message = g_strdup_printf(
        "with the same threads each, %ld ranks are %.2f times as fast as %ld, so no speedup is "
        "stated for them. %s",
        more->choice.ranks, speedup, fewer->choice.ranks,
        too_little ? "Each rank may bring its own work or run a whole copy, or the run is too "
                     "short to scale; give all rank counts one problem, large enough"
                   : "That is more than sharing out one problem gives; check that they do all of "
                     "the work");
    return warn_once(contest, "ranks_change_work", message);
}

/* Of the counts that the program took, the lowest within the widest step, or else the next lower.
 */
static long ranks_to_vet_against(const OvContest *contest, const GPtrArray *splits, long ranks)
{
    long chosen = 0;
    for (guint i = 0; i <= splits->len; i++) {
        const OvContender *other = i < splits->len ? splits->pdata[i] : contest->baseline;
        long count = other->choice.ranks;
        if (count < ranks && other->trial->runs > 0 && ov_contender_is_sound(other) &&
            (chosen == 0 || count * WIDEST_STEP >= ranks)) {
            chosen = count;
        }
    }
    return chosen;
}

/* Equal results do not show that the work is equal: a verdict of "passed" fits any problem. */
static bool vet(OvLine *line, const GPtrArray *splits, OvContender *split, GError **error)
{
    OvContest *contest = line->contest;
    OvChoice choice = split->choice;
    choice.ranks = ranks_to_vet_against(contest, splits, choice.ranks);
    OvContender *fewer = ov_contest_enter(contest, choice);
    g_autoptr(GPtrArray) alone = ov_contender_alone(fewer);
    OvRace race = {OV_RACE_IN_FULL, "Work of ranks", split, alone};
    if (!ov_line_race(line, &race, VETTING_SHARE, error)) {
        return false;
    }
    OvStanding standing = ov_race_standing(contest, &race, fewer);
    if (standing.rounds >= LEAST_VETTING_ROUNDS && !race.crowded && ov_contender_is_sound(fewer) &&
        ov_ranks_share_work(contest, fewer, split, exp(-standing.gain)) &&
        ov_standing_outcome(standing) == OV_OUTCOME_SLOWER) {
        ov_line_adopt(line, split);
    }
    return true;
}

bool ov_choose_split(OvLine *line, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    g_autoptr(GPtrArray) splits = ov_splits_of(contest, space, ov_line_leader(line)->choice);
    if (splits->len == 0 || !ov_split_is_checked(contest, contest->baseline)) {
        return true;
    }
    OvRace race = {.goal = OV_RACE_FOR_SPEED, .title = "Ranks and threads", .challengers = splits};
    if (!ov_line_race(line, &race, SPLITS_SHARE, error)) {
        return false;
    }
    bool may_lead = false;
    for (guint i = 0; i < splits->len; i++) {
        OvContender *split = splits->pdata[i];
        may_lead |=
            split->trial->runs > 0 && ov_split_is_checked(contest, split) && split == race.winner;
    }
    return !may_lead || race.crowded || vet(line, splits, race.winner, error);
}
