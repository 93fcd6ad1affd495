/* A variant while a study tries it: its build and its timings. */
#pragma once

#include "model/trial.h"
#include "rules/catalog.h"
#include "toolchain/builder.h"

/* How the search sees a variant. */
typedef struct {
    OvCompiler *compiler;    /* NULL for a binary that exists */
    char *const *base_flags; /* borrowed; tweaks come on top */
    OvTweakSet tweaks;
    long threads;
    bool debug;                /* built so that it can be profiled */
    const OvWorkload *version; /* other sources than the study's; may be NULL */
    bool strict;               /* what the compiler relaxes by default is undone */
    long ranks;                /* 0 stands for the baseline's, and stays without a launcher */
} OvChoice;

/* The threads of all its ranks. */
static inline long ov_choice_cpus(OvChoice choice)
{
    return choice.threads * MAX(1, choice.ranks);
}

typedef struct {
    long round;
    OvPurpose purpose;
    double seconds;
} OvTiming;

typedef struct OvContender OvContender;
struct OvContender {
    OvChoice choice;
    OvTrial *trial;
    bool relaxed; /* it relaxes maths beyond the baseline */
    bool pgo;
    OvTweakSet patches;
    const OvWorkload *overlay; /* the sources with its patches */
    GStrv build_flags;         /* where the variant's own are not enough; else NULL */
    char *binary;              /* these two are NULL until it is built */
    char *code_hash;
    OvContender *twin; /* an earlier one with the same code and settings, run in its place */
    GArray *timings;   /* OvTiming */
    OvRun *last_run;
    OvRun *profiled_run; /* NULL where the profile is all that was asked for */
};

/* Takes `variant` and `label`. */
OvContender *ov_contender_new(OvChoice choice, OvVariant *variant, char *label);
void ov_contender_free(OvContender *contender);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvContender, ov_contender_free)

/* A list of just this one, which it does not own. */
GPtrArray *ov_contender_alone(OvContender *contender);

/* What to ask of the builder. `program` is the study's. */
OvBuild ov_contender_build_request(const OvContender *contender, const OvWorkload *program);

/* Whether it relaxes maths or patches the source, which only checked results can justify. */
bool ov_contender_is_bold(const OvContender *contender);

bool ov_contender_same_build(const OvContender *a, const OvContender *b);
bool ov_contender_same_settings(const OvContender *a, const OvContender *b);

/* Whether both are built, and running one is running the other. */
bool ov_contender_same_program(const OvContender *a, const OvContender *b);

/* Itself, or its twin. */
OvContender *ov_contender_measured(OvContender *contender);

/* Lets a duplicate stand for itself from now on, starting from what its twin has shown. */
void ov_contender_leave_twin(OvContender *contender);

/* Whether nothing is known against it: no failed build, no crash, no wrong result. */
bool ov_contender_is_sound(const OvContender *contender);

/* Takes `run`. One bad run marks the contender for good. */
void ov_contender_add_run(OvContender *contender, OvRun *run);

/* The seconds of its runs from `first_round` on. Items are double. */
GArray *ov_contender_seconds(const OvContender *contender, long first_round);

/* Its gain over `reference` in each round from `first_round` on that both ran. Items are double. */
GArray *ov_contender_gains(const OvContender *contender, const OvContender *reference,
                           long first_round);
