/* Everything that a study on this computer works with, from its start until it is stored. */
#pragma once

#include "db/store.h"
#include "engine/request.h"
#include "engine/search_space.h"
#include "machine/topology.h"
#include "measure/runner.h"
#include "toolchain/builder.h"
#include "toolchain/discover.h"

typedef struct {
    OvLab lab; /* first, so that local_lab.c finds the session from it */
    OvHost *host;
    const OvRequest *request;
    OvStudy *study;
    OvTopology *topology;
    OvToolchain *toolchain; /* NULL for a binary that exists */
    GPtrArray *versions;    /* OvWorkload, for choices to borrow */
    OvCatalog *catalog;
    OvSearchSpace space;
    GStrv baseline_flags;
    OvContest *contest;
    char *cache;
    OvBuilder builder;
    OvRunner *runner; /* these two are NULL until ov_session_begin */
    OvStore *store;   /* also NULL if the database cannot be used */
    gint64 started_us;
    gint64 saved_us;
    guint warnings_told;
} OvSession;

/* Checks the sources and finds the compilers. Builds, runs and stores nothing. */
OvSession *ov_session_new(OvHost *host, const OvRequest *request, GError **error);
void ov_session_free(OvSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvSession, ov_session_free)

/* The usual baseline. The caller enters it, or another, before ov_session_begin. */
OvChoice ov_session_baseline(OvSession *session);

/* The one build, fit for profiling, that the options name. Several are OV_ERROR_USAGE. */
bool ov_session_single_build(OvSession *session, OvChoice *choice, GError **error);

/* A plan with the baseline's commands, and no stages yet. */
OvPlan *ov_session_plan(OvSession *session);

/* Copies the working directory and opens the study in the database. */
bool ov_session_begin(OvSession *session, GError **error);

double ov_session_elapsed_s(const OvSession *session);

/* Tells the listener what happens next and any new warnings, and now and then stores the study. */
void ov_session_announce(OvSession *session, const char *activity);

/* Counts, stores and reports a run. */
void ov_session_record_run(OvSession *session, const OvContender *contender, const OvRun *run);

/* Stores the study and hands it over. `failure` is what ended it early, if anything did. */
OvStudy *ov_session_finish(OvSession *session, const GError *failure);
