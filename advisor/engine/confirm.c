#include "engine/confirm.h"

#include "engine/proof.h"
#include "engine/simplify.h"
#include "measure/statistics.h"

enum {
    FEWEST_ROUNDS = 12, /* the interval then survives an outlier */
    MOST_ROUNDS = 40,
};

static const double RESERVED_SHARE = 0.2;
static const double RESERVE_MARGIN = 1.1;

/* What is planned for while the baseline still leads. */
static const double HOPED_GAIN = 0.2;

/* Enough that the gain stands well clear of its error, and some more to outvote outliers. */
static double rounds_to_prove(const OvContest *contest, const OvContender *finalist)
{
    double gain = finalist == contest->baseline
                      ? HOPED_GAIN
                      : log(contest->baseline->trial->seconds / finalist->trial->seconds);
    double rounds = 10 + 2 * pow(7 * contest->noise / fmax(gain, 1e-3), 2);
    return CLAMP(rounds, FEWEST_ROUNDS, MOST_ROUNDS);
}

double ov_confirm_reserve_s(const OvContest *contest, const OvContender *leader, double other_s)
{
    double round_s = contest->baseline->trial->seconds + leader->trial->seconds + other_s;
    double affordable = fmax(OV_MIN_ROUNDS, RESERVED_SHARE * contest->study->budget / round_s);
    return RESERVE_MARGIN * fmin(affordable, rounds_to_prove(contest, leader)) * round_s;
}

double ov_least_proof_s(const OvContest *contest, const GPtrArray *finalists)
{
    return RESERVE_MARGIN * (OV_MIN_ROUNDS + 1) *
           (contest->baseline->trial->seconds + ov_round_seconds(finalists));
}

/* Fixed before the first run: stopping when the answer looks good would void the interval. */
static int planned_rounds(const OvContest *contest, const GPtrArray *runners)
{
    double wanted = 0;
    for (guint i = 1; i < runners->len; i++) {
        wanted = fmax(wanted, rounds_to_prove(contest, runners->pdata[i]));
    }
    return (int)fmin(wanted, ov_contest_time_left_s(contest) / ov_round_seconds(runners));
}

static OvContender *if_proved(const OvContest *contest, OvContender *finalist)
{
    return ov_speedup_shows_gain(finalist->trial->speedup, contest->baseline) ? finalist : NULL;
}

static void choose(const OvContest *contest, OvFinalists finalists, long first_round,
                   OvWinners *winners)
{
    winners->recommended = winners->conservative = if_proved(contest, finalists.strict);
    OvContender *bold =
        ov_contender_is_bold(finalists.fastest) ? if_proved(contest, finalists.fastest) : NULL;
    if (bold && winners->conservative) {
        /* It has a price, so it must earn its place against the strict build too. */
        g_autoptr(OvSpeedup)
            lead = ov_speedup_since(bold, winners->conservative, first_round);
        bold = ov_speedup_shows_gain(lead, winners->conservative) ? bold : NULL;
    }
    if (!bold || (bold->relaxed && contest->bars_relaxed_maths)) {
        return;
    }
    if (ov_contest_output(contest, bold) != OV_MATCH_UNCHECKED) {
        winners->recommended = bold;
    } else if (!bold->patches) {
        winners->unverified = bold;
    }
}

/* With no gain there may still be advice: the same speed from fewer threads. */
static bool settle_unchanged(OvContest *contest, long threads, OvWinners *winners, GError **error)
{
    g_autoptr(OvLine) line = ov_line_new(contest);
    line->granted_s = ov_contest_time_left_s(contest);
    bool settled = ov_try_threads(line, threads, error);
    winners->unchanged = ov_line_leader(line);
    return settled;
}

bool ov_confirm(OvContest *contest, OvFinalists finalists, OvWinners *winners, GError **error)
{
    *winners = (OvWinners){.unchanged = contest->baseline, .out_of_time = finalists.tried_nothing};
    g_autoptr(GPtrArray) runners = g_ptr_array_new();
    OvContender *const all[] = {contest->baseline, finalists.fastest, finalists.strict};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (!g_ptr_array_find(runners, all[i], NULL)) {
            g_ptr_array_add(runners, all[i]);
        }
    }
    if (runners->len == 1) {
        return true;
    }
    int rounds = planned_rounds(contest, runners);
    if (rounds < OV_MIN_ROUNDS - 1) {
        winners->out_of_time = true;
        return true;
    }
    /* One round over the budget is better than all the others for nothing. */
    long first_round = contest->rounds;
    bool finished =
        ov_run_fresh_rounds(contest, runners, MAX(rounds, OV_MIN_ROUNDS), "Confirming", error);
    for (guint i = 1; i < runners->len; i++) {
        OvContender *finalist = runners->pdata[i];
        finalist->trial->speedup = ov_speedup_since(finalist, contest->baseline, first_round);
        finalist->trial->confirmed = finalist->trial->speedup != NULL;
        contest->baseline->trial->confirmed |= finalist->trial->confirmed;
    }
    choose(contest, finalists, first_round, winners);
    long threads = finalists.strict->choice.threads;
    bool has_spare_threads = !winners->conservative && threads < contest->baseline->choice.threads;
    return finished && (!has_spare_threads || settle_unchanged(contest, threads, winners, error));
}

void ov_note_search_speedups(OvContest *contest)
{
    for (guint i = 1; i < contest->contenders->len; i++) {
        OvContender *contender = contest->contenders->pdata[i];
        if (!contender->trial->speedup) {
            contender->trial->speedup = ov_speedup_since(contender, contest->baseline, 0);
        }
    }
}
