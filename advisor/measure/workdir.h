/* The private copy of the user's working directory that every run starts from. */
#pragma once

#include "base/host.h"
#include "measure/output.h"
#include "measure/workdir/relocation.h"

/* Above either limit, only what the arguments and --input name is copied. */
#define OV_WORKDIR_MAX_BYTES (256L << 20)
#define OV_WORKDIR_MAX_FILES 5000L

typedef struct OvWorkdir OvWorkdir;

/* `inputs` must exist; `arguments` are searched for paths. Adds OvWarning items to `warnings`. */
OvWorkdir *ov_workdir_new(OvHost *host, const char *directory, char *const *inputs,
                          char *const *arguments, GPtrArray *warnings, GError **error);

/* The trees of a project, which are copied first, whole and with their links. */
typedef struct {
    GStrv places;     /* absolute, without links */
    GPtrArray *items; /* OvSurveyed */
} OvTrees;

/* `trees` may be NULL. */
OvWorkdir *ov_workdir_with_trees(OvHost *host, const OvTrees *trees, const char *directory,
                                 char *const *inputs, char *const *arguments, GPtrArray *warnings,
                                 GError **error);

void ov_workdir_free(OvWorkdir *workdir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvWorkdir, ov_workdir_free)

/* Where the program runs. */
const char *ov_workdir_path(const OvWorkdir *workdir);

/* The arguments, with absolute paths turned into those of their private copies. */
char *const *ov_workdir_arguments(const OvWorkdir *workdir);

/* The OvWrittenFile items created or changed since the last reset, in order of name. */
GPtrArray *ov_workdir_written_files(OvWorkdir *workdir, GError **error);

/* Undoes whatever a run wrote, changed or removed. If `binary` is kept in a layer, the rest of that
 * layer is put in place too. It may be NULL. */
bool ov_workdir_reset(OvWorkdir *workdir, const char *binary, GError **error);

/* For a project, which is built in the copy as well. The relocation is NULL until it is set. */
OvMirror *ov_workdir_mirror(const OvWorkdir *workdir);
void ov_workdir_relocate(OvWorkdir *workdir, char *const *places);
const OvRelocation *ov_workdir_relocation(const OvWorkdir *workdir);
