#include "engine/confirm.h"

#include "engine/proof.h"
#include "engine/short_proof.h"
#include "engine/simplify.h"
#include "measure/statistics.h"

enum {
    /* With fewer, unpaired runs are the surer proof: one outlier voids six rounds. */
    FEWEST_PAIRED_ROUNDS = OV_MOST_UNPAIRED_BASELINE_RUNS + 1,
    FEWEST_ROUNDS = 12, /* the interval then survives an outlier */
    MOST_ROUNDS = 40,
};

/* Of the budget: for a narrow interval, for paired rounds, and for a gain that is hard to prove. */
static const double PRECISION_SHARE = 0.2;
static const double PAIRING_SHARE = 0.3;
static const double SMALL_GAIN_SHARE = 0.55;

/* What is planned for while the baseline still leads. */
static const double HOPED_GAIN = 0.2;

/* From here on, the slowest run of a finalist is still faster than the fastest of the baseline. */
static const double OBVIOUS_GAIN = 0.35;
static const double OBVIOUS_NOISES = 6;

static double seeming_gain(const OvContest *contest, const OvContender *finalist)
{
    return finalist == contest->baseline
               ? HOPED_GAIN
               : fmax(1e-3, log(contest->baseline->trial->seconds / finalist->trial->seconds));
}

/* Enough that the gain stands well clear of its error, and some more to outvote outliers. */
static double rounds_to_prove(const OvContest *contest, const OvContender *finalist)
{
    double rounds = 10 + 2 * pow(7 * contest->noise / seeming_gain(contest, finalist), 2);
    return CLAMP(rounds, FEWEST_ROUNDS, MOST_ROUNDS);
}

static double round_seconds(const OvContest *contest, const OvContender *leader, double other_s)
{
    return contest->baseline->trial->seconds + leader->trial->seconds + other_s;
}

/* Two finalists need paired rounds. */
static double shortest_proof_s(const OvContest *contest, const OvContender *leader, double other_s)
{
    return other_s > 0
               ? OV_MIN_ROUNDS * round_seconds(contest, leader, other_s)
               : ov_short_proof_s(contest->baseline->trial->seconds, leader->trial->seconds);
}

double ov_least_proof_s(const OvContest *contest, const OvContender *leader, double other_s)
{
    double gain = seeming_gain(contest, leader);
    if (gain >= fmax(OBVIOUS_GAIN, OBVIOUS_NOISES * contest->noise)) {
        /* The search may end late, and one run too few would leave the proof to chance. */
        double sturdy_s = OV_PROOF_MARGIN * ov_sturdy_proof_s(contest->baseline->trial->seconds,
                                                              leader->trial->seconds);
        return OV_PROOF_MARGIN * fmax(sturdy_s, shortest_proof_s(contest, leader, other_s));
    }
    double rounds = fmin(FEWEST_ROUNDS, OV_MIN_ROUNDS + 2 * pow(3 * contest->noise / gain, 2));
    return OV_PROOF_MARGIN * rounds * round_seconds(contest, leader, other_s);
}

double ov_confirm_reserve_s(const OvContest *contest, const OvContender *leader, double other_s)
{
    double budget_s = contest->study->budget;
    double round_s = round_seconds(contest, leader, other_s);
    double precise_s = fmin(rounds_to_prove(contest, leader) * round_s, PRECISION_SHARE * budget_s);
    double paired_s = fmin(OV_MIN_ROUNDS * round_s, PAIRING_SHARE * budget_s);
    double likely_s = fmin(ov_least_proof_s(contest, leader, other_s) / OV_PROOF_MARGIN,
                           SMALL_GAIN_SHARE * budget_s);
    return OV_PROOF_MARGIN * fmax(fmax(precise_s, paired_s),
                                  fmax(likely_s, shortest_proof_s(contest, leader, other_s)));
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

/* The baseline and each finalist, once. */
static GPtrArray *runners_for(const OvContest *contest, OvFinalists finalists)
{
    GPtrArray *runners = g_ptr_array_new();
    OvContender *const all[] = {contest->baseline, finalists.fastest, finalists.strict};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (!g_ptr_array_find(runners, all[i], NULL)) {
            g_ptr_array_add(runners, all[i]);
        }
    }
    return runners;
}

