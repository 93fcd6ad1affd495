#include "engine/contest.h"

#include "engine/choice.h"
#include "machine/inherited.h"
#include "measure/statistics.h"

/* Two builds of the same code can differ by a few percent through their layout in memory, and by
 * milliseconds in how they start. Neither is advice. */
static const double LEAST_RELATIVE_GAIN = 0.03;
static const double LEAST_SAVED_S = 0.005;

/* A candidate is given up when it takes this much longer than the baseline. */
static const double PATIENCE_FACTOR = 6;
static const double PATIENCE_S = 3;
static const double LEAST_FIRST_RUN_S = 10;

/* The recommendation matters more than its explanation. A remedy takes a first look and six rounds,
 * and more if its gain is small. */
static const double MOST_REMEDIES_SHARE = 0.15;
static const double MOST_SHARE_WITH_TREATMENTS = 0.25;
static const double REMEDY_ROUNDS = 8;

static const double MODEST_BUILDS = 12;
static const double MODEST_BASELINE_RUNS = 10;
static const double MODEST_OTHER_RUNS = 40;

static const double CROWDING_CPUS = 0.25;
static const double LEAST_LOAD_WINDOW_S = 0.3; /* the kernel counts busy time in 10 ms ticks */

OvContest *ov_contest_new(OvLab *lab, OvStudy *study, const OvCatalog *catalog,
                          double run_timeout_s)
{
    OvContest *contest = g_new0(OvContest, 1);
    contest->lab = lab;
    contest->study = study;
    contest->catalog = catalog;
    contest->run_timeout_s = run_timeout_s;
    contest->leader_s = NAN;
    contest->builds_at_once = 1;
    contest->noise = ov_noise_estimate(NULL, 0);
    contest->contenders = g_ptr_array_new_with_free_func((GDestroyNotify)ov_contender_free);
    contest->random = g_rand_new_with_seed((guint32)study->seed);
    return contest;
}

void ov_contest_free(OvContest *contest)
{
    if (contest) {
        g_ptr_array_unref(contest->contenders);
        g_rand_free(contest->random);
        g_free(contest);
    }
}

OvContender *ov_contest_enter_anew(OvContest *contest, OvChoice choice)
{
    OvContender *entered = ov_choice_realize(contest, choice);
    entered->trial->id = contest->contenders->len;
    g_ptr_array_add(contest->contenders, entered);
    contest->baseline = contest->contenders->pdata[0];
    return entered;
}

OvContender *ov_contest_enter(OvContest *contest, OvChoice choice)
{
    OvContender *entered = ov_contest_enter_anew(contest, choice);
    for (guint i = 0; i + 1 < contest->contenders->len; i++) {
        OvContender *known = contest->contenders->pdata[i];
        if (ov_contender_same_build(known, entered) && ov_contender_same_settings(known, entered)) {
            g_ptr_array_remove(contest->contenders, entered);
            return known;
        }
    }
    return entered;
}

static bool has_build_outcome(const OvContender *contender)
{
    return contender->binary || contender->trial->status == OV_STATUS_BUILD_FAILED;
}

static OvContender *find_same_build(const GPtrArray *contenders, const OvContender *wanted,
                                    bool with_outcome)
{
    for (guint i = 0; i < contenders->len; i++) {
        OvContender *known = contenders->pdata[i];
        if ((!with_outcome || has_build_outcome(known)) && ov_contender_same_build(known, wanted)) {
            return known;
        }
    }
    return NULL;
}

void ov_contest_challenge(OvContest *contest, GPtrArray *challengers, OvChoice choice,
                          const OvContender *leader)
{
    OvContender *challenger = ov_contest_enter(contest, choice);
    if (challenger != leader && !g_ptr_array_find(challengers, challenger, NULL)) {
        g_ptr_array_add(challengers, challenger);
    }
}

bool ov_contest_needs_build(const OvContest *contest, const OvContender *contender)
{
    return !find_same_build(contest->contenders, contender, true);
}

double ov_contest_build_cost_s(const OvContest *contest, const OvContender *contender, double run_s)
{
    double training_s =
        2 * run_s * (double)contender->choice.threads; /* instrumented, on one thread */
    return contender->pgo ? 2 * contest->build_s + training_s : contest->build_s;
}

