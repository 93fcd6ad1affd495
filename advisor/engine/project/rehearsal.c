#include "engine/project/rehearsal.h"

#include "base/words.h"

#include <math.h>

static const double LEAST_PATIENCE_S = 20;
static const double LEAST_COST_S = 0.1;

/* They change the result even where the link compiles nothing. */
static const char LINKING_FLAGS[] =
    "^-(f(lto|fast-math|unsafe-math|profile|use-ld)|Ofast|ipo|armpl|l)";

GPtrArray *ov_rehearse(OvProject *project, const char *command, bool *succeeded)
{
    OvMirror *mirror = ov_workdir_mirror(project->workdir);
    OvBuildPlan plan = {.shelf = project->shelf, .spared = project->compiled};
    OvExit ending;
    /* Such a command cannot be run twice, so the user will give it on a tree that is not built. */
    bool needs_clean_tree =
        g_regex_match_simple("\\bmkdir\\s+(?!-p)[^;|]*?&&", command, G_REGEX_RAW, 0);
    ov_mirror_cover(mirror, needs_clean_tree ? NULL : project->everything);
    GPtrArray *calls =
        ov_mirror_restore(mirror, NULL)
            ? ov_project_run_build(project, command, &plan, LEAST_PATIENCE_S + project->build_s,
                                   &ending, NULL)
            : NULL;
    if (succeeded) {
        *succeeded = calls && ending.code == 0;
    }
    return calls;
}

static GStrv deciding_flags(const OvInvocation *call, const OvOverride *override)
{
    g_auto(GStrv) essence = ov_invocation_essence(call);
    if (call->sources || ov_invocation_value(call, "-flto")) {
        return g_steal_pointer(&essence);
    }
    GStrv flags = NULL;
    for (char **flag = essence; *flag; flag++) {
        /* Which libraries stand for OpenMP depends on the compiler and on who spells it out. */
        bool is_library = g_str_has_prefix(*flag, "-l");
        if (is_library ? ov_words_contain(override->added, *flag) ||
                             ov_words_contain(override->link_flags, *flag)
                       : g_regex_match_simple(LINKING_FLAGS, *flag, G_REGEX_RAW, 0)) {
            ov_words_add(&flags, *flag);
        }
    }
    return flags;
}

/* The last call counts: with -B, a built-in rule may compile a source a second time. */
static const OvInvocation *last_like(const GPtrArray *calls, const OvInvocation *wanted)
{
    for (guint i = calls->len; i-- > 0;) {
        const OvInvocation *call = calls->pdata[i];
        if (g_strcmp0(call->output, wanted->output) == 0 &&
            ov_words_equal(call->sources, wanted->sources)) {
            return call;
        }
    }
    return NULL;
}

static bool has_like(const GPtrArray *calls, const OvInvocation *wanted, const OvOverride *override)
{
    const OvInvocation *call = last_like(calls, wanted);
    g_auto(GStrv) wanted_flags = deciding_flags(wanted, override);
    g_auto(GStrv) flags = call ? deciding_flags(call, override) : NULL;
    return call && g_str_equal(call->executable, wanted->executable) &&
           ov_words_equal(flags, wanted_flags);
}

bool ov_command_achieves(OvProject *project, const char *command, const OvOverride *override)
{
    bool achieves = false;
    g_autoptr(GPtrArray) calls = ov_rehearse(project, command, &achieves);
    g_auto(
        GStrv) added = ov_relocate_words(ov_workdir_relocation(project->workdir), override->added);
    OvOverride in_copy = *override;
    in_copy.added = added;
    for (guint i = 0; achieves && i < project->invocations->len; i++) {
        const OvInvocation *own = project->invocations->pdata[i];
        g_autoptr(OvInvocation) wanted = ov_override_apply(&in_copy, own);
        achieves = last_like(project->invocations, own) != own || has_like(calls, wanted, override);
    }
    return achieves;
}

double ov_rehearsal_cost_s(const OvProject *project)
{
    double compiling_s = 0;
    for (guint i = 0; i < project->invocations->len; i++) {
        const OvInvocation *call = project->invocations->pdata[i];
        compiling_s += call->sources ? call->seconds : 0;
    }
    /* A parallel build hides how long its other steps take. */
    return LEAST_COST_S + fmax(project->build_s - compiling_s, project->build_s / 10);
}
