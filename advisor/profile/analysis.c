#include "profile/analysis.h"

#include "machine/describe.h"
#include "model/warning.h"
#include "profile/function_table.h"
#include "profile/placement.h"

static const double LOST_SHARE_FOR_WARNING = 0.05;
static const double LOST_SECONDS_FOR_WARNING = 0.05;

enum {
    FEW_SAMPLES = 100,
};

/* The kernel's own account of CPU time is complete; what the samples miss of it is kernel time as
 * far as that goes, and lost beyond. */
static void account_for_time(OvProfile *profile, const OvSampling *sampling)
{
    const OvExit *ending = &sampling->ending;
    const OvTally *tally = sampling->tally;
    profile->seconds = ending->wall_s;
    profile->method = g_strdup(sampling->by_timer ? "timer" : "perf_event");
    profile->samples = tally->samples;
    profile->rate_hz = tally->samples > 0 ? tally->samples / tally->seconds : NAN;
    profile->cpu_seconds = MAX(tally->seconds, ending->user_s + ending->system_s);
    double unsampled_s = profile->cpu_seconds - tally->seconds;
    profile->kernel_seconds =
        sampling->by_timer ? ending->system_s : MIN(unsampled_s, ending->system_s);
    profile->lost_seconds = unsampled_s - (sampling->by_timer ? 0 : profile->kernel_seconds);

    const GPtrArray *threads = profile->topology->threads;
    profile->blocked_seconds = profile->preempted_seconds = threads->len > 0 ? 0 : NAN;
    for (guint i = 0; i < threads->len; i++) {
        const OvThreadView *thread = threads->pdata[i];
        profile->blocked_seconds += thread->blocked_seconds;
        profile->preempted_seconds += thread->preempted_seconds;
    }
    /* When nothing ran or wanted to, something slept, though it may never have been sampled. */
    double idle_s = profile->seconds - profile->cpu_seconds - fmax(0, profile->preempted_seconds);
    profile->blocked_seconds =
        idle_s > 0 ? fmax(profile->blocked_seconds, idle_s) : profile->blocked_seconds;
}

static void warn_of_gaps(const OvProfile *profile, const OvSampling *sampling, GPtrArray *warnings)
{
    const OvExit *ending = &sampling->ending;
    if (ending->signal || ending->timed_out) {
        g_autofree char *how = ov_exit_describe(ending);
        ov_warn(warnings, "partial_profile", "the program %s; the profile covers it up to then",
                how);
    }
    if (profile->lost_seconds >
        MAX(LOST_SECONDS_FOR_WARNING, LOST_SHARE_FOR_WARNING * profile->cpu_seconds)) {
        ov_warn(warnings, "lost_samples", "%.0f%% of the CPU time has no samples: %s",
                100 * profile->lost_seconds / profile->cpu_seconds,
                sampling->by_timer
                    ? "the timer misses brief processes, and any that is statically linked or "
                      "clears LD_PRELOAD; link dynamically, or allow perf_event"
                    : "processes were too brief or privileged, or the kernel limits the rate "
                      "(kernel.perf_event_max_sample_rate)");
    } else if (profile->samples < FEW_SAMPLES) {
        ov_warn(warnings, "few_samples",
                "the profile rests on only %ld samples; give the program more work",
                profile->samples);
    }
    if (sampling->tally->lost_records > 0) {
        ov_warn(warnings, "lost_records",
                "the kernel dropped %ld records, so shares and blocked time may be off; repeat "
                "on a quieter machine",
                sampling->tally->lost_records);
    }
}

OvProfile *ov_profile_from_sampling(const OvSampling *sampling, const OvTopology *topology,
                                    GPtrArray *warnings)
{
    OvProfile *profile = ov_profile_new();
    profile->topology = ov_placement_view(sampling->tally, topology);
    account_for_time(profile, sampling);
    profile->counters_unavailable = g_strdup(ov_counter_plan_why_no_generic(sampling->plan));
    const char *no_flops = sampling->plan->unavailable[OV_METRIC_FLOPS];
    if (no_flops) {
        /* A better libpfm4 is no remedy where nothing can be counted. */
        const char *no_cycles = sampling->plan->unavailable[OV_METRIC_CYCLES];
        profile->flops_unavailable = g_strdup(no_cycles ? no_cycles : no_flops);
    } else {
        profile->flops_source = g_strdup("counters");
    }
    warn_of_gaps(profile, sampling, warnings);
    g_autoptr(OvMachine) machine = ov_machine_describe(topology, NAN);
    ov_function_table_fill(profile, sampling, (int)MAX(0, machine->vector_bits), warnings);
    return profile;
}
