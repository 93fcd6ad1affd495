#include "engine/simplify.h"

#include "engine/choice.h"
#include "engine/patch_search.h"

static const double THREADS_SHARE = 0.12;
static const double STRIP_SHARE = 0.25;

bool ov_warn_if_threads_ignored(OvContest *contest, const OvContender *contender)
{
    const OvRun *run = contender->last_run;
    const OvProfile *profile = contender->trial->profile;
    const double tick_s = 0.02; /* CPU time may be sampled this coarsely */
    long given = contender->choice.threads;
    bool ignored =
        profile && profile->openmp
            ? profile->openmp->threads != given
            : run && run->user_seconds + run->system_seconds - tick_s >
                         ((double)ov_choice_cpus(contender->choice) + 0.1) * run->seconds;
    if (!ignored) {
        return false;
    }
    ov_warn(contest->study->warnings, "threads_ignored",
            "the program sets its own thread count, so none is advised. If an argument "
            "sets it, write {threads} in its place");
    return true;
}

bool ov_choose_threads(OvLine *line, const GArray *counts, bool try_all, GError **error)
{
    OvContest *contest = line->contest;
    OvContender *fastest = ov_line_leader(line);
    const long first_count = fastest->choice.threads;
    if (!try_all && counts->len > 1 && ov_warn_if_threads_ignored(contest, contest->baseline)) {
        return true;
    }
    for (guint i = 0; i < counts->len; i++) {
        OvChoice choice = fastest->choice;
        choice.threads = g_array_index(counts, long, i);
        if (choice.threads == first_count) {
            continue;
        }
        bool fewer = choice.threads < ov_line_leader(line)->choice.threads;
        OvContender *challenger = ov_contest_enter(contest, choice);
        g_autoptr(GPtrArray) alone = ov_contender_alone(challenger);
        OvRace race = {fewer ? OV_RACE_FOR_PARITY : OV_RACE_FOR_SPEED, "Threads", fastest, alone};
        if (!ov_line_race(line, &race, THREADS_SHARE, error)) {
            return false;
        }
        if (ov_warn_if_threads_ignored(contest, challenger)) {
            return true;
        }
        OvOutcome outcome =
            race.crowded ? OV_OUTCOME_UNKNOWN : ov_race_outcome(contest, &race, challenger);
        if (outcome == OV_OUTCOME_FASTER || (fewer && outcome == OV_OUTCOME_EQUAL)) {
            ov_line_adopt(line, challenger);
            fastest = outcome == OV_OUTCOME_FASTER ? ov_line_leader(line) : fastest;
        } else if (fewer && !try_all && choice.threads < first_count) {
            break;
        }
    }
    return true;
}

bool ov_try_threads(OvLine *line, long threads, GError **error)
{
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(long));
    g_array_append_val(counts, threads);
    return ov_choose_threads(line, counts, true, error);
}

/* A patch and relaxed maths have a price, so where noise leaves their gain open they must at least
 * look faster. */
static OvOutcome parity_outcome(const OvContest *contest, const OvRace *race, OvContender *simpler)
{
    OvOutcome outcome = ov_race_outcome(contest, race, simpler);
    OvStanding standing = ov_race_standing(contest, race, simpler);
    bool is_cheaper =
        (race->leader->patches & ~simpler->patches) || (race->leader->relaxed && !simpler->relaxed);
    return outcome == OV_OUTCOME_UNKNOWN && is_cheaper && standing.rounds >= 2 && standing.gain > 0
               ? OV_OUTCOME_EQUAL
               : outcome;
}

/* Each step is held to the fastest variant since stripping began, so small losses cannot add up.
 * Leaves in `simpler` those that could replace it. */
static bool race_for_parity(OvLine *line, OvContender **anchor, GPtrArray *simpler, GError **error)
{
    OvRace race = {OV_RACE_FOR_PARITY, "Stripping", *anchor, simpler};
    if (!ov_line_race(line, &race, STRIP_SHARE, error)) {
        return false;
    }
    bool has_gained = false;
    for (guint i = 0; i < simpler->len; i++) {
        has_gained |= ov_race_outcome(line->contest, &race, simpler->pdata[i]) == OV_OUTCOME_FASTER;
    }
    for (guint i = simpler->len; i-- > 0;) {
        OvOutcome outcome = parity_outcome(line->contest, &race, simpler->pdata[i]);
        if (outcome != OV_OUTCOME_FASTER && (has_gained || outcome != OV_OUTCOME_EQUAL)) {
            g_ptr_array_remove_index(simpler, i);
        }
    }
    if (simpler->len > 0) {
        ov_line_adopt(line, simpler->pdata[0]);
        *anchor = has_gained ? ov_line_leader(line) : *anchor;
    }
    return true;
}

/* A patch changes the maths of one loop, and a flag that of the whole program. */
static bool soften_maths(OvLine *line, const OvSearchSpace *space, OvContender **anchor,
                         OvTweakSet suspects, GError **error)
{
    OvContest *contest = line->contest;
    OvTweakSet fast_math = ov_catalog_set(contest->catalog, "fast-math");
    const OvChoice bold = (*anchor)->choice;
    if (!(bold.tweaks & suspects & fast_math)) {
        return true;
    }
    OvChoice without = bold;
    without.tweaks &= ~ov_choice_relaxed_tweaks(contest, without);
    g_autoptr(GPtrArray) milder = ov_contender_alone(ov_contest_enter(contest, without));
    ov_contest_challenge(contest, milder, ov_with_all_patches(contest, space, without), NULL);
    without.tweaks = bold.tweaks & ~fast_math;
    g_ptr_array_extend_and_steal(milder, ov_additions(contest, "milder", without, NULL));
    return race_for_parity(line, anchor, milder, error);
}

bool ov_strip(OvLine *line, const OvSearchSpace *space, OvTweakSet suspects,
              OvCompiler *usual_compiler, GError **error)
{
    OvContest *contest = line->contest;
    OvContender *anchor = ov_line_leader(line);
    if (!soften_maths(line, space, &anchor, suspects, error)) {
        return false;
    }
    for (size_t pass = 0; pass <= contest->catalog->count; pass++) {
        const OvContender *leader = ov_line_leader(line);
        g_autoptr(GPtrArray) simpler = g_ptr_array_new();
        OvChoice choice = leader->choice;
        if (pass > 0) {
            /* Each of these could go alone; most often they can all go together. */
            choice.tweaks &= ~suspects;
            ov_contest_challenge(contest, simpler, choice, leader);
        }
        for (size_t i = contest->catalog->count; i-- > 0;) {
            choice.tweaks = leader->choice.tweaks & ~(suspects & OV_TWEAK(i));
            ov_contest_challenge(contest, simpler, choice, leader);
        }
        if (usual_compiler) {
            choice = leader->choice;
            choice.compiler = usual_compiler;
            ov_contest_challenge(contest, simpler, choice, leader);
        }
        if (!race_for_parity(line, &anchor, simpler, error)) {
            return false;
        }
        if (simpler->len == 0) {
            break;
        }
        suspects = 0;
        bool compiler_can_go = false;
        for (guint i = 0; i < simpler->len; i++) {
            OvChoice held = ((OvContender *)simpler->pdata[i])->choice;
            compiler_can_go |= held.compiler != leader->choice.compiler;
            suspects |= leader->choice.tweaks & ~held.tweaks;
        }
        usual_compiler = compiler_can_go ? usual_compiler : NULL;
    }
    return true;
}
