#include "engine/scale.h"

#include "engine/lineup.h"
#include "engine/profiling.h"
#include "engine/proof.h"
#include "engine/simplify.h"
#include "engine/splits.h"
#include "measure/amdahl.h"

static const double NO_SLOWER = 0.97;

static const struct {
    const char *name;
    const char *tweak;
} BINDINGS[] = {{"default", "none"}, {"close", "bind-close"}, {"spread", "bind-spread"}};

/* Each further rank count on the fewest threads, to judge it by, and on all that fit. */
static void enter_splits(OvWorkspace *workspace)
{
    OvContest *contest = workspace->contest;
    const GArray *counts = workspace->space.rank_counts;
    for (guint i = 1; counts && i < counts->len; i++) {
        OvChoice choice = contest->baseline->choice;
        choice.ranks = g_array_index(counts, long, i);
        ov_contest_enter(contest, choice);
        choice.threads = ov_split_threads(contest, &workspace->space, choice.ranks);
        ov_contest_enter(contest, choice);
    }
}

static OvWorkspace *open_workspace(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = ov_workspace_new(host, request, error);
    OvChoice choice;
    if (!workspace || !ov_workspace_single_build(workspace, &choice, error)) {
        return NULL;
    }
    const GArray *counts = workspace->space.thread_counts;
    workspace->contest->labels_threads = true;
    /* OMP_PROC_BIND would put the threads of all unbound ranks on the same cores. */
    bool has_ranks = choice.ranks > 1 || workspace->space.rank_counts;
    for (size_t binding = 0; binding < (has_ranks ? 1 : G_N_ELEMENTS(BINDINGS)); binding++) {
        choice.tweaks = ov_catalog_set(workspace->catalog, BINDINGS[binding].tweak);
        for (guint i = counts->len; i-- > 0;) {
            choice.threads = g_array_index(counts, long, i);
            if (ov_tweaks_worth_trying(workspace->contest, choice.tweaks, choice, NULL)) {
                ov_contest_enter(workspace->contest, choice);
            }
        }
    }
    enter_splits(workspace);
    return g_steal_pointer(&workspace);
}

/* Every curve starts from the baseline if that has one thread, for which bindings are alike. */
static OvScaling *curve_of(const OvWorkspace *workspace, size_t binding, long ranks)
{
    const OvContest *contest = workspace->contest;
    OvTweakSet tweaks = ov_catalog_set(workspace->catalog, BINDINGS[binding].tweak);
    OvScaling *scaling = ov_scaling_new();
    scaling->binding = g_strdup(BINDINGS[binding].name);
    scaling->ranks = ranks > 0 ? ranks : OV_UNKNOWN;
    for (guint i = 0; i < contest->contenders->len; i++) {
        const OvContender *contender = contest->contenders->pdata[i];
        if (contender->trial->speedup && ov_contender_is_sound(contender) &&
            contender->choice.ranks == ranks &&
            (contender->choice.tweaks == tweaks || contender->choice.threads == 1)) {
            OvScalingPoint *point = ov_scaling_point_new();
            point->trial = contender->trial->id;
            point->threads = contender->choice.threads;
            point->speedup = contender->trial->speedup->median;
            g_ptr_array_add(scaling->points, point);
        }
    }
    OvChoice first = contest->baseline->choice;
    long ranks_here = ranks == first.ranks ? MAX(1, workspace->seats.ranks_per_host) : ranks;
    ov_scaling_analyse(scaling, workspace->study->machine->usable_threads / ranks_here);
    for (guint i = 0; ranks != first.ranks && i < scaling->points->len; i++) {
        ((OvScalingPoint *)scaling->points->pdata[i])->efficiency *=
            (double)first.ranks / (double)ranks;
    }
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

/* A rank count that may change the work keeps its times, but has no speedup. */
static void withhold_doubtful_ranks(OvContest *contest)
{
    const OvContender *baseline = contest->baseline;
    bool holds = true;
    for (guint i = 0; i < contest->contenders->len; i++) {
        OvContender *contender = contest->contenders->pdata[i];
        const OvSpeedup *speedup = contender->trial->speedup;
        if (contender->choice.ranks == baseline->choice.ranks) {
            continue;
        }
        if (contender->choice.threads == baseline->choice.threads) {
            holds = contender->trial->runs > 0 && ov_split_is_checked(contest, contender) &&
                    speedup && ov_ranks_share_work(contest, baseline, contender, speedup->median);
        }
        if (!holds) {
            g_clear_pointer(&contender->trial->speedup, ov_speedup_free);
        }
    }
}

static void conclude(OvWorkspace *workspace)
{
    OvContest *contest = workspace->contest;
    withhold_doubtful_ranks(contest);
    for (guint i = 0; i < contest->contenders->len; i++) {
        if (ov_warn_if_threads_ignored(contest, contest->contenders->pdata[i])) {
            return;
        }
    }
    GPtrArray *curves = workspace->study->scaling;
    for (size_t binding = 0; binding < G_N_ELEMENTS(BINDINGS); binding++) {
        g_autoptr(OvScaling) curve = curve_of(workspace, binding, contest->baseline->choice.ranks);
        if (curve->points->len >= 2) {
            g_ptr_array_add(curves, g_steal_pointer(&curve));
        }
    }
    if (curves->len > 0) {
        const OvScaling *first = curves->pdata[0];
        const OvScalingPoint *last = first->points->pdata[first->points->len - 1];
        const OvContender *widest = contest->contenders->pdata[last->trial];
        ov_find_causes(workspace, widest, enough_threads(contest, first, widest));
    }
    const GArray *counts = workspace->space.rank_counts;
    for (guint i = 1; counts && i < counts->len; i++) {
        g_autoptr(OvScaling) curve = curve_of(workspace, 0, g_array_index(counts, long, i));
        if (curve->points->len > 0) {
            const OvScalingPoint *last = curve->points->pdata[curve->points->len - 1];
            ov_find_causes(workspace, contest->contenders->pdata[last->trial], last->threads);
            g_ptr_array_add(curves, g_steal_pointer(&curve));
        }
    }
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = open_workspace(host, request, error);
    if (!workspace || !ov_workspace_begin(workspace, error)) {
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    ov_lineup_run(workspace, &failure);
    conclude(workspace);
    return ov_workspace_finish(workspace, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = open_workspace(host, request, error);
    return workspace ? ov_lineup_plan(workspace, "Timed in interleaved rounds, then profiled")
                     : NULL;
}

const OvStudyKind ov_scale_kind = {"scale", make_study, make_plan};
