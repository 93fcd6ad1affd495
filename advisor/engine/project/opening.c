#include "engine/project/opening.h"

#include "engine/project/executable.h"
#include "engine/project/recipe.h"
#include "engine/project/trespass.h"
#include "model/places.h"

static const double LEAST_BUILD_LIMIT_S = 300;

bool ov_open_project(OvWorkspace *workspace, GError **error)
{
    OvStudy *study = workspace->study;
    ov_workspace_announce(workspace, "Copying the project");
    if (!(workspace->project = ov_project_new(workspace->host, study->program, error)) ||
        !(workspace->runner = ov_runner_with_trees(workspace->host, &workspace->project->trees,
                                                   study->program, study->warnings, error))) {
        return false;
    }
    ov_workspace_announce(workspace, "Building the project with its own flags");
    return ov_project_open(workspace->project, workspace->runner, workspace->catalog,
                           fmax(study->budget, LEAST_BUILD_LIMIT_S), study->warnings, error) &&
           ov_project_guess_executable(workspace->project, error);
}

void ov_enter_project(OvWorkspace *workspace)
{
    OvProject *project = workspace->project;
    OvContest *contest = workspace->contest;
    project->compiler = workspace->toolchain->baseline;
    contest->lacks_openmp = !project->has_openmp_flag;
    contest->build_s = contest->least_build_s = project->build_s;
    contest->closing_s =
        g_str_equal(workspace->study->command, "advise") ? ov_recipes_cost_s(project) : 0;
}

static void leave_copy(char **file, long *line G_GNUC_UNUSED, const void *project)
{
    g_autofree char *copy = *file;
    *file = ov_project_own_path(project, copy);
}

void ov_profile_leave_project(const OvProject *project, OvProfile *profile)
{
    ov_places_move(&ov_profile_type, project ? profile : NULL, leave_copy, project);
}

void ov_leave_project(OvWorkspace *workspace)
{
    ov_warn_of_changes(workspace->project, workspace->request->database,
                       workspace->study->warnings);
    const char *layer = ov_layer_root(workspace->project->everything);
    const GPtrArray *contenders = workspace->contest->contenders;
    for (guint i = 0; i < contenders->len; i++) {
        ov_places_move(&ov_trial_type, ((OvContender *)contenders->pdata[i])->trial,
                       ov_place_drop_root, layer);
    }
    ov_places_move(&ov_study_type, workspace->study, ov_place_drop_root, layer);
}
