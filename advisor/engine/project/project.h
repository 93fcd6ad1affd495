/* A program that its own build system builds, in the private copy and under the shim.
 *
 * Every build and run happens at one path, so that run paths and __FILE__ are the same in all. What
 * a build makes is kept as a layer, and put back over the copy before each of its runs. */
#pragma once

#include "engine/project/director.h"
#include "measure/runner.h"
#include "measure/workdir.h"
#include "model/unit.h"
#include "rules/catalog.h"
#include "toolchain/builder.h"

typedef struct OvProject {
    OvHost *host;
    OvWorkload *program;
    time_t surveyed;
    OvWorkdir *workdir; /* the runner's */
    OvTrees trees;      /* the user's directories that are copied, as they were then */
    char *shelf;        /* what the compilers wrote in the first build */
    char *log;          /* of the latest build */

    /* The first build, with the project's own flags. */
    double build_s;
    const OvLayer *everything;
    const OvLayer *runnable;
    GPtrArray *invocations; /* OvInvocation, without probes */
    GHashTable *compiled;   /* the copy of each source -> its OvInvocation */
    GPtrArray *units;       /* OvUnit, with the user's paths, in the order of the build */
    char *driver;
    GStrv tuning; /* the flags that most sources have, and that variants replace */
    GStrv own;    /* these, and the macros and standard that all have */
    bool has_openmp_flag;
    GStrv programs, libraries; /* what it linked, by the user's paths */
    char *cmake_directory, *cmake_cache;
    bool is_configured; /* by a configure script */

    const OvCompiler *compiler; /* the one behind `driver`; the caller sets it */
    char *executable;           /* of `programs`, the one that --run starts */
    bool is_run_directly;       /* and not by a script, which may start the other programs too */
    bool uses_openmp;           /* in its code */
    bool has_debug_information;

    GHashTable *cold;    /* while set, builds spare these sources */
    GHashTable *partial; /* the binaries that were built so */
    char *rebuild;       /* the command that compiles all again, once sought; "" if there is none */
    struct OvMakeVariables *make_variables;
} OvProject;

/* Before the runner is made: splits --run, and finds what must be copied. */
OvProject *ov_project_new(OvHost *host, OvWorkload *program, GError **error);
void ov_project_free(OvProject *project);

/* Builds it as it is, and fills in the program's sources and flags from what the compilers were
 * asked to do. A failing build is OV_ERROR_PROGRAM, with the end of its log. */
bool ov_project_open(OvProject *project, OvRunner *runner, const OvCatalog *catalog,
                     double timeout_s, GPtrArray *warnings, GError **error);

/* Runs a shell command in the copy as it is now. Returns the calls that are no probes. */
GPtrArray *ov_project_run_build(OvProject *project, const char *command, OvBuildPlan *plan,
                                double timeout_s, OvExit *ending, GError **error);

/* "exited with code 2", and the last lines of the build. */
char *ov_project_build_failure(const OvProject *project, const OvExit *ending);

/* Keeps what runs need of the build that has just ended. */
const OvLayer *ov_project_lift_runnable(OvProject *project, GError **error);

/* The user's path for one in the copy; for a generated file, that of the first build's. */
char *ov_project_own_path(const OvProject *project, const char *copy);