/* Where there is time to prove only one of two, the bold one must have looked clearly faster. */
static OvFinalists affordable(const OvContest *contest, OvFinalists finalists)
{
    g_autoptr(GPtrArray) runners = runners_for(contest, finalists);
    if (runners->len < 3 || planned_rounds(contest, runners) >= OV_MIN_ROUNDS - 1) {
        return finalists;
    }
    double strict_s = finalists.strict->trial->seconds;
    return log(strict_s / finalists.fastest->trial->seconds) >
                   ov_least_gain(strict_s) + contest->noise
               ? (OvFinalists){finalists.fastest, contest->baseline, .strict_is_open = true}
               : (OvFinalists){finalists.strict, finalists.strict,
                               .strict_is_open = finalists.strict_is_open};
}

static bool prove_in_rounds(OvContest *contest, GPtrArray *runners, int rounds, GError **error)
{
    long first_round = contest->rounds;
    bool finished = ov_run_fresh_rounds(contest, runners, rounds, "Confirming", error);
    for (guint i = 1; i < runners->len; i++) {
        OvContender *finalist = runners->pdata[i];
        finalist->trial->speedup = ov_speedup_since(finalist, contest->baseline, first_round);
    }
    return finished;
}

/* One round over the budget is better than all the other runs for nothing. */
static bool has_time_to_prove(const OvContest *contest, const OvContender *finalist)
{
    double baseline_s = contest->baseline->trial->seconds;
    return ov_short_proof_s(baseline_s, finalist->trial->seconds) <=
           ov_contest_time_left_s(contest) + baseline_s + finalist->trial->seconds;
}

/* Whether so few rounds have neither shown a gain nor ruled out a large one. */
static bool is_left_open(const OvContender *finalist, long rounds)
{
    const OvSpeedup *speedup = finalist->trial->speedup;
    return rounds < FEWEST_ROUNDS && ov_contender_is_sound(finalist) &&
           (!speedup || (!ov_speedup_is_clear(speedup) && speedup->high >= OV_LARGE_SPEEDUP));
}

bool ov_confirm(OvContest *contest, OvFinalists finalists, OvWinners *winners, GError **error)
{
    finalists = affordable(contest, finalists);
    *winners = (OvWinners){.unchanged = contest->baseline,
                           .out_of_time = finalists.is_open,
                           .strict_is_open = finalists.strict_is_open};
    g_autoptr(GPtrArray) runners = runners_for(contest, finalists);
    if (runners->len == 1) {
        return true;
    }
    int rounds = planned_rounds(contest, runners);
    bool is_paired = rounds >= FEWEST_PAIRED_ROUNDS || runners->len > 2;
    if (!is_paired && !has_time_to_prove(contest, runners->pdata[1])) {
        winners->out_of_time = true;
        return true;
    }
    long first_round = contest->rounds;
    bool finished = is_paired ? prove_in_rounds(contest, runners, MAX(rounds, OV_MIN_ROUNDS), error)
                              : ov_prove_shortly(contest, runners->pdata[1], error);
    for (guint i = 1; i < runners->len; i++) {
        OvContender *finalist = runners->pdata[i];
        bool is_open = is_left_open(finalist, MIN(rounds, contest->rounds - first_round));
        finalist->trial->confirmed = finalist->trial->speedup != NULL;
        contest->baseline->trial->confirmed |= finalist->trial->confirmed;
        winners->out_of_time |= is_open;
        winners->strict_is_open |= is_open && finalist == finalists.strict;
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
