#include "engine/slurm/spread.h"

#include "base/words.h"
#include "engine/bench/kernels.h"
#include "measure/own_settings.h"
#include "measure/workdir/survey.h"
#include "toolchain/sources.h"

enum {
    MOST_USUAL_JOBS = 8,   /* each waits for a whole node */
    VARIANTS_IN_A_JOB = 8, /* besides the baseline, which each job times again */
};

static GPtrArray *kernels_of(const OvRequest *request, GError **error)
{
    g_autofree char *matrix = NULL;
    return ov_kernels_choose(request->kernels, request->quick, &matrix, error);
}

/* Compilers that only the node can find count as one. */
static guint variants_of(const OvRequest *request)
{
    guint sets = request->flag_sets->len + (request->baseline_flags != NULL);
    return MAX(1, ov_words_count(request->workload->sources)) *
           MAX(1, ov_words_count(request->compilers)) * MAX(1, sets);
}

/* In a job, /dev/stdin would be an empty input, and the study that of another workload. */
static bool input_reaches_jobs(const OvWorkload *program, GError **error)
{
    const char *input = program->stdin_file;
    return !input || !ov_path_is_of_kernel(input) || g_str_equal(input, "/dev/null") ||
           ov_fail(error, OV_ERROR_USAGE,
                   "--stdin %s would be another file in a Slurm job. Put the input into a file "
                   "that the nodes share",
                   input);
}

bool ov_spread_find(const OvRequest *request, OvSpread *spread, GError **error)
{
    *spread = (OvSpread){1, 1};
    if (g_str_equal(request->command, "bench")) {
        g_autoptr(GPtrArray) kernels = kernels_of(request, error);
        if (kernels) {
            *spread = (OvSpread){MIN(kernels->len, MOST_USUAL_JOBS), kernels->len};
        }
        return kernels != NULL;
    }
    if (g_str_equal(request->command, "compare")) {
        spread->most = MAX(1, variants_of(request) - 1);
        spread->usual = MIN(1 + (spread->most - 1) / VARIANTS_IN_A_JOB, MOST_USUAL_JOBS);
    }
    g_autoptr(OvWorkload) program = ov_workload_copy(request->workload);
    g_autoptr(OvOwnSettings) own = ov_own_settings_read(program, error);
    return own && input_reaches_jobs(program, error) &&
           (!program->sources || ov_sources_prepare(program, error));
}

char *ov_spread_describe(const OvRequest *request, OvShare share)
{
    if (!g_str_equal(request->command, "bench")) {
        return share.count > 1
                   ? g_strdup_printf("part %u of %u of the variants", share.index + 1, share.count)
                   : NULL;
    }
    g_autoptr(GPtrArray) kernels = kernels_of(request, NULL);
    g_auto(GStrv) names = NULL;
    for (guint i = 0; kernels && i < kernels->len; i++) {
        if (ov_share_has(share, i, kernels->len)) {
            ov_words_add(&names, ((OvKernel *)kernels->pdata[i])->name);
        }
    }
    return names ? g_strjoinv(" ", names) : NULL;
}
