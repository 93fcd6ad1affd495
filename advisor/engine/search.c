#include "engine/search.h"

#include "base/words.h"

#include "engine/choice.h"
#include "engine/patch_search.h"
#include "engine/proof.h"
#include "engine/simplify.h"
#include "engine/splits.h"

/* Of the time that is spare when the stage begins. */
static const double SMALL_SHARE = 0.12; /* for one or two challengers */
static const double OPENERS_SHARE = 0.2;
static const double PATCHES_SHARE = 0.3;
static const double REFINEMENTS_SHARE = 0.4;
static const double LATE_SHARE = 0.25;
static const double LAST_SHARE = 0.6;

/* Head starts, in standard errors. A setting that page faults point to seldom harms; a patch must
 * be worth the user's trouble. */
static const double SETTING_ODDS = 1.5;
static const double FLAG_ODDS = 0.5;
static const double NEAR_ODDS = 0;
static const double PATCH_ODDS = -1;

/* One run can be this much too long by chance. */
static const double OUTLIER_FACTOR = 1.5;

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

/* Takes `starts`. */
static bool try_bold_starts(OvLine *line, const char *title, GPtrArray *starts, double head_start,
                            GError **error)
{
    g_autoptr(GPtrArray) tried = g_ptr_array_ref(starts);
    bool going = ov_line_bet(line, title, starts, SMALL_SHARE, head_start, error);
    for (guint i = 0; going && i < tried->len; i++) {
        const OvContender *start = tried->pdata[i];
        if (start->relaxed && !ov_contender_is_sound(start)) {
            going = relax_less(line, start->choice, error);
        }
    }
    return going;
}

/* The largest gains come from here, and every later run is the cheaper for them. So this race takes
 * place even if a proof would then need the gain to fit. */
static bool start_boldly(OvLine *line, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    line->granted_s = 2 * (contest->build_s + contest->baseline->trial->seconds) * OV_PROOF_MARGIN;
    return try_bold_starts(line, "Boldest builds", ov_boldest_starts(contest, space), FLAG_ODDS,
                           error);
}

/* What a larger cause had hidden may show now. */
static bool relax_again(OvLine *line, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    OvChoice leader = ov_line_leader(line)->choice;
    return contest->bars_relaxed_maths || ov_line_leader(line)->relaxed ||
           !(leader.tweaks & (contest->catalog->patches | contest->catalog->run_time)) ||
           try_bold_starts(line, "Relaxed maths",
                           ov_fresh_starts(contest, space, "relaxed", leader), PATCH_ODDS, error);
}

/* All that the runs point to together, then each alone. */
static bool try_memory_settings(OvLine *line, GError **error)
{
    const OvContender *leader = ov_line_leader(line);
    g_autoptr(GPtrArray) alone = ov_additions(line->contest, "memory", leader->choice, leader);
    OvChoice all = leader->choice;
    for (guint i = 0; i < alone->len; i++) {
        all.tweaks |= ((OvContender *)alone->pdata[i])->choice.tweaks;
    }
    OvContender *together = ov_contest_enter(line->contest, all);
    return ov_line_bet(line, "Memory settings", ov_contender_alone(together), SMALL_SHARE,
                       SETTING_ODDS, error) &&
           (alone->len < 2 || ov_line_leader(line) != leader ||
            ov_line_bet(line, "Memory settings", g_ptr_array_ref(alone), SMALL_SHARE, NEAR_ODDS,
                        error));
}

static bool try_patches(OvLine *line, const OvSearchSpace *space, const char *title, double share,
                        GError **error)
{
    OvContest *contest = line->contest;
    if (!contest->catalog->patches ||
        ov_contest_output(contest, contest->baseline) == OV_MATCH_UNCHECKED) {
        return true;
    }
    return ov_line_bet(line, title, ov_suggested_patches(contest, space, ov_line_leader(line)),
                       share, PATCH_ODDS, error);
}

/* Strips whatever the leader has and `kept` has not. What remains is then kept. */
static bool strip(OvLine *line, const OvSearchSpace *space, OvChoice *kept, GError **error)
{
    bool may_return = g_ptr_array_find(space->compilers, kept->compiler, NULL);
    bool going = ov_strip(line, space, ~kept->tweaks, may_return ? kept->compiler : NULL, error);
    *kept = ov_line_leader(line)->choice;
    return going;
}

/* Stripping follows each step, so that the advice is plain wherever the time runs out. */
static bool polish(OvLine *line, const OvSearchSpace *space, OvChoice kept, GError **error)
{
    return ov_choose_threads(line, space->thread_counts, space->threads_given, error) &&
           ov_choose_split(line, space, error) &&
           try_additions(line, "refinements", "Refinements", REFINEMENTS_SHARE, error) &&
           strip(line, space, &kept, error) &&
           try_additions(line, "placement", "Binding and waiting", LATE_SHARE, error) &&
           try_additions(line, "profile", "Profile-guided build", SMALL_SHARE, error) &&
           strip(line, space, &kept, error) &&
           look_again(line, line->other_s > 0 ? LATE_SHARE : LAST_SHARE, error) &&
           strip(line, space, &kept, error);
}

