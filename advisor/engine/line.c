#include "engine/line.h"

#include "base/words.h"
#include "engine/baseline.h"
#include "engine/confirm.h"

OvLine *ov_line_new(OvContest *contest)
{
    OvLine *line = g_new0(OvLine, 1);
    line->contest = contest;
    line->leaders = g_ptr_array_new();
    g_ptr_array_add(line->leaders, contest->baseline);
    return line;
}

void ov_line_free(OvLine *line)
{
    if (line) {
        g_ptr_array_unref(line->leaders);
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
}

bool ov_line_race(OvLine *line, OvRace *race, double share, GError **error)
{
    OvContest *contest = line->contest;
    double round_s =
        contest->baseline->trial->seconds + ov_line_leader(line)->trial->seconds + line->other_s;
    double left_s = ov_contest_time_left_s(contest);
    double spare_s = left_s - ov_confirm_reserve_s(round_s, contest->study->budget);
    race->leader = race->leader ? race->leader : ov_line_leader(line);
    race->share_s = share * spare_s;
    race->limit_s = fmax(fmin(1, 2 * share) * spare_s, fmin(line->granted_s, left_s));
    line->granted_s = 0;
    if (!ov_race_run(contest, race, error)) {
        return false;
    }
    if (race->cut_short && !ov_words_contain(line->skipped, race->title)) {
        ov_words_add(&line->skipped, race->title);
    }
    return ov_baseline_holds(contest, error);
}

bool ov_line_challenge(OvLine *line, const char *title, GPtrArray *challengers, double share,
                       GError **error)
{
    g_autoptr(GPtrArray) owned = challengers;
    OvRace race = {.goal = OV_RACE_FOR_SPEED, .title = title, .challengers = owned};
    if (!ov_line_race(line, &race, share, error)) {
        return false;
    }
    ov_line_adopt(line, race.winner);
    return true;
}
