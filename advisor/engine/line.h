/* A line of leaders, each of which replaced the one before, and the time that it may spend. */
#pragma once

#include "engine/race.h"

typedef struct {
    OvContest *contest;
    GPtrArray *leaders; /* OvContender, from the baseline on */
    double other_s;     /* a run of another finalist, which must be confirmed too */
    double granted_s;   /* the next race may take this long even if no time is left to confirm */
    GArray *leads;      /* changes that its races left open */
    GStrv skipped;      /* the titles of races that lack of time cut short */
    bool has_bet;       /* some race was on odds */
} OvLine;

OvLine *ov_line_new(OvContest *contest);
void ov_line_free(OvLine *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvLine, ov_line_free)

/* The latest leader that has not crashed or gone wrong since. */
OvContender *ov_line_leader(const OvLine *line);
void ov_line_adopt(OvLine *line, OvContender *leader);

/* False, with the stage noted as skipped, if not even one run is spare. Naming a stage's
 * challengers may itself take probes of their flags. */
bool ov_line_has_time_for(OvLine *line, const char *title);

/* Runs a race with its goal, title and challengers set; the leader defaults to the line's. It
 * should take `share` of the time that confirming does not need, and may take half of it. */
bool ov_line_race(OvLine *line, OvRace *race, double share, GError **error);

/* A race for speed, whose winner leads from then on. Takes `challengers`. */
bool ov_line_challenge(OvLine *line, const char *title, GPtrArray *challengers, double share,
                       GError **error);

/* The same for challengers that are likely to gain. If there will be no time for a second look, the
 * race is on odds, with this head start. */
bool ov_line_bet(OvLine *line, const char *title, GPtrArray *challengers, double share,
                 double head_start, GError **error);

/* The leader with each of the most promising changes that earlier challenges left open. Those that
 * helped, but less than the winner, are among them. */
GPtrArray *ov_line_take_leads(OvLine *line);
