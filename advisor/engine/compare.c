#include "engine/compare.h"

#include "base/words.h"
#include "engine/counting.h"
#include "engine/lineup.h"

/* With several versions, only the compilers that the user names multiply them. */
static GPtrArray *compilers_of(const OvWorkspace *workspace)
{
    if (workspace->versions->len == 1 || workspace->request->compilers) {
        return g_ptr_array_ref(workspace->space.compilers);
    }
    GPtrArray *usual = g_ptr_array_new();
    g_ptr_array_add(usual, workspace->toolchain->baseline);
    return usual;
}

static void split_into_versions(OvWorkspace *workspace)
{
    const OvWorkload *program = workspace->study->program;
    if (program->build) {
        g_ptr_array_add(workspace->versions, ov_workload_copy(program));
        return;
    }
    for (char **source = program->sources; *source; source++) {
        OvWorkload *version = ov_workload_copy(program);
        g_clear_pointer(&version->sources, g_strfreev);
        ov_words_add(&version->sources, *source);
        g_ptr_array_add(workspace->versions, version);
    }
}

/* OvChoice items, from the baseline. */
static GArray *list_choices(OvWorkspace *workspace)
{
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(OvChoice));
    const GPtrArray *sets = workspace->request->flag_sets;
    g_autoptr(GPtrArray) compilers = compilers_of(workspace);
    OvChoice choice = ov_workspace_baseline(workspace);
    choice.debug = true;
    for (guint v = 0; v < workspace->versions->len; v++) {
        choice.version = workspace->versions->len > 1 ? workspace->versions->pdata[v] : NULL;
        for (guint c = 0; c < compilers->len; c++) {
            choice.compiler = compilers->pdata[c];
            choice.base_flags = workspace->baseline_flags;
            if (sets->len == 0 || workspace->request->baseline_flags) {
                g_array_append_val(choices, choice);
            }
            for (guint s = 0; s < sets->len; s++) {
                choice.base_flags = sets->pdata[s];
                g_array_append_val(choices, choice);
            }
        }
    }
    return choices;
}

static OvWorkspace *open_workspace(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = ov_workspace_new(host, request, error);
    if (!workspace) {
        return NULL;
    }
    split_into_versions(workspace);
    g_autoptr(GArray) choices = list_choices(workspace);
    for (guint i = 0; i < choices->len; i++) {
        /* Each job times the baseline itself. */
        if (i == 0 || ov_share_has(request->share, i - 1, choices->len - 1)) {
            ov_contest_enter_anew(workspace->contest, g_array_index(choices, OvChoice, i));
        }
    }
    if (request->threads->len > 1) {
        ov_fail(error, OV_ERROR_USAGE,
                "compare takes one thread count; `ovadvise scale` takes several");
        return NULL;
    }
    if (choices->len < 2) {
        ov_fail(error, OV_ERROR_USAGE,
                "there is nothing to compare: name a second version of the source, another "
                "--compiler or two --flag-set");
        return NULL;
    }
    return g_steal_pointer(&workspace);
}

static OvStudy *make_study(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = open_workspace(host, request, error);
    if (!workspace || !ov_workspace_begin(workspace, error)) {
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    const GPtrArray *contenders = workspace->contest->contenders;
    bool going = ov_lineup_run(workspace, &failure);
    for (guint i = 0; going && i < contenders->len; i++) {
        going = ov_count_operations(workspace, contenders->pdata[i], &failure);
    }
    return ov_workspace_finish(workspace, failure);
}

static OvPlan *make_plan(OvHost *host, const OvRequest *request, GError **error)
{
    g_autoptr(OvWorkspace) workspace = open_workspace(host, request, error);
    return workspace ? ov_lineup_plan(workspace, "Timed in interleaved rounds, then profiled")
                     : NULL;
}

const OvStudyKind ov_compare_kind = {"compare", make_study, make_plan};
