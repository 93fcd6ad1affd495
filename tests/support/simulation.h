/* A lab with scripted times and a virtual clock: a noisy machine that can be replayed. */
#pragma once

#include "engine/confirm.h"

/* What a word in a variant's label does. */
typedef struct {
    const char *word;
    const char *with; /* optional: only if this is in the label too */
    double speedup;   /* 0: none */
    OvStatus status;
    bool wrong_results;
    bool no_new_code;
} Effect;

/* A finding from the source, with a patch of this title, flags, or both. */
typedef struct {
    const char *rule;
    const char *patch;
    const char *tweaks;
    const char *needs;
    const char *claim; /* patches with the same one exclude each other */
} Planted;

typedef struct {
    guint32 seed;
    double run_s;        /* of the baseline */
    double noise;        /* relative spread of one run */
    bool disturbed;      /* adds drift and outliers */
    double slow_share;   /* of runs that take 1.7 times as long, as when two CPUs share a core */
    double budget_s;     /* 0: the default */
    double build_s;      /* 0: half a second */
    long cores;          /* 0: two */
    long useful_threads; /* more than these gain nothing; 0: all help */
    bool splits;         /* the launcher has {ranks} */
    double rank_power;   /* speed goes with this power of the ranks: 1 if they share the work */
    double foreign_cpus;
    bool unchecked;
    long page_faults;
    const Effect *effects;   /* ends with a NULL word; may be NULL */
    const Planted *findings; /* ends with a NULL rule; may be NULL */
} Scenario;

typedef struct {
    OvLab lab;
    Scenario scenario;
    GRand *random;
    double clock_s;
    double drift;
    OvStudy *study;
    OvCatalog *catalog;
    OvContest *contest;
    OvSearchSpace space;
    OvFile *source;
    OvWinners winners;
} Simulation;

/* A whole study under gcc and clang: baseline, search and confirmation. */
Simulation *simulate(Scenario scenario);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

double true_speedup(const Simulation *simulation, const OvContender *contender);
double normal_deviate(GRand *random);
