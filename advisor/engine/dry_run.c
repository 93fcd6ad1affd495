#include "engine/dry_run.h"

#include "base/words.h"
#include "engine/diagnosis.h"
#include "engine/patch_search.h"
#include "engine/splits.h"

/* Takes `contenders`. */
static void add_stage(OvPlan *plan, const OvContest *contest, const char *title,
                      GPtrArray *contenders)
{
    g_autoptr(OvStage) stage = ov_stage_new();
    stage->title = g_strdup(title);
    for (guint i = 0; i < contenders->len; i++) {
        const OvContender *contender = contenders->pdata[i];
        if (contender != contest->baseline) {
            ov_words_add(&stage->variants, contender->trial->label);
        }
    }
    g_ptr_array_unref(contenders);
    if (stage->variants) {
        g_ptr_array_add(plan->stages, g_steal_pointer(&stage));
    }
}

static GPtrArray *thread_variants(OvContest *contest, const OvSearchSpace *space, OvChoice choice)
{
    GPtrArray *variants = g_ptr_array_new();
    for (guint i = 0; i < space->thread_counts->len; i++) {
        choice.threads = g_array_index(space->thread_counts, long, i);
        if (choice.threads != contest->baseline->choice.threads) {
            g_ptr_array_add(variants, ov_contest_enter(contest, choice));
        }
    }
    return variants;
}

static void add_free_search(OvPlan *plan, OvContest *contest, const OvSearchSpace *space)
{
    const OvContender *baseline = contest->baseline;
    GPtrArray *boldest = ov_boldest_starts(contest, space);
    GPtrArray *openers = ov_fresh_starts(contest, space, "openers", baseline->choice);
    OvChoice leader = ((OvContender *)openers->pdata[0])->choice;
    add_stage(plan, contest, "Boldest builds", boldest);
    add_stage(plan, contest, "Memory settings, if page faults or system time point there",
              ov_additions(contest, "memory", baseline->choice, NULL));
    add_stage(plan, contest, "Patches, if their loops are hot",
              ov_suggested_patches(contest, space, baseline));
    add_stage(plan, contest, "Flags that the findings ask for, if their loops are hot",
              ov_suggested_flags(contest, space, baseline));
    add_stage(plan, contest, "Nearest builds to the leader, for example",
              ov_nearest_builds(contest, space, openers->pdata[0]));
    add_stage(plan, contest, "Compilers and levels", openers);
    if (!contest->bars_relaxed_maths) {
        add_stage(plan, contest, "Milder maths, if fast-math wins or changes the results",
                  ov_additions(contest, "milder", leader, NULL));
    }
    add_stage(plan, contest, "Refinements of the leader, for example",
              ov_additions(contest, "refinements", leader, NULL));
    add_stage(plan, contest, "Threads", thread_variants(contest, space, leader));
    add_stage(plan, contest, "Ranks and threads", ov_splits_of(contest, space, leader));
    add_stage(plan, contest, "Binding and waiting",
              ov_additions(contest, "placement", leader, NULL));
    add_stage(plan, contest, "Profile-guided build",
              ov_additions(contest, "profile", leader, NULL));
}

OvPlan *ov_search_plan(OvWorkspace *workspace, GError **error)
{
    OvContest *contest = workspace->contest;
    const OvSearchSpace *space = &workspace->space;
    if (!ov_read_source(workspace, false, error) ||
        !ov_judge_source(workspace, false, workspace->study->budget, error)) {
        return NULL;
    }
    ov_diagnose(workspace, NULL);
    ov_workspace_announce(workspace, "Probing flags");
    OvPlan *plan = ov_workspace_plan(workspace);
    if (space->flag_sets->len == 0) {
        add_free_search(plan, contest, space);
        return plan;
    }
    add_stage(plan, contest, "Given flag sets", ov_given_sets(contest, space));
    if (space->threads_given) {
        add_stage(plan, contest, "Threads for the fastest, for example",
                  thread_variants(contest, space, contest->baseline->choice));
    }
    add_stage(plan, contest, "Ranks and threads for the fastest, for example",
              ov_splits_of(contest, space, contest->baseline->choice));
    return plan;
}
