/* One run through the user's launcher: what each rank was given, printed and used. */
#pragma once

#include "base/process.h"
#include "model/trial.h"
#include "probe/rank.h"

typedef struct OvJob OvJob;

/* Serves one run after another. Adds to `warnings`. */
OvJob *ov_job_new(OvHost *host, GPtrArray *warnings, GError **error);
void ov_job_free(OvJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvJob, ov_job_free)

/* Forgets the last run, and returns OvCommand's `through` for the next. */
GStrv ov_job_begin(OvJob *job, char *const *launcher, GError **error);

/* Where the ranks write their output. */
const char *ov_job_directory(const OvJob *job);

/* The OvRankRecord of each rank that has started since, in order of rank. */
GArray *ov_job_ranks(const OvJob *job);
bool ov_rank_is_local(const OvRankRecord *rank);

/* Replaces the launcher's output by the ranks', one after another, and in `ending` its usage by
 * theirs. The wall time stays the launcher's, since that is what the user waits for. */
bool ov_job_end(OvJob *job, const OvCommand *command, OvExit *ending, GError **error);

/* Fails a run whose ranks were not those of the variant, and warns of ranks short of CPUs. */
void ov_job_review(const OvJob *job, const OvVariant *variant, OvRun *run);

/* The CPU time that the last run took on this host beyond the sum of its ranks': the launcher's,
 * less that of ranks elsewhere. 0 for no job. */
double ov_job_cpu_surplus_s(const OvJob *job);
