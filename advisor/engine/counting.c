#include "engine/counting.h"

#include "base/words.h"
#include "engine/building.h"
#include "profile/flops/flops.h"

/* The build assembles twice, and the counters slow the run by up to this factor. */
static const double COUNTING_COST = 2;

static void give_up(OvProfile *profile, const char *what, const char *detail)
{
    g_free(profile->flops_unavailable);
    profile->flops_unavailable = g_strdup_printf("there are no hardware counters, and %s%.*s", what,
                                                 (int)strcspn(detail, "\n"), detail);
}

static bool run_and_fill(OvWorkspace *workspace, const OvContender *contender,
                         const char *counting_binary, GError **error)
{
    OvProfile *profile = contender->trial->profile;
    g_autofree char *counts = ov_host_make_directory(workspace->host, "counts", error);
    if (!counts) {
        return false;
    }
    g_autofree char *setting = ov_flops_environment(counts);
    g_autoptr(OvVariant) variant = ov_variant_copy(contender->trial->variant);
    ov_words_add(&variant->env, setting);
    OvRunRequest request = {counting_binary, variant,
                            fmax(1, ov_contest_time_left_s(workspace->contest)), OV_RESULTS_SKIP};
    g_autoptr(OvRun) run = ov_runner_run(workspace->runner, &request, error);
    g_autoptr(GError) unfilled = NULL;
    if (run && run->status != OV_STATUS_OK) {
        give_up(profile, "the counting run ", run->detail);
    } else if (run && !ov_flops_fill(profile, contender->binary, counts, &unfilled)) {
        give_up(profile, "", unfilled->message);
    }
    return run != NULL;
}

bool ov_count_operations(OvWorkspace *workspace, const OvContender *contender, GError **error)
{
    OvProfile *profile = contender->trial->profile;
    double left_s = ov_contest_time_left_s(workspace->contest);
    if (!profile || profile->flops_source) {
        return true;
    }
    if (!contender->choice.compiler) {
        give_up(profile, "a counting run needs the sources; name them, or add --build", "");
        return true;
    }
    if (COUNTING_COST * (workspace->contest->build_s + profile->seconds) > left_s) {
        give_up(profile, "no time was left for a counting run; raise --budget", "");
        return true;
    }
    ov_workspace_announce(workspace, "Counting floating-point operations");
    g_autofree char *directory = ov_host_make_directory(workspace->host, "counting", error);
    g_autofree char *runtime = directory ? ov_flops_write_runtime(directory, error) : NULL;
    g_auto(OvBuild) build = ov_contender_build_request(contender, workspace->study->program);
    build.directory = directory;
    build.rewrite_assembly = ov_flops_instrument;
    build.runtime_source = runtime;
    if (!runtime || !ov_build_all(workspace, &contender, &build, 1, left_s, error)) {
        return false;
    }
    if (!build.binary) {
        give_up(profile,
                "the counting build failed: ", build.failure ? build.failure : "the time ran out");
        return true;
    }
    return run_and_fill(workspace, contender, build.binary, error);
}
