#include "engine/contender.h"

#include "base/words.h"
#include "measure/statistics.h"

OvContender *ov_contender_new(OvChoice choice, OvVariant *variant, char *label)
{
    OvContender *contender = g_new0(OvContender, 1);
    contender->choice = choice;
    contender->trial = ov_trial_new();
    contender->trial->variant = variant;
    contender->trial->label = label;
    contender->trial->runs = 0;
    contender->timings = g_array_new(FALSE, FALSE, sizeof(OvTiming));
    return contender;
}

void ov_contender_free(OvContender *contender)
{
    if (contender) {
        ov_trial_free(contender->trial);
        ov_run_free(contender->last_run);
        ov_run_free(contender->profiled_run);
        g_array_unref(contender->timings);
        g_strfreev(contender->build_flags);
        g_free(contender->binary);
        g_free(contender->code_hash);
        g_free(contender);
    }
}

GPtrArray *ov_contender_alone(OvContender *contender)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(list, contender);
    return list;
}

OvBuild ov_contender_build_request(const OvContender *contender, const OvWorkload *program)
{
    const OvWorkload *other = contender->overlay ? contender->overlay : contender->choice.version;
    return (OvBuild){other ? other : program, contender->choice.compiler,
                     contender->build_flags ? contender->build_flags
                                            : contender->trial->variant->flags};
}

bool ov_contender_is_bold(const OvContender *contender)
{
    return contender->relaxed || contender->patches;
}

bool ov_contender_same_build(const OvContender *a, const OvContender *b)
{
    return a->choice.compiler == b->choice.compiler && a->choice.version == b->choice.version &&
           a->patches == b->patches &&
           ov_words_equal(a->trial->variant->flags, b->trial->variant->flags);
}

bool ov_contender_same_settings(const OvContender *a, const OvContender *b)
{
    return a->choice.threads == b->choice.threads && a->choice.ranks == b->choice.ranks &&
           ov_words_equal(a->trial->variant->env, b->trial->variant->env);
}

bool ov_contender_same_program(const OvContender *a, const OvContender *b)
{
    return a->code_hash && g_strcmp0(a->code_hash, b->code_hash) == 0 &&
           ov_contender_same_settings(a, b);
}

OvContender *ov_contender_measured(OvContender *contender)
{
    return contender->twin ? contender->twin : contender;
}

void ov_contender_leave_twin(OvContender *contender)
{
    const OvContender *twin = g_steal_pointer(&contender->twin);
    if (twin) {
        contender->trial->status = twin->trial->status;
        contender->trial->output = MAX(contender->trial->output, twin->trial->output);
    }
    /* One that was built again has runs of its own, where its twin may have none. */
    if (twin && !contender->last_run) {
        contender->trial->seconds = twin->trial->seconds;
        contender->last_run = ov_run_copy(twin->last_run);
    }
}

bool ov_contender_is_sound(const OvContender *contender)
{
    const OvTrial *trial = contender->twin ? contender->twin->trial : contender->trial;
    return trial->status == OV_STATUS_OK && trial->output != OV_MATCH_DIFFERENT;
}

static double median_seconds(const OvContender *contender, OvPurpose purpose)
{
    g_autofree double *seconds = g_new(double, contender->timings->len + 1);
    size_t count = 0;
    for (guint i = 0; i < contender->timings->len; i++) {
        const OvTiming *timing = &g_array_index(contender->timings, OvTiming, i);
        if (timing->purpose == purpose) {
            seconds[count++] = timing->seconds;
        }
    }
    return ov_median(seconds, count);
}

void ov_contender_add_run(OvContender *contender, OvRun *run)
{
    OvTrial *trial = contender->trial;
    bool worst_so_far = run->status != OV_STATUS_OK || run->output > trial->output ||
                        run->largest_difference > trial->largest_difference;
    if (worst_so_far) {
        g_free(trial->detail);
        trial->detail = g_strdup(run->detail);
    }
    trial->runs++;
    trial->duplicate_of = OV_UNKNOWN;
    trial->output = MAX(trial->output, run->output);
    trial->largest_difference = fmax(trial->largest_difference, run->largest_difference);
    if (run->status == OV_STATUS_OK) {
        OvTiming timing = {run->round, run->purpose, run->seconds};
        g_array_append_val(contender->timings, timing);
    } else {
        trial->status = run->status;
    }
    ov_run_free(contender->last_run);
    contender->last_run = run;

    static const OvPurpose best_first[] = {OV_PURPOSE_CONFIRM, OV_PURPOSE_SEARCH,
                                           OV_PURPOSE_WARM_UP, OV_PURPOSE_PROFILE};
    trial->seconds = NAN;
    for (size_t i = 0; i < G_N_ELEMENTS(best_first) && isnan(trial->seconds); i++) {
        trial->seconds = median_seconds(contender, best_first[i]);
    }
}

GArray *ov_contender_seconds(const OvContender *contender, long first_round)
{
    GArray *seconds = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < contender->timings->len; i++) {
        const OvTiming *timing = &g_array_index(contender->timings, OvTiming, i);
        if (timing->round >= first_round) {
            g_array_append_val(seconds, timing->seconds);
        }
    }
    return seconds;
}

GArray *ov_contender_gains(const OvContender *contender, const OvContender *reference,
                           long first_round)
{
    GArray *gains = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < contender->timings->len; i++) {
        const OvTiming *own = &g_array_index(contender->timings, OvTiming, i);
        for (guint k = 0; own->round >= first_round && k < reference->timings->len; k++) {
            const OvTiming *other = &g_array_index(reference->timings, OvTiming, k);
            if (other->round == own->round) {
                double gain = log(other->seconds / own->seconds);
                g_array_append_val(gains, gain);
            }
        }
    }
    return gains;
}
