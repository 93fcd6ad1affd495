/* Everything that a study on this computer works with, from its start until it is stored. */
#pragma once

#include "db/store.h"
#include "engine/request.h"
#include "engine/search_space.h"
#include "machine/topology.h"
#include "measure/runner.h"
#include "source/syntax.h"
#include "toolchain/builder.h"
#include "toolchain/discover.h"
#include "toolchain/target.h"

/* What the baseline's ranks get. Without a launcher, both counts of ranks are 0. */
typedef struct {
    long ranks;
    long ranks_per_host; /* on the fullest one */
    long threads;        /* as many for each rank as it has CPUs to itself */
    bool are_detached;   /* a daemon starts them, so they are no descendants of ours */
} OvSeats;

typedef struct {
    OvLab lab; /* first, so that local_lab.c finds the workspace from it */
    OvHost *host;
    const OvRequest *request;
    OvStudy *study;
    OvTopology *topology;
    OvSeats seats;
    OvToolchain *toolchain;    /* NULL for a binary that exists */
    struct OvProject *project; /* NULL unless the program has a build of its own */
    OvTarget *target;          /* NULL for this machine */
    GPtrArray *versions;       /* OvWorkload, for choices to borrow */
    OvCatalog *catalog;
    OvSearchSpace space;
    GStrv baseline_flags;
    struct OvReading *reading; /* NULL until the source is read */
    GThreadPool *groundwork;   /* NULL unless it is under way */
    OvSyntax *parsed_ahead;    /* by the groundwork, until the reading takes it */
    GHashTable *overlays;      /* a set of patches -> OvOverlay */
    OvContest *contest;
    char *cache;
    OvBuilder builder;
    OvRunner *runner; /* NULL until ov_workspace_begin, unless there is a project */
    OvStore *store;   /* NULL until then, and if the database cannot be used */
    gint64 started_us;
    gint64 saved_us;
    guint warnings_told;
} OvWorkspace;

/* Checks the sources and finds the compilers. Runs and stores nothing, and builds only a project.
 */
OvWorkspace *ov_workspace_new(OvHost *host, const OvRequest *request, GError **error);
void ov_workspace_free(OvWorkspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvWorkspace, ov_workspace_free)

/* The usual baseline. The caller enters it, or another, before ov_workspace_begin. */
OvChoice ov_workspace_baseline(OvWorkspace *workspace);

/* A new workspace with that baseline entered. */
OvWorkspace *ov_workspace_for_advice(OvHost *host, const OvRequest *request, GError **error);

/* The one build, fit for profiling, that the options name. Several are OV_ERROR_USAGE. */
bool ov_workspace_single_build(OvWorkspace *workspace, OvChoice *choice, GError **error);

/* A plan with the baseline's commands, and no stages yet. */
OvPlan *ov_workspace_plan(OvWorkspace *workspace);

/* Opens the study in the database, or warns why not. */
void ov_workspace_open_store(OvWorkspace *workspace);

/* Copies the working directory for the runs, and then does the same. */
bool ov_workspace_begin(OvWorkspace *workspace, GError **error);

double ov_workspace_elapsed_s(const OvWorkspace *workspace);

/* Tells the listener what happens next and any new warnings, and now and then stores the study. */
void ov_workspace_announce(OvWorkspace *workspace, const char *activity);

/* Counts, stores and reports a run. */
void ov_workspace_record_run(OvWorkspace *workspace, const OvContender *contender,
                             const OvRun *run);

/* Counts and stores runs (OvRun) that another workspace made and reported. */
void ov_workspace_add_runs(OvWorkspace *workspace, const GPtrArray *runs);

void ov_workspace_save(OvWorkspace *workspace);

/* Stores the study and hands it over. `failure` is what ended it early, if anything did. */
OvStudy *ov_workspace_finish(OvWorkspace *workspace, const GError *failure);
