/* What the user asked for, and how to keep them informed. */
#pragma once

#include "base/host.h"
#include "engine/share.h"
#include "model/plan.h"
#include "model/study.h"
#include "toolchain/discover.h"

typedef struct {
    void *context;
    void (*on_progress)(void *context, const char *activity, double elapsed_s, double budget_s);
    void (*on_run)(void *context, const char *label, const OvRun *run);
    void (*on_warning)(void *context, const OvWarning *warning);
    void (*on_notice)(void *context, const char *text); /* of Slurm jobs; optional */
} OvListener;

/* Borrowed by the engine for the length of a study. */
typedef struct {
    const char *command;
    const OvWorkload *workload; /* as given; the study works on a copy */
    char *const *compilers;
    char *const *baseline_flags;  /* NULL for the default */
    const GPtrArray *flag_sets;   /* GStrv */
    const GArray *threads;        /* long, from most to fewest; may be empty */
    const GArray *ranks;          /* likewise; may be NULL */
    const char *target;           /* for inspect; NULL for this machine */
    const char *compile_commands; /* the one that the user named, or NULL */
    char *const *kernels;         /* these two are for the bench */
    bool quick;
    OvToolchain *toolchain; /* optional: one that has been found already */
    bool fresh;             /* past studies may not shorten or steer the search */
    double budget_s;
    double timeout_s; /* 0 for none */
    long seed;
    const char *database;
    const char *slurm;         /* options for sbatch; NULL to run here */
    char *const *command_line; /* for a job to repeat */
    OvShare share;
    OvListener listener;
} OvRequest;

typedef struct {
    const char *name;

    /* Fails only if the study cannot begin. Later failures and interruptions are in its state. */
    OvStudy *(*study)(OvHost *host, const OvRequest *request, GError **error);

    /* What it would try. Asks the compilers, but links and runs no program of the user's. */
    OvPlan *(*plan)(OvHost *host, const OvRequest *request, GError **error);
} OvStudyKind;
