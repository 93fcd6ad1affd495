#include "engine/pgo.h"

#include "base/words.h"
#include "engine/building.h"
#include "toolchain/commands.h"

static OvPgoPlan *users_plan(OvWorkspace *workspace, OvCompiler *compiler)
{
    const OvWorkload *program = workspace->study->program;
    /* A project compiles and runs in directories of its own choice. */
    g_autofree char *profile = program->build
                                   ? g_build_filename(program->directory, program->name, NULL)
                                   : g_strdup(program->executable);
    return ov_pgo_plan(workspace->host, compiler, profile);
}

GStrv ov_pgo_flags(OvWorkspace *workspace, OvCompiler *compiler)
{
    g_autoptr(OvPgoPlan) plan = users_plan(workspace, compiler);
    return plan ? g_steal_pointer(&plan->use_flags) : NULL;
}

/* `own`, with `replacement` for the flags that use the profile. */
static GStrv flags_with(OvWorkspace *workspace, const OvContender *contender, char *const *own,
                        char *const *replacement)
{
    g_auto(GStrv) use_flags = ov_pgo_flags(workspace, contender->choice.compiler);
    GStrv flags = NULL;
    for (char *const *flag = own; *flag; flag++) {
        if (!ov_words_contain(use_flags, *flag)) {
            ov_words_add(&flags, *flag);
        }
    }
    ov_words_extend(&flags, replacement);
    return flags;
}

/* One thread: several would fight over the counters, which is slow and loses counts. */
static OvVariant *training_variant(const OvContender *contender, const OvPgoPlan *plan)
{
    OvVariant *variant = ov_variant_copy(contender->trial->variant);
    variant->threads = 1;
    ov_words_extend(&variant->env, plan->training_env);
    return variant;
}

static double left_s(const OvWorkspace *workspace, double deadline_s)
{
    return fmax(1e-3, deadline_s - ov_workspace_elapsed_s(workspace));
}

/* Leaves `build` with its binary only if there now is a profile. */
static bool train(OvWorkspace *workspace, const OvContender *contender, const OvPgoPlan *plan,
                  double deadline_s, OvBuild *build, GError **error)
{
    g_autofree char *instrumented = g_steal_pointer(&build->binary);
    g_autoptr(OvVariant) variant = training_variant(contender, plan);
    OvRunRequest request = {.binary = instrumented,
                            .variant = variant,
                            .timeout_s = left_s(workspace, deadline_s),
                            .results = OV_RESULTS_SKIP};
    g_autoptr(OvRun) run = ov_runner_run(workspace->runner, &request, error);
    if (run && run->status == OV_STATUS_CRASHED) {
        build->failure = g_strconcat("the training run ", run->detail, NULL);
    }
    if (!run || run->status != OV_STATUS_OK) {
        return run != NULL;
    }
    if (plan->merge_argv) {
        OvExit ending;
        OvCommand merge = {.argv = plan->merge_argv, .timeout_s = left_s(workspace, deadline_s)};
        g_autofree char *words = ov_process_capture(workspace->host, &merge, &ending, error);
        if (!words || ending.code != 0) {
            build->failure = words && !ending.timed_out ? g_strdup(g_strchomp(words)) : NULL;
            return words != NULL;
        }
    }
    build->binary = g_steal_pointer(&instrumented);
    return true;
}

static bool build_with(OvWorkspace *workspace, const OvContender *contender, char *const *pgo_flags,
                       double deadline_s, OvBuild *build, GError **error)
{
    char *const *own = ov_contender_build_request(contender, workspace->study->program).flags;
    g_auto(GStrv) flags = flags_with(workspace, contender, own, pgo_flags);
    ov_build_clear(build);
    build->flags = flags;
    bool built =
        ov_build_all(workspace, &contender, build, 1, left_s(workspace, deadline_s), error);
    build->flags = NULL;
    return built;
}

bool ov_pgo_build(OvWorkspace *workspace, const OvContender *contender, double deadline_s,
                  OvBuild *build, GError **error)
{
    /* Both builds share a directory, because gcc keeps each profile beside its object file. */
    g_autofree char *made = ov_host_make_directory(workspace->host, "pgo", error);
    if (!made) {
        return false;
    }
    /* The program would expand a % in the profile's path. */
    g_autofree char *name = g_path_get_basename(made);
    g_autofree char *directory = ov_host_helper_path(workspace->host, name);
    g_autofree char *profile = g_build_filename(directory, "profile", NULL);
    g_autoptr(OvPgoPlan) plan = ov_pgo_plan(workspace->host, contender->choice.compiler, profile);
    *build = ov_contender_build_request(contender, workspace->study->program);
    build->directory = directory;
    bool going = build_with(workspace, contender, plan->generate_flags, deadline_s, build, error) &&
                 (!build->binary || train(workspace, contender, plan, deadline_s, build, error)) &&
                 (!build->binary ||
                  build_with(workspace, contender, plan->use_flags, deadline_s, build, error));
    build->directory = NULL;
    return going;
}

char *ov_pgo_command(OvWorkspace *workspace, const OvContender *contender)
{
    const OvWorkload *program = workspace->study->program;
    OvCompiler *compiler = contender->choice.compiler;
    g_autoptr(OvPgoPlan) plan = users_plan(workspace, compiler);
    g_auto(GStrv) generate_flags =
        flags_with(workspace, contender, contender->trial->variant->flags, plan->generate_flags);
    g_autoptr(OvVariant) variant = training_variant(contender, plan);
    g_autofree char *instrument = ov_offered_build(workspace, contender, generate_flags, NULL);
    g_autofree char *run = ov_run_command(program, variant);
    g_autofree char *merge = ov_words_quote(plan->merge_argv);
    g_autofree char *optimize =
        ov_offered_build(workspace, contender, contender->trial->variant->flags, NULL);
    return g_strdup_printf("%s && (%s > /dev/null%s) && %s%s%s", instrument, run,
                           program->expect_exit != 0 ? " || true" : "", merge, *merge ? " && " : "",
                           optimize);
}
