#include "engine/search.h"

#include "base/words.h"
#include "engine/choice.h"
#include "engine/simplify.h"

/* Of the time that is spare when the stage begins. */
static const double MEMORY_SHARE = 0.15;
static const double OPENERS_SHARE = 0.3;
static const double LATER_SHARE = 0.25;

/* Races the stage's additions to the leader. Several may help, so those that beat the old leader
 * are then tried on top of the new one. */
static bool accumulate(OvLine *line, const char *stage, const char *title, double share,
                       bool needs_quiet, GError **error)
{
    OvContest *contest = line->contest;
    OvContender *leader = ov_line_leader(line);
    g_autoptr(GPtrArray) challengers = ov_additions(contest, stage, leader->choice, leader);
    while (challengers->len > 0) {
        OvRace race = {OV_RACE_FOR_SPEED, title, leader, challengers};
        if (!ov_line_race(line, &race, share, error)) {
            return false;
        }
        if (race.winner == leader || (needs_quiet && race.crowded)) {
            break;
        }
        ov_line_adopt(line, race.winner);
        GPtrArray *combined = g_ptr_array_new();
        for (guint i = 0; i < challengers->len; i++) {
            OvContender *rival = challengers->pdata[i];
            OvChoice choice = race.winner->choice;
            choice.tweaks = ov_catalog_combine(contest->catalog, choice.tweaks,
                                               rival->choice.tweaks & ~leader->choice.tweaks);
            bool adds = choice.tweaks != race.winner->choice.tweaks &&
                        (race.winner->choice.tweaks & ~choice.tweaks) == 0;
            if (adds && ov_race_outcome(contest, &race, rival) == OV_OUTCOME_FASTER) {
                g_ptr_array_add(combined, ov_contest_enter(contest, choice));
            }
        }
        g_ptr_array_unref(challengers);
        challengers = combined;
        leader = ov_line_leader(line);
    }
    return true;
}

/* Where fast-math spoils the results, its milder parts may not. */
static bool relax_maths(OvLine *line, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    g_autoptr(GPtrArray) starts = ov_fresh_starts(contest, space, "relaxed", ov_line_leader(line));
    if (!ov_line_challenge(line, "Relaxed maths", g_ptr_array_ref(starts), OPENERS_SHARE, error)) {
        return false;
    }
    GPtrArray *milder = g_ptr_array_new();
    for (guint i = 0; i < starts->len; i++) {
        const OvContender *start = starts->pdata[i];
        OvChoice strict = start->choice;
        strict.tweaks &= ~ov_choice_relaxed_tweaks(contest, strict);
        if (!ov_contender_is_sound(start)) {
            g_ptr_array_extend_and_steal(milder, ov_additions(contest, "milder", strict, NULL));
        }
    }
    return ov_line_challenge(line, "Milder maths", milder, LATER_SHARE, error);
}

static bool refine(OvLine *line, const OvSearchSpace *space, GError **error)
{
    return accumulate(line, "refinements", "Refinements", LATER_SHARE, false, error) &&
           ov_choose_threads(line, space->thread_counts, space->threads_given, error) &&
           accumulate(line, "placement", "Binding and waiting", LATER_SHARE, true, error) &&
           accumulate(line, "profile", "Profile-guided build", LATER_SHARE, false, error);
}

static bool strip(OvLine *line, const OvSearchSpace *space, GError **error)
{
    OvCompiler *usual = line->contest->baseline->choice.compiler;
    return ov_strip(line, g_ptr_array_find(space->compilers, usual, NULL) ? usual : NULL, error);
}

/* The strict line takes over what helped the relaxed one. If results cannot be checked it alone
 * can be recommended, and gets a search of its own. */
