#include "engine/large_gains.h"

#include "engine/choice.h"
#include "engine/patch_search.h"
#include "engine/proof.h"

/* Of the time that is spare when the stage begins. */
static const double SMALL_SHARE = 0.12; /* for one or two challengers */
static const double OPENERS_SHARE = 0.2;
static const double PATCHES_SHARE = 0.3;

/* Head starts, in standard errors. A setting that page faults point to seldom harms; a patch must
 * be worth the user's trouble. */
static const double SETTING_ODDS = 1.5;
static const double FLAG_ODDS = 0.5;
static const double NEAR_ODDS = 0;
static const double PATCH_ODDS = -1;

/* One run can be this much too long by chance. */
static const double OUTLIER_FACTOR = 1.5;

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
    bool is_good_enough = line->has_bet && ov_line_leader(line)->relaxed;
    for (guint i = 0; going && !is_good_enough && i < tried->len; i++) {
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

static bool follow_findings(OvLine *line, const OvSearchSpace *space, GError **error)
{
    return try_patches(line, space, "Patches", PATCHES_SHARE, error) &&
           ov_line_challenge(line, "Flags that findings suggest",
                             ov_suggested_flags(line->contest, space, ov_line_leader(line)),
                             SMALL_SHARE, error);
}

bool ov_try_levels(OvLine *line, const OvSearchSpace *space, OvChoice from, double share,
                   GError **error)
{
    return ov_line_bet(line, "Compilers and levels",
                       ov_fresh_starts(line->contest, space, "openers", from), share, NEAR_ODDS,
                       error);
}

static bool try_nearest(OvLine *line, const OvSearchSpace *space, GError **error)
{
    static const char TITLE[] = "Nearest builds";
    const OvContender *leader = ov_line_leader(line);
    return !ov_line_has_time_for(line, TITLE) ||
           ov_line_bet(line, TITLE, ov_nearest_builds(line->contest, space, leader), SMALL_SHARE,
                       NEAR_ODDS, error);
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

/* In the order of the gain that a second of search is likely to bring. */
bool ov_find_large_gains(OvLine *line, const OvSearchSpace *space, GError **error)
{
    if (!start_boldly(line, space, error) || !try_memory_settings(line, error) ||
        !follow_findings(line, space, error)) {
        return false;
    }
    const OvContender *patched = ov_line_leader(line);
    bool going = try_nearest(line, space, error) &&
                 ov_try_levels(line, space, ov_line_leader(line)->choice, OPENERS_SHARE, error) &&
                 relax_again(line, space, error) &&
                 (ov_line_leader(line) == patched ||
                  try_patches(line, space, "More patches", SMALL_SHARE, error));
    back_runner_up(line);
    return going;
}
