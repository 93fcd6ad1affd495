#include "engine/search.h"

#include "base/words.h"
#include "engine/choice.h"
#include "engine/patch_search.h"
#include "engine/simplify.h"
#include "engine/splits.h"

/* Of the time that is spare when the stage begins. */
static const double SMALL_SHARE = 0.12; /* for one or two challengers */
static const double OPENERS_SHARE = 0.22;
static const double PATCHES_SHARE = 0.3;
static const double REFINEMENTS_SHARE = 0.4;
static const double LATE_SHARE = 0.25;
static const double LAST_SHARE = 0.6;

enum {
    MOST_SECOND_LOOKS = 4,
};

static bool try_additions(OvLine *line, const char *stage, const char *title, double share,
                          GError **error)
{
    const OvContender *leader = ov_line_leader(line);
    return ov_line_challenge(
        line, title, ov_additions(line->contest, stage, leader->choice, leader), share, error);
}

/* Follows up what is still open, a few at a time. */
static bool look_again(OvLine *line, double share, GError **error)
{
    bool going = true;
    for (int look = 0; going && look < MOST_SECOND_LOOKS && line->leads->len > 0; look++) {
        going = ov_line_challenge(line, "Second look", ov_line_take_leads(line), share, error);
    }
    return going;
}

/* Where fast-math spoils the results, take the most of it that does not. */
static bool relax_less(OvLine *line, OvChoice spoiled, GError **error)
{
    spoiled.tweaks &= ~ov_choice_relaxed_tweaks(line->contest, spoiled);
    g_autoptr(GPtrArray) milder = ov_additions(line->contest, "milder", spoiled, NULL);
    for (guint i = milder->len; i-- > 0;) {
        GPtrArray *alone = ov_contender_alone(milder->pdata[i]);
        if (!ov_line_challenge(line, "Milder maths", alone, SMALL_SHARE, error)) {
            return false;
        }
        if (ov_contender_is_sound(milder->pdata[i])) {
            break;
        }
    }
    return true;
}

static bool relax_maths(OvLine *line, const OvSearchSpace *space, GError **error)
{
    if (line->contest->bars_relaxed_maths) {
        return true;
    }
    g_autoptr(
        GPtrArray) starts = ov_fresh_starts(line->contest, space, "relaxed", ov_line_leader(line));
    bool going =
        ov_line_challenge(line, "Relaxed maths", g_ptr_array_ref(starts), SMALL_SHARE, error);
    for (guint i = 0; going && i < starts->len; i++) {
        const OvContender *start = starts->pdata[i];
        going = ov_contender_is_sound(start) || relax_less(line, start->choice, error);
    }
    return going;
}

static bool try_patches(OvLine *line, const OvSearchSpace *space, const char *title, double share,
                        GError **error)
{
    OvContest *contest = line->contest;
    if (!contest->catalog->patches ||
        ov_contest_output(contest, contest->baseline) == OV_MATCH_UNCHECKED) {
        return true;
    }
    return ov_line_challenge(
        line, title, ov_suggested_patches(contest, space, ov_line_leader(line)), share, error);
}

/* Strips whatever the leader has and `kept` has not. What remains is then kept. */
static bool strip(OvLine *line, const OvSearchSpace *space, OvChoice *kept, GError **error)
{
    bool may_return = g_ptr_array_find(space->compilers, kept->compiler, NULL);
    bool going = ov_strip(line, ~kept->tweaks, may_return ? kept->compiler : NULL, error);
    *kept = ov_line_leader(line)->choice;
    return going;
}

/* Stripping follows each step, so that the advice is plain wherever the time runs out. */
static bool polish(OvLine *line, const OvSearchSpace *space, OvChoice kept, GError **error)
{
    return strip(line, space, &kept, error) &&
           ov_choose_threads(line, space->thread_counts, space->threads_given, error) &&
           ov_choose_split(line, space, error) &&
           try_additions(line, "refinements", "Refinements", REFINEMENTS_SHARE, error) &&
           strip(line, space, &kept, error) &&
           try_additions(line, "placement", "Binding and waiting", LATE_SHARE, error) &&
           try_additions(line, "profile", "Profile-guided build", SMALL_SHARE, error) &&
           strip(line, space, &kept, error) &&
           look_again(line, line->other_s > 0 ? LATE_SHARE : LAST_SHARE, error) &&
           strip(line, space, &kept, error);
}

/* The strict line takes over the flags that helped the bold one. If results cannot be checked it
 * alone can be recommended, and gets a search of its own. */