static bool finish_strict(OvLine *strict, const OvSearchSpace *space, OvContender *fastest,
                          GError **error)
{
    OvContest *contest = strict->contest;
    OvChoice unrelaxed = fastest->choice;
    unrelaxed.tweaks &= ~ov_choice_relaxed_tweaks(contest, unrelaxed);
    OvChoice merged = ov_line_leader(strict)->choice;
    merged.tweaks = ov_catalog_combine(contest->catalog, merged.tweaks, unrelaxed.tweaks);
    merged.threads = unrelaxed.threads;
    GPtrArray *heirs = g_ptr_array_new();
    g_ptr_array_add(heirs, ov_contest_enter(contest, merged));
    g_ptr_array_add(heirs, ov_contest_enter(contest, unrelaxed));
    g_autoptr(GArray) same_count = g_array_new(FALSE, FALSE, sizeof(long));
    g_array_append_val(same_count, unrelaxed.threads);
    strict->other_s = fastest->trial->seconds;
    return ov_line_challenge(strict, "Strict maths", heirs, LATER_SHARE, error) &&
           (ov_contest_output(contest, fastest) == OV_MATCH_UNCHECKED
                ? refine(strict, space, error)
                : ov_choose_threads(strict, same_count, true, error)) &&
           strip(strict, space, error);
}

static bool search_freely(OvLine *line, OvLine *strict, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    if (!accumulate(line, "memory", "Memory settings", MEMORY_SHARE, false, error)) {
        return false;
    }
    line->granted_s = 2 * contest->build_s + 3.3 * contest->baseline->trial->seconds;
    GPtrArray *openers = ov_fresh_starts(contest, space, "openers", ov_line_leader(line));
    if (!ov_line_challenge(line, "Compilers and levels", openers, OPENERS_SHARE, error)) {
        return false;
    }
    OvContender *unrelaxed = ov_line_leader(line);
    ov_line_adopt(strict, unrelaxed);
    if (!relax_maths(line, space, error)) {
        return false;
    }
    bool two_finalists = ov_line_leader(line)->relaxed && unrelaxed != contest->baseline;
    line->other_s = two_finalists ? unrelaxed->trial->seconds : 0;
    if (!refine(line, space, error) || !strip(line, space, error)) {
        return false;
    }
    return !ov_line_leader(line)->relaxed ||
           finish_strict(strict, space, ov_line_leader(line), error);
}

static bool race_given_sets(OvLine *line, OvLine *strict, const OvSearchSpace *space,
                            GError **error)
{
    OvContest *contest = line->contest;
    g_autoptr(GPtrArray) given = ov_given_sets(contest, space);
    OvRace race = {OV_RACE_IN_FULL, "Given flag sets", NULL, given};
    line->granted_s =
        given->len * contest->build_s + 2.2 * (given->len + 1) * contest->baseline->trial->seconds;
    if (!ov_line_race(line, &race, space->threads_given ? 0.6 : 1, error)) {
        return false;
    }
    for (guint i = 0; i < given->len; i++) {
        OvContender *set = given->pdata[i];
        if (!set->relaxed && ov_race_outcome(contest, &race, set) == OV_OUTCOME_FASTER &&
            ov_contender_measured(set)->trial->seconds < ov_line_leader(strict)->trial->seconds) {
            ov_line_adopt(strict, set);
        }
    }
    ov_line_adopt(line, race.winner);
    return !space->threads_given || ov_choose_threads(line, space->thread_counts, true, error);
}

static void warn_of_skipped(OvContest *contest, const OvLine *line, const OvLine *strict)
{
    g_auto(GStrv) titles = g_strdupv(line->skipped);
    for (char **title = strict->skipped; title && *title; title++) {
        if (!ov_words_contain(titles, *title)) {
            ov_words_add(&titles, *title);
        }
    }
    if (titles) {
        g_autofree char *list = g_strjoinv("; ", titles);
        ov_warn(contest->study->warnings, "search_cut_short",
                "the budget cut these stages short: %s. A larger --budget may find more", list);
    }
}

bool ov_search(OvContest *contest, const OvSearchSpace *space, OvFinalists *finalists,
               GError **error)
{
    g_autoptr(OvLine) line = ov_line_new(contest);
    g_autoptr(OvLine) strict = ov_line_new(contest);
    long rounds_before = contest->rounds;
    if (!(space->flag_sets->len > 0 ? race_given_sets : search_freely)(line, strict, space,
                                                                       error)) {
        return false;
    }
    warn_of_skipped(contest, line, strict);
    finalists->fastest = ov_line_leader(line);
    finalists->strict = finalists->fastest->relaxed ? ov_line_leader(strict) : finalists->fastest;
    finalists->tried_nothing = contest->rounds == rounds_before && line->skipped;
    return true;
}
