#include "rules/rule.h"

#include "binary/names.h"

#include <string.h>

static const char MESSAGE[] =
    "one thread works while the others idle; make this part parallel, or shorter";
static const double LARGE_SERIAL_SHARE = 0.2;

/* Less than this is the start of any process. */
static const double LEAST_SERIAL_S = 0.03;

static bool is_large(const OvProfile *profile, double serial_s)
{
    return serial_s >= fmax(LEAST_SERIAL_S, LARGE_SERIAL_SHARE * profile->seconds);
}

/* The hottest of the program's own rows that one thread of each rank ran, outside any region. */
static const OvRow *hottest_serial(const OvProfile *profile, const GPtrArray *rows)
{
    const OvRow *hottest = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const OvRow *row = rows->pdata[i];
        const char *function = row->function ? row->function : row->name;
        if (row->category == OV_CATEGORY_EXE && row->threads >= 1 &&
            row->threads <= ov_profile_sampled_ranks(profile) && function[0] != '[' &&
            !strstr(function, "(omp ") && !ov_symbol_is_outlined(function) &&
            (!hottest || row->coverage > hottest->coverage)) {
            hottest = row;
        }
    }
    return hottest;
}

double ov_sampled_serial_s(const OvProfile *profile)
{
    double alone_s = 0;
    double shared_s = 0;
    for (guint i = 0; i < profile->functions->len; i++) {
        const OvRow *row = profile->functions->pdata[i];
        if (row->category == OV_CATEGORY_OMP || row->category == OV_CATEGORY_MPI ||
            row->category == OV_CATEGORY_PTHREAD) {
            continue;
        }
        if (row->threads == 1 && !ov_symbol_is_outlined(row->name)) {
            alone_s += fmax(0, row->max_thread_seconds);
        } else {
            shared_s = fmax(shared_s, row->max_thread_seconds);
        }
    }
    return fmax(0, fmin(alone_s, profile->seconds - shared_s));
}

static void apply_to_samples(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    long team = facts->trial->variant->threads;
    double serial_s = ov_sampled_serial_s(profile);
    if (team < 2 || !is_large(profile, serial_s)) {
        return;
    }
    const OvRow *function = hottest_serial(profile, profile->functions);
    function = function && function->max_thread_seconds >= serial_s / 5 ? function : NULL;
    g_autofree char *culprit =
        function
            ? g_strdup_printf(", %.3g s of it in %s", function->max_thread_seconds, function->name)
            : g_strdup("");
    ov_finding_add(findings, facts, function ? function->file : NULL,
                   function ? function->line : OV_UNKNOWN, serial_s * (1 - 1 / (double)team),
                   MESSAGE)
        ->evidence =
        g_strdup_printf("%.0f%% of the run (%.3g s) is in functions that one thread of %ld ran%s",
                        100 * serial_s / profile->seconds, serial_s, team, culprit);
}

/* The least of `serial_s` in which several threads worked after all: the program's own, or those of
 * a library. It shows as more work outside the regions than one thread has time for. */
static double otherwise_parallel_s(const OvProfile *profile, double serial_s)
{
    const OvCategories *percent = profile->categories;
    double work_s = (profile->cpu_seconds + fmax(0, profile->preempted_seconds)) *
                    (percent->exe + percent->math + percent->others) / 100;
    for (guint i = 0; i < profile->regions->len; i++) {
        const OvRegion *region = profile->regions->pdata[i];
        work_s -= region->is_nested ? 0 : region->work_seconds;
    }
    double ranks = (double)ov_profile_sampled_ranks(profile);
    double helpers = fmax(1, profile->topology->threads->len / ranks - 1);
    return fmax(0, work_s / ranks - serial_s) / helpers;
}

static void apply(const OvFacts *facts, GPtrArray *findings)
{
    const OvProfile *profile = facts->trial->profile;
    if (ov_profile_is_imported(profile)) {
        apply_to_samples(facts, findings);
        return;
    }
    const OvOpenmpSummary *openmp = profile->openmp;
    long team = openmp ? openmp->threads : facts->trial->variant->threads;
    bool one_thread_ran = profile->topology->threads->len == ov_profile_sampled_ranks(profile);
    /* From the wall time, so that the steps of a script that use no OpenMP count too. */
    double parallel_s = openmp ? (openmp->seconds - openmp->serial_seconds) *
                                     (double)openmp->processes /
                                     (double)ov_profile_concurrency(profile)
                               : 0;
    double serial_s = openmp || one_thread_ran ? profile->seconds - parallel_s : 0;
    /* No more threads would shorten a wait for other ranks. */
    serial_s -= profile->mpi ? ov_profile_mpi_wall_s(profile)
                             : ov_share_bound_s(profile, fmax(0, profile->categories->mpi));
    if (team < 2 || !is_large(profile, serial_s - otherwise_parallel_s(profile, serial_s))) {
        return;
    }
    const OvRow *function = hottest_serial(profile, profile->functions);
    const OvRow *loop = hottest_serial(profile, profile->loops);
    /* Time asleep, in the kernel or in libraries has no line of the user's to point at. */
    double function_s = function ? function->cpu_seconds / (double)function->threads : 0;
    if (function_s < serial_s / 5) {
        function = NULL;
    }
    const OvRow *place = function && loop && loop->function_id == function->id ? loop : function;
    OvFinding *finding = ov_finding_add(findings, facts, place ? place->file : NULL,
                                        place ? place->line : OV_UNKNOWN,
                                        serial_s * (1 - 1 / (double)team), MESSAGE);
    g_autofree char *culprit =
        function ? g_strdup_printf(", %.2g s of it in %s", function_s, function->name)
                 : g_strdup("");
    finding->evidence =
        g_strdup_printf("%.0f%% of the run (%.2g s) is outside parallel regions%s%s",
                        100 * fmin(1, serial_s / profile->seconds), serial_s,
                        profile->mpi ? " and MPI" : "", culprit);
}

const OvRule ov_serial_section_rule = {"serial-section", NULL, apply};