static OvChoice without_boldness(const OvContest *contest, OvChoice choice)
{
    choice.tweaks &= ~ov_choice_relaxed_tweaks(contest, choice) & ~contest->catalog->patches;
    return choice;
}

/* The strict line takes over the flags that helped the bold one. If results cannot be checked it
 * alone can be recommended, and gets a search of its own. */
static bool finish_strict(OvLine *strict, const OvSearchSpace *space, OvContender *fastest,
                          GError **error)
{
    OvContest *contest = strict->contest;
    OvChoice kept = contest->baseline->choice;
    OvChoice unrelaxed = without_boldness(contest, fastest->choice);
    OvChoice merged = ov_line_leader(strict)->choice;
    merged.tweaks = ov_catalog_combine(contest->catalog, merged.tweaks, unrelaxed.tweaks);
    merged.threads = unrelaxed.threads;
    merged.ranks = unrelaxed.ranks;
    GPtrArray *heirs = g_ptr_array_new();
    g_ptr_array_add(heirs, ov_contest_enter(contest, merged));
    g_ptr_array_add(heirs, ov_contest_enter(contest, unrelaxed));
    strict->other_s = fastest->trial->seconds;
    if (!ov_line_bet(strict, "Strict maths", heirs, LATE_SHARE, NEAR_ODDS, error)) {
        return false;
    }
    return strip(strict, space, &kept, error) &&
           (ov_contest_output(contest, fastest) == OV_MATCH_UNCHECKED
                ? polish(strict, space, kept, error)
                : ov_try_threads(strict, unrelaxed.threads, error));
}

static bool follow_findings(OvLine *line, const OvSearchSpace *space, GError **error)
{
    return try_patches(line, space, "Patches", PATCHES_SHARE, error) &&
           ov_line_challenge(line, "Flags that findings suggest",
                             ov_suggested_flags(line->contest, space, ov_line_leader(line)),
                             SMALL_SHARE, error);
}

static bool try_openers(OvLine *line, const OvSearchSpace *space, OvChoice from, double share,
                        GError **error)
{
    return ov_line_bet(line, "Compilers and levels",
                       ov_fresh_starts(line->contest, space, "openers", from), share, NEAR_ODDS,
                       error);
}

/* In the order of the gain that a second of search is likely to bring. */
static bool find_large_gains(OvLine *line, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    if (!start_boldly(line, space, error) || !try_memory_settings(line, error) ||
        !follow_findings(line, space, error)) {
        return false;
    }
    const OvContender *patched = ov_line_leader(line);
    return (patched == contest->baseline ||
            ov_line_bet(line, "Nearest builds", ov_nearest_builds(contest, patched), SMALL_SHARE,
                        NEAR_ODDS, error)) &&
           try_openers(line, space, ov_line_leader(line)->choice, OPENERS_SHARE, error) &&
           relax_again(line, space, error) &&
           (ov_line_leader(line) == patched ||
            try_patches(line, space, "More patches", SMALL_SHARE, error));
}

/* A run or two of each cannot rule out a gain, so the time that was kept for a proof goes to the
 * best of them. */
static void back_runner_up(OvLine *line)
{
    const OvContest *contest = line->contest;
    if (!line->has_bet || ov_line_leader(line) != contest->baseline) {
        return;
    }
    OvContender *best = NULL;
    for (guint i = 1; i < contest->contenders->len; i++) {
        OvContender *tried = contest->contenders->pdata[i];
        if (tried->timings->len > 0 && ov_contender_is_sound(tried) && !tried->patches &&
            (!best || tried->trial->seconds < best->trial->seconds)) {
            best = tried;
        }
    }
    if (best && best->trial->seconds < OUTLIER_FACTOR * contest->baseline->trial->seconds) {
        ov_line_adopt(line, best);
    }
}

static bool search_freely(OvLine *line, OvLine *strict, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    OvChoice kept = contest->baseline->choice;
    if (!find_large_gains(line, space, error)) {
        return false;
    }
    back_runner_up(line);
    if (!strip(line, space, &kept, error)) {
        return false;
    }
    OvContender *leader = ov_line_leader(line);
    if (!ov_contender_is_bold(leader)) {
        ov_line_adopt(strict, leader);
        return polish(line, space, kept, error);
    }
    strict->other_s = leader->trial->seconds;
    if (!try_openers(strict, space, without_boldness(contest, leader->choice), SMALL_SHARE,
                     error)) {
        return false;
    }
    const OvContender *plain = ov_line_leader(strict);
    line->other_s = plain != contest->baseline ? plain->trial->seconds : 0;
    return polish(line, space, kept, error) &&
           (!ov_contender_is_bold(ov_line_leader(line)) ||
            finish_strict(strict, space, ov_line_leader(line), error));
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

static bool has_tried_plain_build(const OvContest *contest)
{
    for (guint i = 1; i < contest->contenders->len; i++) {
        const OvContender *tried = contest->contenders->pdata[i];
        if (!ov_contender_is_bold(tried) && !ov_contender_same_build(tried, contest->baseline) &&
            (tried->trial->runs > 0 || tried->trial->status != OV_STATUS_OK)) {
            return true;
        }
    }
    return false;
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
    finalists->strict_is_open = finalists->strict == contest->baseline &&
                                (line->skipped || strict->skipped) &&
                                !has_tried_plain_build(contest);
    return true;
}