static void share_build(const OvContest *contest, OvContender *contender)
{
    const OvContender *built = find_same_build(contest->contenders, contender, true);
    if (built && !has_build_outcome(contender)) {
        contender->binary = g_strdup(built->binary);
        contender->code_hash = g_strdup(built->code_hash);
        if (!built->binary) {
            contender->trial->status = OV_STATUS_BUILD_FAILED;
            contender->trial->detail = g_strdup(built->trial->detail);
        }
    }
}

/* The order of building counts, not that of entering: what was built before may have run. */
static void mark_if_duplicate(const OvContest *contest, OvContender *contender, GPtrArray *unmarked)
{
    for (guint id = 0; id < contest->contenders->len; id++) {
        OvContender *earlier = contest->contenders->pdata[id];
        if (!earlier->twin && ov_contender_same_program(earlier, contender) &&
            !g_ptr_array_find(unmarked, earlier, NULL)) {
            contender->twin = earlier;
            contender->trial->status = OV_STATUS_DUPLICATE;
            contender->trial->duplicate_of = id;
            return;
        }
    }
}

bool ov_contest_build(OvContest *contest, GPtrArray *contenders, double timeout_s, GError **error)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (guint i = 0; i < contenders->len; i++) {
        OvContender *contender = contenders->pdata[i];
        if (!has_build_outcome(contender) && !g_ptr_array_find(fresh, contender, NULL)) {
            g_ptr_array_add(fresh, contender);
        }
        if (ov_contest_needs_build(contest, contender) &&
            !find_same_build(distinct, contender, false)) {
            g_ptr_array_add(distinct, contender);
        }
    }
    if (distinct->len > 0) {
        double start_s = contest->lab->elapsed_s(contest->lab);
        if (!contest->lab->build(contest->lab, distinct, timeout_s, error)) {
            return false;
        }
        /* The latest batch counts most, but one served by the cache says little of the next. */
        double each_s = (contest->lab->elapsed_s(contest->lab) - start_s) /
                        ceil((double)distinct->len / (double)contest->builds_at_once);
        contest->build_s = fmax(fmax(each_s, contest->build_s / 2), contest->least_build_s);
    }
    for (; fresh->len > 0; g_ptr_array_remove_index(fresh, 0)) {
        share_build(contest, fresh->pdata[0]);
        mark_if_duplicate(contest, fresh->pdata[0], fresh);
    }
    return true;
}

GPtrArray *ov_contest_runners(const OvContest *contest)
{
    GPtrArray *runners = g_ptr_array_new();
    for (guint i = 0; i < contest->contenders->len; i++) {
        OvContender *contender = contest->contenders->pdata[i];
        if (contender->binary && contender->trial->status == OV_STATUS_OK) {
            g_ptr_array_add(runners, contender);
        }
    }
    return runners;
}

static double timeout_for(const OvContest *contest, const OvContender *contender)
{
    const OvContender *baseline = contest->baseline;
    if (baseline->timings->len == 0 || contest->is_lineup) {
        return contest->run_timeout_s > 0 ? contest->run_timeout_s
                                          : fmax(contest->study->budget, LEAST_FIRST_RUN_S);
    }
    double affordable_s =
        fmax(ov_contest_time_left_s(contest), 2 * baseline->trial->seconds + PATIENCE_S);
    if (contest->run_timeout_s > 0) {
        return contender->timings->len > 0 ? contest->run_timeout_s
                                           : fmin(contest->run_timeout_s, affordable_s);
    }
    double fewer_threads =
        fmax(1, (double)ov_choice_cpus(baseline->choice) / ov_choice_cpus(contender->choice));
    double patience_s = PATIENCE_FACTOR * baseline->trial->seconds * fewer_threads + PATIENCE_S;
    if (contender->timings->len > 0) {
        /* It has finished before, so a stall is more likely the machine's fault. */
        return 4 * patience_s;
    }
    return fmin(patience_s, affordable_s);
}

