/* The contenders of one study, and the one way to try them: build, then run in shuffled rounds. */
#pragma once

#include "engine/lab.h"
#include "model/study.h"

typedef struct {
    OvLab *lab;
    OvStudy *study; /* its program, machine, budget and seed are read; its warnings added to */
    const OvCatalog *catalog;
    double run_timeout_s;  /* the user's; 0 if none */
    GPtrArray *contenders; /* OvContender; a trial's id is its index */
    OvContender *baseline; /* the first */
    bool is_lineup;        /* all are trials alike, and one with different results is still timed */
    bool labels_threads;   /* also where the count is the baseline's */
    bool bars_relaxed_maths; /* the source relies on strict maths, whatever this input shows */
    bool lacks_openmp;       /* a project that builds without it */
    double reserved_s;       /* of the budget, for the winner's profile */
    long plain_remedies;     /* findings still to be timed against the baseline */
    long treated_remedies;   /* and against the winner */
    double leader_s;         /* a run of the fastest leader so far; NAN before the search */
    double withheld_s;       /* of the budget, not to be spent at all */
    double closing_s;        /* and for a project's last builds */
    GRand *random;
    long rounds;
    double noise;              /* the relative spread of one run, from all rounds so far */
    long builds_at_once;       /* that take no longer than one */
    double build_s;            /* what those are expected to take */
    double least_build_s;      /* a project's first build is made before the contest */
    double foreign_s, timed_s; /* since the last ov_contest_was_crowded */
} OvContest;

OvContest *ov_contest_new(OvLab *lab, OvStudy *study, const OvCatalog *catalog,
                          double run_timeout_s);
void ov_contest_free(OvContest *contest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvContest, ov_contest_free)

/* The contender for a choice: a new one, unless its variant is known. Tweaks that the compiler
 * lacks are left out. The first becomes the baseline. */
OvContender *ov_contest_enter(OvContest *contest, OvChoice choice);

/* The same, but always new: what the user asked for gets a row even if it repeats another. */
OvContender *ov_contest_enter_anew(OvContest *contest, OvChoice choice);

/* Enters a choice, and lists it among the challengers unless it is there or is the leader. */
void ov_contest_challenge(OvContest *contest, GPtrArray *challengers, OvChoice choice,
                          const OvContender *leader);

/* Whether running it would take a new build first. */
bool ov_contest_needs_build(const OvContest *contest, const OvContender *contender);

/* What building it is expected to take, with any training, if one run takes `run_s`. */
double ov_contest_build_cost_s(const OvContest *contest, const OvContender *contender,
                               double run_s);

/* Builds what is not built, and marks duplicates. */
bool ov_contest_build(OvContest *contest, GPtrArray *contenders, double timeout_s, GError **error);

/* Those that are built, and neither duplicates nor crashed. The list does not own them. */
GPtrArray *ov_contest_runners(const OvContest *contest);

/* One run that is not added to the contender. */
OvRun *ov_contest_try(OvContest *contest, const OvContender *contender, OvPurpose purpose,
                      GError **error);

/* Adds such a run after all, and the foreign load during it. Takes `run`. */
void ov_contest_add_run(OvContest *contest, OvContender *contender, OvRun *run);

/* Runs each sound contender once, in random order. */
bool ov_contest_run_round(OvContest *contest, GPtrArray *contenders, OvPurpose purpose,
                          GError **error);

/* What may be kept back to explain the advice: half of what a modest search and its proof leave. */
double ov_contest_slack_s(const OvContest *contest);

/* Without what is kept for the steps after the confirmation. */
double ov_contest_time_left_s(const OvContest *contest);

/* The least gain worth having over a variant that takes this long. */
double ov_least_gain(double seconds);

/* And the least loss that counts. */
double ov_least_loss(double seconds);

/* Whether other processes took CPUs that the runs since the last call needed. Warns if so. */
bool ov_contest_was_crowded(OvContest *contest);

/* The verdict on its results, given all that is now known of the baseline's. */
OvMatch ov_contest_output(const OvContest *contest, OvContender *contender);

/* Copies the baseline's trial, and each other that has an outcome, into the study. */
void ov_contest_publish(const OvContest *contest);
