/* profile_once perf_event|timer|openmp COMMAND...: prints the profile of one run as JSON. Only
 * "openmp" times the regions too. */
#include "model/record_json.h"
#include "model/warning.h"
#include "profile/analysis.h"
#include "profile/profiler.h"

#include <stdio.h>

static OvProfile *profile_by(const char *method, OvHost *host, const OvCommand *command,
                             const OvTopology *topology, double *analysis_s, GPtrArray *warnings,
                             GError **error)
{
    if (g_str_equal(method, "openmp")) {
        OvExit ending;
        OvProfileOptions options = {.topology = topology};
        return ov_profile_run(host, command, &options, &ending, warnings, error);
    }
    g_autoptr(OvSampling) sampling = ov_sampling_new(ov_counter_plan_for_this_cpu());
    sampling->by_timer = g_str_equal(method, "timer");
    if (!ov_sampling_run(sampling, host, command, warnings, error)) {
        return NULL;
    }
    gint64 start_us = g_get_monotonic_time();
    OvProfile *profile = ov_profile_from_sampling(sampling, topology, warnings);
    *analysis_s = (g_get_monotonic_time() - start_us) * 1e-6;
    return profile;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: profile_once perf_event|timer|openmp COMMAND...\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    g_autoptr(OvHost) host = ov_host_new(&error);
    g_autoptr(OvTopology) topology = host ? ov_topology_load(NULL, &error) : NULL;
    double analysis_s = 0;
    OvCommand command = {.argv = argv + 2};
    g_autoptr(OvProfile) profile =
        topology ? profile_by(argv[1], host, &command, topology, &analysis_s, warnings, &error)
                 : NULL;
    if (!profile) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    for (guint i = 0; i < warnings->len; i++) {
        fprintf(stderr, "%s\n", ((OvWarning *)warnings->pdata[i])->message);
    }
    g_autoptr(json_t) json = ov_record_to_json(&ov_profile_type, profile);
    json_object_set_new(json, "analysis_seconds",
                        analysis_s > 0 ? json_real(analysis_s) : json_null());
    return json_dumpf(json, stdout, JSON_COMPACT) != 0;
}