static double noise_so_far(const OvContest *contest)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < contest->contenders->len; i++) {
        const GArray *timings = ((OvContender *)contest->contenders->pdata[i])->timings;
        for (guint k = 1; k < timings->len; k++) {
            const OvTiming *timing = &g_array_index(timings, OvTiming, k);
            if (timing[-1].round + 1 == timing->round && timing[-1].purpose != OV_PURPOSE_WARM_UP &&
                timing[-1].purpose != OV_PURPOSE_PROFILE) {
                double step = log(timing->seconds / timing[-1].seconds);
                g_array_append_val(steps, step);
            }
        }
    }
    return ov_noise_estimate((double *)steps->data, steps->len);
}

OvRun *ov_contest_try(OvContest *contest, const OvContender *contender, OvPurpose purpose,
                      GError **error)
{
    return contest->lab->run(contest->lab, contender, purpose, contest->rounds++,
                             timeout_for(contest, contender), error);
}

void ov_contest_add_run(OvContest *contest, OvContender *contender, OvRun *run)
{
    if (!isnan(run->foreign_seconds)) {
        contest->foreign_s += run->foreign_seconds;
        contest->timed_s += run->seconds;
    }
    ov_contender_add_run(contender, run);
}

static bool compares_less(const OvResultCheck *now, const OvResultCheck *before)
{
    return now->compared_numbers < before->compared_numbers ||
           now->set_aside->len > before->set_aside->len ||
           (now->unchecked_reason && !before->unchecked_reason);
}

/* One run of the baseline does not show what varies by itself. So the first difference from it
 * calls for a second, and does not count if some values then turn out to vary. */
static OvRun *run_fairly(OvContest *contest, const OvContender *contender, OvPurpose purpose,
                         long round, GError **error)
{
    OvLab *lab = contest->lab;
    OvContender *baseline = contest->baseline;
    double timeout_s = timeout_for(contest, contender);
    g_autoptr(OvRun) run = lab->run(lab, contender, purpose, round, timeout_s, error);
    if (!run || run->status != OV_STATUS_OK || run->output != OV_MATCH_DIFFERENT ||
        baseline->trial->runs != 1 || !contest->study->result_check ||
        baseline->trial->seconds > ov_contest_time_left_s(contest)) {
        return g_steal_pointer(&run);
    }
    g_autoptr(OvResultCheck) before = ov_result_check_copy(contest->study->result_check);
    OvRun *second = ov_contest_try(contest, baseline, OV_PURPOSE_WARM_UP, error);
    if (!second) {
        return NULL;
    }
    ov_contest_add_run(contest, baseline, second);
    return compares_less(contest->study->result_check, before)
               ? lab->run(lab, contender, purpose, round, timeout_s, error)
               : g_steal_pointer(&run);
}

bool ov_contest_run_round(OvContest *contest, GPtrArray *contenders, OvPurpose purpose,
                          GError **error)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_extend(waiting, contenders, NULL, NULL);
    long round = contest->rounds++;
    while (waiting->len > 0) {
        guint drawn = g_rand_int_range(contest->random, 0, (gint32)waiting->len);
        OvContender *contender = g_ptr_array_steal_index_fast(waiting, drawn);
        if (contest->is_lineup ? contender->trial->status != OV_STATUS_OK
                               : !ov_contender_is_sound(contender)) {
            continue;
        }
        OvRun *run = run_fairly(contest, contender, purpose, round, error);
        if (!run) {
            return false;
        }
        ov_contest_add_run(contest, contender, run);
    }
    contest->noise = noise_so_far(contest);
    return true;
}

double ov_contest_slack_s(const OvContest *contest)
{
    double baseline_s = contest->baseline->trial->seconds;
    double modest_s = MODEST_BUILDS * contest->build_s / (double)contest->builds_at_once +
                      MODEST_BASELINE_RUNS * baseline_s +
                      MODEST_OTHER_RUNS * fmin(contest->leader_s, baseline_s);
    return fmax(0, contest->study->budget - modest_s) / 2;
}

/* A treatment is timed on the winner, so its cost falls as the search goes on. What cannot be timed
 * within the share gets nothing. */
