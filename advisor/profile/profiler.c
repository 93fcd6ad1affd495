#include "profile/profiler.h"

#include "profile/analysis.h"
#include "profile/ranks.h"
#include "profile/regions/recorder.h"
#include "profile/sampling/perf_rings.h"

#include <string.h>

static char *find_executable(const OvCommand *command)
{
    const char *name = command->executable ? command->executable : command->argv[0];
    if (!strchr(name, '/')) {
        return g_find_program_in_path(name);
    }
    g_autofree char *directory =
        g_canonicalize_filename(command->directory ? command->directory : ".", NULL);
    return g_canonicalize_filename(name, directory);
}

OvProfile *ov_profile_run(OvHost *host, const OvCommand *command, const OvProfileOptions *options,
                          OvExit *ending, GPtrArray *warnings, GError **error)
{
    g_autoptr(OvRegionRecorder) recorder = ov_region_recorder_new(host, error);
    if (!recorder) {
        return NULL;
    }
    g_auto(GStrv) env = ov_region_recorder_environment(recorder, command->env);
    g_autofree char *calls = options->job ? ov_ranks_preload(host, &env, error) : NULL;
    if (options->job && !calls) {
        return NULL;
    }
    OvCommand recorded = *command;
    recorded.env = env;
    g_autoptr(OvSampling) sampling = ov_sampling_new(ov_counter_plan_for_this_cpu());
    sampling->by_timer = options->force_timer;
    if (!ov_sampling_run(sampling, host, &recorded, warnings, error)) {
        return NULL;
    }
    *ending = sampling->ending;
    g_autoptr(GArray) ranks = options->job ? ov_job_ranks(options->job) : NULL;
    if (ranks) {
        ov_ranks_narrow(sampling, ranks);
    }
    OvProfile *profile = ov_profile_from_sampling(sampling, options->topology, warnings);
    g_autofree char *executable = find_executable(command);
    profile->openmp = ov_region_recorder_collect(recorder, executable, profile->regions, warnings);
    if (ranks) {
        ov_ranks_describe(profile, calls, ranks, warnings);
    }
    return profile;
}

OvProfilerLacks *ov_profiler_lacks(void)
{
    OvProfilerLacks *lacks = g_new0(OvProfilerLacks, 1);
    g_autoptr(OvCounterPlan) plan = ov_counter_plan_for_this_cpu();
    lacks->libpfm = g_strdup(plan->unavailable[OV_METRIC_FLOPS]);
    g_autoptr(OvTally) tally = ov_tally_new();
    g_autoptr(GError) error = NULL;
    /* On ourselves, where they never start: they wait for an exec. */
    ov_perf_rings_free(ov_perf_rings_open(0, plan, tally, &error));
    lacks->perf_event = error ? g_strdup(error->message) : NULL;
    lacks->counters = g_strdup(error ? error->message : ov_counter_plan_why_no_generic(plan));
    return lacks;
}

void ov_profiler_lacks_free(OvProfilerLacks *lacks)
{
    if (lacks) {
        g_free(lacks->perf_event);
        g_free(lacks->counters);
        g_free(lacks->libpfm);
        g_free(lacks);
    }
}
