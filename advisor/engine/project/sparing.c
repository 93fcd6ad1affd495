#include "engine/project/sparing.h"

#include "base/words.h"
#include "engine/project/project.h"

#include <stdlib.h>

static const double HOT_SHARE = 0.95;         /* of the time in the project's own code */
static const double SLOW_SHARE = 0.02;        /* of the budget, for one build */
static const double MOST_PARTIAL_SHARE = 0.5; /* of a full build */
static const double FINALISTS = 2;
static const double LEAST_PATIENCE_S = 30;

typedef struct {
    char *copy;
    const OvInvocation *call;
    double coverage;
} Source;

static int hottest_first(const void *left, const void *right)
{
    double a = ((const Source *)left)->coverage;
    double b = ((const Source *)right)->coverage;
    return (a < b) - (a > b);
}

static bool is_in_project(const OvProject *project, const OvRow *function)
{
    bool found = function->category == OV_CATEGORY_EXE;
    for (char **library = project->libraries; !found && library && *library; library++) {
        found = function->module && g_str_has_suffix(*library, function->module);
    }
    return found;
}

/* Time in a header's functions belongs to no source, so much of it leaves every source hot. */
static GArray *weigh_sources(const OvProject *project, const OvProfile *profile, double *total)
{
    g_autoptr(GHashTable) by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < profile->functions->len; i++) {
        const OvRow *function = profile->functions->pdata[i];
        g_autofree char *file = function->file ? realpath(function->file, NULL) : NULL;
        *total += is_in_project(project, function) ? function->coverage : 0;
        if (file && !g_hash_table_contains(by_file, file)) {
            g_hash_table_insert(by_file, g_strdup(file), g_new0(double, 1));
        }
        if (file) {
            *(double *)g_hash_table_lookup(by_file, file) += function->coverage;
        }
    }
    GArray *sources = g_array_new(FALSE, FALSE, sizeof(Source));
    GHashTableIter compiled;
    g_hash_table_iter_init(&compiled, project->compiled);
    for (void *copy, *call; g_hash_table_iter_next(&compiled, &copy, &call);) {
        g_autofree char *own = ov_project_own_path(project, ov_invocation_origin(call, copy));
        g_autofree char *file = realpath(own, NULL);
        const double *coverage = file ? g_hash_table_lookup(by_file, file) : NULL;
        Source source = {copy, call, coverage ? *coverage : 0};
        g_array_append_val(sources, source);
    }
    g_array_sort(sources, hottest_first);
    return sources;
}

/* Fills `cold`, and returns what a build that spares those is expected to take. */
static double plan(const OvProject *project, const OvProfile *profile, GHashTable *cold,
                   GStrv *hot_names)
{
    double total = 0;
    g_autoptr(GArray) sources = weigh_sources(project, profile, &total);
    double covered = 0;
    double all_s = 0;
    double spared_s = 0;
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        double share_s = source->call->seconds / (double)ov_words_count(source->call->sources);
        all_s += share_s;
        if (total == 0 || covered < HOT_SHARE * total) {
            covered += source->coverage;
            ov_words_add(hot_names,
                         strrchr(ov_invocation_origin(source->call, source->copy), '/') + 1);
        } else if (!source->call->sources[1]) {
            g_hash_table_add(cold, source->copy);
            spared_s += share_s;
        }
    }
    return project->build_s - spared_s * fmin(1, project->build_s / all_s);
}

static void forget_partial_builds(const OvProject *project, const OvContest *contest)
{
    for (guint i = 0; i < contest->contenders->len; i++) {
        OvContender *contender = contest->contenders->pdata[i];
        if (contender->binary && g_hash_table_contains(project->partial, contender->binary)) {
            ov_contender_leave_twin(contender);
            g_clear_pointer(&contender->binary, g_free);
            g_clear_pointer(&contender->code_hash, g_free);
        } else if (contender->twin && !contender->twin->binary) {
            ov_contender_leave_twin(contender);
        }
    }
}

static bool is_unfinished(const OvContender *finalist)
{
    return !finalist->binary && ov_contender_is_sound(finalist);
}

static OvContender *if_built(OvContender *finalist, OvContender *otherwise)
{
    ov_contender_leave_twin(finalist);
    return finalist->binary && ov_contender_is_sound(finalist) ? finalist : otherwise;
}

static bool build_in_full(OvWorkspace *workspace, OvFinalists *finalists, GError **error)
{
    OvContest *contest = workspace->contest;
    g_autoptr(GPtrArray) both = ov_contender_alone(finalists->fastest);
    g_ptr_array_add(both, finalists->strict);
    forget_partial_builds(workspace->project, contest);
    ov_workspace_announce(workspace, "Building the finalists in full");
    /* Late is better than the whole search for nothing. */
    double limit_s = LEAST_PATIENCE_S + 3 * FINALISTS * workspace->project->build_s;
    bool going = ov_contest_build(contest, both, limit_s, error);
    finalists->is_open |= is_unfinished(finalists->fastest);
    finalists->strict_is_open |= is_unfinished(finalists->strict);
    finalists->strict = if_built(finalists->strict, contest->baseline);
    finalists->fastest = if_built(finalists->fastest, finalists->strict);
    return going;
}

bool ov_search_sparingly(OvWorkspace *workspace, OvFinalists *finalists, GError **error)
{
    OvProject *project = workspace->project;
    OvContest *contest = workspace->contest;
    const OvProfile *profile = contest->baseline->trial->profile;
    g_autoptr(GHashTable) cold = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) hot_names = NULL;
    bool is_slow = project && profile && project->build_s > SLOW_SHARE * workspace->study->budget;
    double partial_s = is_slow ? plan(project, profile, cold, &hot_names) : NAN;
    if (!is_slow || !(partial_s <= MOST_PARTIAL_SHARE * project->build_s)) {
        return ov_search(contest, &workspace->space, finalists, error);
    }
    project->cold = cold;
    contest->build_s = contest->least_build_s = partial_s;
    contest->closing_s += FINALISTS * project->build_s;
    bool going = ov_search(contest, &workspace->space, finalists, error);
    project->cold = NULL;
    contest->build_s = contest->least_build_s = project->build_s;
    contest->closing_s -= FINALISTS * project->build_s;
    if (g_hash_table_size(project->partial) > 0) {
        g_autofree char *list = g_strjoinv(", ", hot_names);
        ov_warn(workspace->study->warnings, "hot_files_only",
                "a build takes %.0f s, so the search rebuilt only %s. Confirmed trials and the "
                "advice were built in full",
                ceil(project->build_s), list);
    }
    return going && build_in_full(workspace, finalists, error);
}