static double remedies_reserve_s(const OvContest *contest)
{
    if (contest->plain_remedies + contest->treated_remedies == 0) {
        return 0;
    }
    double baseline_s = contest->baseline->trial->seconds;
    double leader_s = fmin(contest->leader_s, baseline_s);
    double most_s =
        fmin((contest->treated_remedies > 0 ? MOST_SHARE_WITH_TREATMENTS : MOST_REMEDIES_SHARE) *
                 contest->study->budget,
             ov_contest_slack_s(contest));
    double plain_s = REMEDY_ROUNDS * (baseline_s + leader_s);
    /* Without a lone cure the winner is about as slow as the baseline. */
    double without_s = fmax(fmin(baseline_s, 3 * leader_s),
                            baseline_s / fmax(1, (double)contest->treated_remedies));
    double treated_s = contest->build_s + REMEDY_ROUNDS * (leader_s + without_s);
    double reserve_s = treated_s <= most_s ? treated_s * (double)contest->treated_remedies : 0;
    return fmin(most_s,
                reserve_s + (plain_s <= most_s ? plain_s * (double)contest->plain_remedies : 0));
}

double ov_contest_time_left_s(const OvContest *contest)
{
    return contest->study->budget - contest->reserved_s - contest->withheld_s - contest->closing_s -
           remedies_reserve_s(contest) - contest->lab->elapsed_s(contest->lab);
}

double ov_least_gain(double seconds)
{
    return fmax(LEAST_RELATIVE_GAIN, -log(fmax(0.01, 1 - LEAST_SAVED_S / seconds)));
}

double ov_least_loss(double seconds)
{
    return fmax(LEAST_RELATIVE_GAIN, log1p(LEAST_SAVED_S / seconds));
}

bool ov_contest_was_crowded(OvContest *contest)
{
    if (contest->timed_s < LEAST_LOAD_WINDOW_S) {
        return false;
    }
    double foreign_cpus = contest->foreign_s / contest->timed_s;
    long spare_cpus =
        contest->study->machine->hardware_threads - ov_choice_cpus(contest->baseline->choice);
    spare_cpus = ov_inherited_binding(contest->study->machine) ? 0 : spare_cpus;
    contest->foreign_s = contest->timed_s = 0;
    bool crowded = foreign_cpus - (double)MAX(0, spare_cpus) > CROWDING_CPUS;
    if (crowded && !ov_warned(contest->study->warnings, "foreign_load")) {
        ov_warn(contest->study->warnings, "foreign_load",
                "other processes kept %.1f of these CPUs busy during timed runs. Timings are "
                "disturbed, and thread advice is withheld while that lasts; repeat on a quiet "
                "machine",
                foreign_cpus);
    }
    return crowded;
}

OvMatch ov_contest_output(const OvContest *contest, OvContender *contender)
{
    const OvResultCheck *check = contest->study->result_check;
    OvMatch output = ov_contender_measured(contender)->trial->output;
    return check && check->unchecked_reason && output != OV_MATCH_DIFFERENT ? OV_MATCH_UNCHECKED
                                                                            : output;
}

void ov_contest_publish(const OvContest *contest)
{
    OvStudy *study = contest->study;
    g_clear_pointer(&study->baseline, ov_trial_free);
    g_ptr_array_set_size(study->trials, 0);
    for (guint i = 0; i < contest->contenders->len; i++) {
        OvContender *contender = contest->contenders->pdata[i];
        g_autoptr(OvTrial) trial = ov_trial_copy(contender->trial);
        trial->output = ov_contest_output(contest, contender);
        if (trial->duplicate_of != OV_UNKNOWN) {
            /* It may have led for a while on its twin's timings, but has none of its own. */
            trial->status = OV_STATUS_DUPLICATE;
            trial->seconds = NAN;
        }
        bool has_outcome = trial->runs > 0 || trial->status != OV_STATUS_OK;
        if (contender == contest->baseline && (has_outcome || study->mode != OV_MODE_STATIC)) {
            study->baseline = ov_trial_copy(trial);
        }
        if (contest->is_lineup || (has_outcome && contender != contest->baseline)) {
            g_ptr_array_add(study->trials, g_steal_pointer(&trial));
        }
    }
}
