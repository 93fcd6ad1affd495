/* The user's program: what to build, how to run it and how to judge its results. */
#pragma once

#include "model/record.h"

/* The driver of the last language present links the program. */
typedef enum {
    OV_LANGUAGE_C,
    OV_LANGUAGE_CXX,
    OV_LANGUAGE_FORTRAN,
    OV_LANGUAGE_COUNT, /* also: not a source file */
} OvLanguage;

typedef struct {
    char *name;        /* the source that holds main */
    char *executable;  /* what the offered commands call the binary */
    char *build;       /* the shell command that builds a project */
    char *run;         /* the command that runs what that builds, or a binary that exists */
    char *directory;   /* the working directory, which relative paths start from */
    char *root;        /* where patches apply, if a project has its sources elsewhere */
    GStrv sources;     /* in build order */
    char *source_hash; /* of their contents */
    GStrv cflags;
    GStrv ldflags;
    GStrv launcher;  /* what starts the ranks, such as mpirun -np 2 */
    GStrv arguments; /* these two may hold {threads} and {ranks} */
    GStrv inputs;
    char *stdin_file;
    char *stack_limit; /* for `ulimit -s`, if the usual stack is too small */
    double tolerance;
    GStrv ignore;
    char *check;
    long expect_exit;
} OvWorkload;
OV_DECLARE_RECORD(OvWorkload, ov_workload)

OvLanguage ov_language_of(const char *path);
const char *ov_language_name(OvLanguage language);
bool ov_workload_uses(const OvWorkload *workload, OvLanguage language);
OvLanguage ov_workload_link_language(const OvWorkload *workload);

/* `words` with each {ranks} and {threads} filled in. */
GStrv ov_words_for_split(char *const *words, long ranks, long threads);
bool ov_words_mention(char *const *words, const char *placeholder);

/* Whether the number of ranks is ours to choose. */
bool ov_workload_splits(const OvWorkload *workload);

/* `path` as the user would type it: relative, if it lies in the working directory. */
char *ov_workload_relative(const OvWorkload *workload, const char *path);

/* The directory that the paths in a patch start from. */
const char *ov_patch_directory(const OvWorkload *workload);
