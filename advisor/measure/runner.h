/* Runs a binary once, in the private directory, and judges what it left. */
#pragma once

#include "base/process.h"
#include "measure/job.h"
#include "measure/workdir.h"
#include "model/trial.h"
#include "model/workload.h"

typedef struct OvRunner OvRunner;

/* Borrows `workload` and reads its stack limit anew for each run. Adds to `warnings`. */
OvRunner *ov_runner_new(OvHost *host, const OvWorkload *workload, GPtrArray *warnings,
                        GError **error);
OvRunner *ov_runner_with_trees(OvHost *host, const OvTrees *trees, const OvWorkload *workload,
                               GPtrArray *warnings, GError **error);
void ov_runner_free(OvRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvRunner, ov_runner_free)

typedef enum {
    OV_RESULTS_LEARN, /* a run of the baseline */
    OV_RESULTS_JUDGE,
    OV_RESULTS_SKIP,
} OvResultsUse;

/* Stands in for ov_process_run, to watch the program while it runs. */
typedef bool OvExecute(void *watcher, OvHost *host, const OvCommand *command, OvExit *ending,
                       GError **error);

typedef struct {
    const char *binary;
    const OvVariant *variant;
    double timeout_s;
    OvResultsUse results;
    OvExecute *execute; /* optional, with `watcher` */
    void *watcher;
} OvRunRequest;

/* A crash, a timeout and a wrong result are in the run, with the program's last words. */
OvRun *ov_runner_run(OvRunner *runner, const OvRunRequest *request, GError **error);

/* The ranks of the current or last run; NULL without a launcher. */
const OvJob *ov_runner_job(const OvRunner *runner);

OvWorkdir *ov_runner_workdir(const OvRunner *runner);

/* The file with the last run's standard output. */
const char *ov_runner_output_path(const OvRunner *runner);

OvResultCheck *ov_runner_describe_check(const OvRunner *runner);
bool ov_runner_results_vary(const OvRunner *runner);

/* A shell command that runs workload->executable as this variant was run. */
char *ov_run_command(const OvWorkload *workload, const OvVariant *variant);
