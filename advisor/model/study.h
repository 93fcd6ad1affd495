/* One invocation and all that it found. A stored study alone reproduces its report. */
#pragma once

#include "model/file_state.h"
#include "model/finding.h"
#include "model/machine.h"
#include "model/precedent.h"
#include "model/scaling.h"
#include "model/slurm_job.h"
#include "model/source_loop.h"
#include "model/warning.h"
#include "model/workload.h"

typedef enum {
    OV_VERDICT_NO_GAIN,
    OV_VERDICT_FASTER,
    OV_VERDICT_PREDICTED, /* nothing was run */
} OvVerdict;

typedef struct {
    OvVerdict verdict;
    long trial; /* the id of the trial behind it */
    char *label;
    OvVariant *variant;
    OvSpeedup *speedup; /* NULL unless faster */
    OvMatch output;
    double largest_difference;
    char *build_command;
    char *run_command;
    GStrv costs;      /* what its flags and settings give up */
    GPtrArray *files; /* OvFileState of each file that was read for its patch; empty without one */
} OvAdvice;
OV_DECLARE_RECORD(OvAdvice, ov_advice)

typedef struct {
    char *compiler;
    char *family;
    char *version;
} OvCompilerUsed;
OV_DECLARE_RECORD(OvCompilerUsed, ov_compiler_used)

typedef enum {
    OV_MODE_MEASURED,
    OV_MODE_STATIC,
    OV_MODE_IMPORTED, /* another tool measured it */
} OvMode;
extern const char *const ov_mode_names[];

typedef enum {
    OV_STATE_RUNNING, /* also of a study whose process was killed */
    OV_STATE_COMPLETE,
    OV_STATE_OUT_OF_TIME, /* the budget ended it before anything could be proved */
    OV_STATE_INTERRUPTED,
    OV_STATE_FAILED,
} OvState;
extern const char *const ov_state_names[];

/* The program's repository as the study began. */
typedef struct {
    char *commit;
    long changed_files; /* tracked files that differ from it, and sources that it lacks */
    char *top;          /* of its working tree */
} OvGitState;
OV_DECLARE_RECORD(OvGitState, ov_git_state)

/* How a study that was made elsewhere came here. */
typedef struct {
    char *file;
    char *imported; /* when */
    long former_id; /* in the knowledge base that it came from */
} OvOrigin;
OV_DECLARE_RECORD(OvOrigin, ov_origin)

typedef struct {
    long study; /* the id in the knowledge base */
    char *uid;  /* the same in every knowledge base */
    OvMode mode;
    char *command;
    OvState state;
    char *error;   /* why it failed */
    char *started; /* ISO 8601, UTC */
    char *version; /* of ovadvise */
    long seed;
    double budget;
    double seconds;
    long builds;
    long runs;
    OvOrigin *origin; /* NULL if it was made here */
    GPtrArray *jobs;  /* OvSlurmJob; empty unless it ran through Slurm */
    OvGitState *git;
    OvWorkload *program;
    OvMachine *machine;
    char *target;         /* the processor that was inspected for, if not this one */
    GPtrArray *compilers; /* OvCompilerUsed */
    OvAdvice *recommendation;
    OvAdvice *conservative;
    OvAdvice *unverified; /* faster with relaxed maths, whose results nothing could check */
    OvTrial *baseline;
    GPtrArray *trials;       /* OvTrial */
    GPtrArray *findings;     /* OvFinding, from the largest possible gain */
    GPtrArray *source_loops; /* OvSourceLoop */
    GPtrArray *scaling;      /* OvScaling */
    GPtrArray *roofs; /* OvRoof: those that a bench measured, or that loops are placed under */
    OvResultCheck *result_check;
    GPtrArray *precedents; /* OvPrecedent: what this study teaches later ones */
    GPtrArray *evidence;   /* OvPrecedent: those of other studies that it drew on */
    GPtrArray *warnings;   /* OvWarning */
} OvStudy;
OV_DECLARE_RECORD(OvStudy, ov_study)

/* A study that begins now. */
OvStudy *ov_study_start(const char *command);

/* Whether this command made it. */
bool ov_study_is_of(const OvStudy *study, const char *command);

/* Whether its commands and patches are somebody else's, and so only to be read. */
bool ov_study_is_imported(const OvStudy *study);

/* As `started` is spelled. */
char *ov_time_text(GDateTime *time);