static bool finish_strict(OvLine *strict, const OvSearchSpace *space, OvContender *fastest,
                          OvChoice kept, GError **error)
{
    OvContest *contest = strict->contest;
    OvChoice unrelaxed = fastest->choice;
    unrelaxed.tweaks &= ~ov_choice_relaxed_tweaks(contest, unrelaxed) & ~fastest->patches;
    OvChoice merged = ov_line_leader(strict)->choice;
    merged.tweaks = ov_catalog_combine(contest->catalog, merged.tweaks, unrelaxed.tweaks);
    merged.threads = unrelaxed.threads;
    merged.ranks = unrelaxed.ranks;
    GPtrArray *heirs = g_ptr_array_new();
    g_ptr_array_add(heirs, ov_contest_enter(contest, merged));
    g_ptr_array_add(heirs, ov_contest_enter(contest, unrelaxed));
    strict->other_s = fastest->trial->seconds;
    if (!ov_line_challenge(strict, "Strict maths", heirs, LATE_SHARE, error)) {
        return false;
    }
    if (ov_contest_output(contest, fastest) == OV_MATCH_UNCHECKED) {
        return polish(strict, space, kept, error);
    }
    return strip(strict, space, &kept, error) && ov_try_threads(strict, unrelaxed.threads, error);
}

/* What the findings ask for comes first, and a patch before a flag that does the same for the whole
 * program. Every later round is the cheaper for what it gains. */
static bool follow_findings(OvLine *line, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    line->granted_s = contest->catalog->patches
                          ? 2 * contest->build_s + 4.4 * contest->baseline->trial->seconds
                          : 0;
    return try_patches(line, space, "Patches", PATCHES_SHARE, error) &&
           ov_line_challenge(line, "Flags that findings and past studies suggest",
                             ov_suggested_flags(contest, space, ov_line_leader(line)), SMALL_SHARE,
                             error);
}

static bool try_openers(OvLine *line, const OvSearchSpace *space, double share, GError **error)
{
    GPtrArray *openers = ov_fresh_starts(line->contest, space, "openers", ov_line_leader(line));
    return ov_line_challenge(line, "Compilers and levels", openers, share, error);
}

static bool search_freely(OvLine *line, OvLine *strict, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    if (!try_additions(line, "memory", "Memory settings", SMALL_SHARE, error) ||
        (ov_line_leader(line) != contest->baseline &&
         !ov_line_challenge(line, "Memory settings", ov_line_take_leads(line), SMALL_SHARE,
                            error))) {
        return false;
    }
    /* Each memory setting has won a race of its own; the parts of a flag set have not. */
    OvChoice kept = ov_line_leader(line)->choice;
    ov_line_adopt(strict, ov_line_leader(line));
    if (!follow_findings(line, space, error)) {
        return false;
    }
    const OvContender *suggested = ov_line_leader(line);
    line->granted_s = 2 * contest->build_s + 3.3 * suggested->trial->seconds;
    if (!try_openers(line, space, OPENERS_SHARE, error)) {
        return false;
    }
    bool has_plain_start = !ov_contender_is_bold(ov_line_leader(line));
    if (has_plain_start) {
        ov_line_adopt(strict, ov_line_leader(line));
    }
    /* What a larger cause had hidden may show now. */
    if (!relax_maths(line, space, error) ||
        (ov_line_leader(line) != ov_line_leader(strict) &&
         !try_patches(line, space, "More patches", SMALL_SHARE, error))) {
        return false;
    }
    strict->other_s = ov_line_leader(line)->trial->seconds;
    if (!has_plain_start && !try_openers(strict, space, SMALL_SHARE, error)) {
        return false;
    }
    OvContender *plain = ov_line_leader(strict);
    bool two_finalists = ov_contender_is_bold(ov_line_leader(line)) && plain != contest->baseline;
    line->other_s = two_finalists ? plain->trial->seconds : 0;
    return polish(line, space, kept, error) &&
           (!ov_contender_is_bold(ov_line_leader(line)) ||
            finish_strict(strict, space, ov_line_leader(line), kept, error));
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
    return (!space->threads_given || ov_choose_threads(line, space->thread_counts, true, error)) &&
           ov_choose_split(line, space, error);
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
    finalists->strict =
        ov_contender_is_bold(finalists->fastest) ? ov_line_leader(strict) : finalists->fastest;
    finalists->tried_nothing = contest->rounds == rounds_before && line->skipped;
    return true;
}
