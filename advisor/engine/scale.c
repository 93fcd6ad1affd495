#include "engine/scale.h"

#include "engine/lineup.h"
#include "engine/profiling.h"
#include "engine/proof.h"
#include "engine/simplify.h"
#include "measure/amdahl.h"

static const double NO_SLOWER = 0.97;

static const struct {
    const char *name;
    const char *tweak;
} BINDINGS[] = {{"default", "none"}, {"close", "bind-close"}, {"spread", "bind-spread"}};

static OvSession *open_session(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = ov_session_new(host, request, error);
    OvChoice choice;
    if (!session || !ov_session_single_build(session, &choice, error)) {
        return NULL;
    }
    const GArray *counts = session->space.thread_counts;
    session->contest->labels_threads = true;
    for (size_t binding = 0; binding < G_N_ELEMENTS(BINDINGS); binding++) {
        choice.tweaks = ov_catalog_set(session->catalog, BINDINGS[binding].tweak);
        for (guint i = counts->len; i-- > 0;) {
            choice.threads = g_array_index(counts, long, i);
            if (ov_tweaks_worth_trying(session->contest, choice.tweaks, choice, NULL)) {
                ov_contest_enter(session->contest, choice);
            }
        }
    }
    return g_steal_pointer(&session);
}

/* Every curve starts from the baseline if that has one thread, for which bindings are alike. */
static OvScaling *curve_of(const OvSession *session, size_t binding)
{
    const OvContest *contest = session->contest;
    OvTweakSet tweaks = ov_catalog_set(session->catalog, BINDINGS[binding].tweak);
    OvScaling *scaling = ov_scaling_new();
    scaling->binding = g_strdup(BINDINGS[binding].name);
    for (guint i = 0; i < contest->contenders->len; i++) {
        const OvContender *contender = contest->contenders->pdata[i];
        if (contender->trial->speedup && ov_contender_is_sound(contender) &&
            (contender->choice.tweaks == tweaks || contender->choice.threads == 1)) {
            OvScalingPoint *point = ov_scaling_point_new();
            point->trial = contender->trial->id;
            point->threads = contender->choice.threads;
            point->speedup = contender->trial->speedup->median;
            g_ptr_array_add(scaling->points, point);
        }
    }
    ov_scaling_analyse(scaling, session->study->machine->usable_threads);
    return scaling;
}

/* The fewest threads that paired rounds show to be no slower than the most. */
static long enough_threads(const OvContest *contest, const OvScaling *curve,
                           const OvContender *widest)
{
    for (guint i = 0; i < curve->points->len; i++) {
        const OvScalingPoint *point = curve->points->pdata[i];
        g_autoptr(
            OvSpeedup) relative = ov_speedup_since(contest->contenders->pdata[point->trial], widest, 0);
        if (relative && relative->low >= NO_SLOWER) {
            return point->threads;
        }
    }
    return widest->choice.threads;
}

static void conclude(OvSession *session)
{
    OvContest *contest = session->contest;
    for (guint i = 0; i < contest->contenders->len; i++) {
        if (ov_warn_if_threads_ignored(contest, contest->contenders->pdata[i])) {
            return;
        }
    }
    GPtrArray *curves = session->study->scaling;
    for (size_t binding = 0; binding < G_N_ELEMENTS(BINDINGS); binding++) {
        g_autoptr(OvScaling) curve = curve_of(session, binding);
        if (curve->points->len >= 2) {
            g_ptr_array_add(curves, g_steal_pointer(&curve));
        }
    }
    if (curves->len > 0) {
        const OvScaling *first = curves->pdata[0];
        const OvScalingPoint *last = first->points->pdata[first->points->len - 1];
        const OvContender *widest = contest->contenders->pdata[last->trial];
        ov_find_causes(session, widest, enough_threads(contest, first, widest));
    }
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = open_session(host, request, error);
    if (!session || !ov_session_begin(session, error)) {
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    ov_lineup_run(session, &failure);
    conclude(session);
    return ov_session_finish(session, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvSession) session = open_session(host, request, error);
    return session ? ov_lineup_plan(session, "Timed in interleaved rounds, then profiled") : NULL;
}

const OvStudyKind ov_scale_kind = {"scale", make_study, make_plan};
