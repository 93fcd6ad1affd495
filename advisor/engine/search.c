#include "engine/search.h"

#include "base/words.h"

#include "engine/choice.h"
#include "engine/large_gains.h"
#include "engine/proof.h"
#include "engine/simplify.h"
#include "engine/splits.h"

/* Of the time that is spare when the stage begins. */
static const double SMALL_SHARE = 0.12; /* for one or two challengers */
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
    return !ov_line_has_time_for(line, title) ||
           ov_line_challenge(line, title,
                             ov_additions(line->contest, stage, leader->choice, leader), share,
                             error);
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
    if (!ov_line_bet(strict, "Strict maths", heirs, LATE_SHARE, 0, error)) {
        return false;
    }
    return strip(strict, space, &kept, error) &&
           (ov_contest_output(contest, fastest) == OV_MATCH_UNCHECKED
                ? polish(strict, space, kept, error)
                : ov_try_threads(strict, unrelaxed.threads, error));
}

static bool search_freely(OvLine *line, OvLine *strict, const OvSearchSpace *space, GError **error)
{
    OvContest *contest = line->contest;
    OvChoice kept = contest->baseline->choice;
    if (!ov_find_large_gains(line, space, error) || !strip(line, space, &kept, error)) {
        return false;
    }
    OvContender *leader = ov_line_leader(line);
    if (!ov_contender_is_bold(leader)) {
        ov_line_adopt(strict, leader);
        return polish(line, space, kept, error);
    }
    strict->other_s = leader->trial->seconds;
    if (!ov_try_levels(strict, space, without_boldness(contest, leader->choice), SMALL_SHARE,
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

/* Beside the baseline's. `compiler` may be NULL, for any. */
static bool has_tried_plain_build(const OvContest *contest, const OvCompiler *compiler)
{
    for (guint i = 1; i < contest->contenders->len; i++) {
        OvContender *tried = contest->contenders->pdata[i];
        const OvTrial *trial = ov_contender_measured(tried)->trial;
        if ((!compiler || tried->choice.compiler == compiler) && !ov_contender_is_bold(tried) &&
            !ov_contender_same_build(tried, contest->baseline) &&
            (trial->runs > 0 || trial->status != OV_STATUS_OK)) {
            return true;
        }
    }
    return false;
}

/* Whether a plain build that is no finalist may gain, as far as the runs so far can tell. What a
 * bold build gains, even with wrong results, may be its compiler's doing. */
static bool may_miss_plain_gain(const OvContest *contest, const OvFinalists *finalists)
{
    for (guint i = 1; i < contest->contenders->len; i++) {
        OvContender *tried = contest->contenders->pdata[i];
        double seconds = ov_contender_measured(tried)->trial->seconds;
        if (OV_LARGE_SPEEDUP * seconds < contest->baseline->trial->seconds &&
            (ov_contender_is_bold(tried)
                 ? !has_tried_plain_build(contest, tried->choice.compiler)
                 : ov_contender_is_bold(finalists->fastest) && ov_contender_is_sound(tried) &&
                       !ov_contender_same_program(tried, finalists->strict))) {
            return true;
        }
    }
    return !has_tried_plain_build(contest, NULL);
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
    finalists->is_open = contest->rounds == rounds_before && line->skipped;
    finalists->strict_is_open =
        (line->skipped || strict->skipped) && may_miss_plain_gain(contest, finalists);
    return true;
}
