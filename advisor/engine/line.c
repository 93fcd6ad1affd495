#include "engine/line.h"

#include "base/words.h"
#include "engine/baseline.h"
#include "engine/confirm.h"

enum {
    LEADS_AT_ONCE = 3,
    /* With time for these, a doubtful gain can wait for a second look. */
    LEISURE_RUNS = 40,
    LEISURE_BUILDS = 8,
};

/* A change that a race could not rule out, for lack of time or through noise. */
typedef struct {
    OvCompiler *compiler; /* NULL: the leader's */
    OvTweakSet tweaks;
    double gain;
} Lead;

OvLine *ov_line_new(OvContest *contest)
{
    OvLine *line = g_new0(OvLine, 1);
    line->contest = contest;
    line->leaders = g_ptr_array_new();
    line->leads = g_array_new(FALSE, FALSE, sizeof(Lead));
    g_ptr_array_add(line->leaders, contest->baseline);
    return line;
}

void ov_line_free(OvLine *line)
{
    if (line) {
        g_ptr_array_unref(line->leaders);
        g_array_unref(line->leads);
        g_strfreev(line->skipped);
        g_free(line);
    }
}

OvContender *ov_line_leader(const OvLine *line)
{
    guint latest = line->leaders->len - 1;
    while (latest > 0 && !ov_contender_is_sound(line->leaders->pdata[latest])) {
        latest--;
    }
    return line->leaders->pdata[latest];
}

void ov_line_adopt(OvLine *line, OvContender *leader)
{
    if (leader->twin == line->contest->baseline) {
        leader = leader->twin;
    }
    ov_contender_leave_twin(leader);
    g_ptr_array_add(line->leaders, leader);
    line->contest->leader_s = fmin(line->contest->leader_s, leader->trial->seconds);
}

static double spare_seconds(const OvLine *line)
{
    return ov_contest_time_left_s(line->contest) -
           ov_confirm_reserve_s(line->contest, ov_line_leader(line), line->other_s);
}

static void note_skipped(OvLine *line, const char *title)
{
    if (!ov_words_contain(line->skipped, title)) {
        ov_words_add(&line->skipped, title);
    }
}

bool ov_line_has_time_for(OvLine *line, const char *title)
{
    bool has_time = spare_seconds(line) > ov_line_leader(line)->trial->seconds;
    if (!has_time) {
        note_skipped(line, title);
    }
    return has_time;
}

bool ov_line_race(OvLine *line, OvRace *race, double share, GError **error)
{
    OvContest *contest = line->contest;
    double left_s = ov_contest_time_left_s(contest);
    double spare_s = spare_seconds(line);
    race->leader = race->leader ? race->leader : ov_line_leader(line);
    race->share_s = share * spare_s;
    race->limit_s = fmax(CLAMP(2 * share, 0.5, 1) * spare_s, fmin(line->granted_s, left_s));
    line->granted_s = 0;
    if (!ov_race_run(contest, race, error)) {
        return false;
    }
    if (race->cut_short) {
        note_skipped(line, race->title);
    }
    return ov_baseline_holds(contest, error);
}

static void note_leads(OvLine *line, const OvRace *race)
{
    OvChoice from = race->leader->choice;
    for (guint i = 0; i < race->challengers->len; i++) {
        OvContender *challenger = race->challengers->pdata[i];
        OvStanding standing = ov_race_standing(line->contest, race, challenger);
        bool open = standing.rounds > 0 ? ov_standing_may_hide_gain(standing) : !challenger->twin;
        if (open && challenger != race->winner && ov_contender_is_sound(challenger)) {
            OvChoice choice = challenger->choice;
            Lead lead = {choice.compiler == from.compiler ? NULL : choice.compiler,
                         choice.tweaks & ~from.tweaks, standing.gain};
            g_array_append_val(line->leads, lead);
        }
    }
}

static bool changes_placement(const OvContender *from, const OvContender *to)
{
    for (char **setting = to->trial->variant->env; setting && *setting; setting++) {
        if (g_str_has_prefix(*setting, "OMP_") &&
            !ov_words_contain(from->trial->variant->env, *setting)) {
            return true;
        }
    }
    return false;
}

static bool race_to_lead(OvLine *line, OvRace race, double share, GError **error)
{
    g_autoptr(GPtrArray) owned = race.challengers;
    if (!ov_line_race(line, &race, share, error)) {
        return false;
    }
    note_leads(line, &race);
    /* Under foreign load, sleeping or unbound threads win for reasons that will pass. */
    if (!race.crowded || !changes_placement(race.leader, race.winner)) {
        ov_line_adopt(line, race.winner);
    }
    return true;
}

bool ov_line_challenge(OvLine *line, const char *title, GPtrArray *challengers, double share,
                       GError **error)
{
    return race_to_lead(line, (OvRace){OV_RACE_FOR_SPEED, title, .challengers = challengers}, share,
                        error);
}

bool ov_line_bet(OvLine *line, const char *title, GPtrArray *challengers, double share,
                 double head_start, GError **error)
{
    bool is_last_chance =
        spare_seconds(line) < LEISURE_RUNS * ov_line_leader(line)->trial->seconds +
                                  LEISURE_BUILDS * line->contest->build_s;
    line->has_bet |= is_last_chance;
    OvRace race = {is_last_chance ? OV_RACE_ON_ODDS : OV_RACE_FOR_SPEED, title,
                   .challengers = challengers, .head_start = head_start};
    return race_to_lead(line, race, share, error);
}

static int most_promising_first(const void *left, const void *right)
{
    double a = ((const Lead *)left)->gain;
    double b = ((const Lead *)right)->gain;
    return (a < b) - (a > b);
}

GPtrArray *ov_line_take_leads(OvLine *line)
{
    const OvContender *leader = ov_line_leader(line);
    GPtrArray *challengers = g_ptr_array_new();
    g_array_sort(line->leads, most_promising_first);
    guint taken = 0;
    while (taken < line->leads->len && challengers->len < LEADS_AT_ONCE) {
        const Lead *lead = &g_array_index(line->leads, Lead, taken++);
        OvChoice choice = leader->choice;
        choice.strict |= lead->compiler != NULL;
        choice.compiler = lead->compiler ? lead->compiler : choice.compiler;
        choice.tweaks = ov_catalog_combine(line->contest->catalog, choice.tweaks, lead->tweaks);
        OvContender *challenger = ov_contest_enter(line->contest, choice);
        if (challenger != leader && (leader->relaxed || !challenger->relaxed) &&
            !g_ptr_array_find(challengers, challenger, NULL)) {
            g_ptr_array_add(challengers, challenger);
        }
    }
    g_array_remove_range(line->leads, 0, taken);
    return challengers;
}
