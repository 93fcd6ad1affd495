#include "engine/building.h"

#include "engine/project/recipe.h"
#include "engine/project/variant_build.h"
#include "source/patch/patch.h"
#include "toolchain/commands.h"

/* A compiler that hangs under some flag must leave time for the other variants. */
static const double PATIENCE_SHARE = 0.25; /* of the budget */
static const double PATIENCE_FACTOR = 20;  /* times a recent build */
static const double LEAST_PATIENCE_S = 15;

static double patience_s(const OvWorkspace *workspace)
{
    const OvContest *contest = workspace->contest;
    return contest->baseline->binary
               ? fmax(LEAST_PATIENCE_S, fmax(PATIENCE_SHARE * workspace->study->budget,
                                             PATIENCE_FACTOR * contest->build_s))
               : 0;
}

static bool build_project(OvWorkspace *workspace, const OvContender *contender, OvBuild *build,
                          double left_s, GError **error)
{
    g_autoptr(GPtrArray) patches = ov_catalog_patches(workspace->catalog, contender->patches);
    double limit_s = patience_s(workspace) > 0 ? fmin(patience_s(workspace), left_s) : left_s;
    bool going = ov_project_build(workspace->project, build, patches, limit_s, error);
    if (going && !build->binary && !build->failure && limit_s < left_s) {
        build->failure = g_strdup_printf("the build was still running after %.0f s", limit_s);
    }
    return going;
}

bool ov_build_all(OvWorkspace *workspace, const OvContender *const *contenders, OvBuild *builds,
                  size_t count, double timeout_s, GError **error)
{
    if (!workspace->project) {
        OvBuilder builder = workspace->builder;
        builder.patience_s = patience_s(workspace);
        for (size_t i = 0; i < count; i++) {
            builds[i].overlay = g_hash_table_lookup(workspace->overlays, &contenders[i]->patches);
        }
        return ov_builder_build(&builder, builds, count, timeout_s, error);
    }
    double deadline_s = ov_workspace_elapsed_s(workspace) + timeout_s;
    bool going = true;
    for (size_t i = 0; going && i < count; i++) {
        double left_s = deadline_s - ov_workspace_elapsed_s(workspace);
        going = left_s <= 0 || build_project(workspace, contenders[i], &builds[i], left_s, error);
    }
    return going;
}

char *ov_offered_build(OvWorkspace *workspace, const OvContender *contender, char *const *flags,
                       GStrv *caveats)
{
    OvChoice choice = contender->choice;
    if (!workspace->project) {
        return ov_build_command(choice.version ? choice.version : workspace->study->program,
                                choice.compiler, flags);
    }
    ov_workspace_announce(workspace, "Finding the project's way to these flags");
    if (caveats && contender->patches) {
        g_autoptr(GPtrArray) patches = ov_catalog_patches(workspace->catalog, contender->patches);
        g_autoptr(GPtrArray) files = ov_patches_files(patches);
        ov_project_name_unbuilt_users(workspace->project, files, caveats);
    }
    return ov_project_recipe(workspace->project, choice.compiler, flags, contender->patches != 0,
                             caveats);
}
