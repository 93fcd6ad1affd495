/* The knowledge base. Every change is one transaction, so a study is never half written. */
#pragma once

#include "base/error.h"
#include "model/parcel.h"
#include "model/summary.h"

typedef struct OvStore OvStore;

/* $OVADVISE_DB, or knowledge.sqlite under $XDG_DATA_HOME/ovadvise. */
char *ov_store_default_path(void); /* "" for a user without a home, which cannot be opened */

/* Brings an older schema up to date. A newer, foreign or corrupt file is refused untouched. Without
 * `create`, a missing file opens as an empty store and stays missing. */
OvStore *ov_store_open(const char *path, bool create, GError **error);
void ov_store_free(OvStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvStore, ov_store_free)

/* Writes a consistent copy of the whole knowledge base to a new file. */
bool ov_store_copy_to(OvStore *store, const char *path, GError **error);

/* Inserts the study and sets its id, or updates it if it has one. Then it takes the stored `uid`,
 * since a study that continues another is the same study. */
bool ov_store_save_study(OvStore *store, OvStudy *study, GError **error);
bool ov_store_add_run(OvStore *store, long study, const OvRun *run, GError **error);
bool ov_store_add_runs(OvStore *store, long study, const GPtrArray *runs, GError **error);

/* OV_UNKNOWN loads the latest. */
OvStudy *ov_store_load_study(OvStore *store, long id, GError **error);

/* The latest bench that was made here, on the same processor and host. Or the latest on those that
 * measured roofs, imported too, where one on a quiet machine goes first; the user's Slurm bench on
 * a node of the same make also counts. NULL if there is none, or it cannot be read. */
OvStudy *ov_store_last_bench(OvStore *store, const OvMachine *machine, bool with_roofs);

/* NULL matches all. docs/knowledge.md says how each matches. */
typedef struct {
    char *text, *program, *machine, *compiler;
    char *since, *until; /* spelled as `started` is; both are included */
} OvStudyFilter;

/* The ids, as `long`, from the lowest. */
GArray *ov_store_find(OvStore *store, const OvStudyFilter *filter, GError **error);

/* OvSummary items with their regressions, the latest first. A `limit` of 0 is none. */
GPtrArray *ov_store_history(OvStore *store, const OvStudyFilter *filter, long limit,
                            GError **error);

/* `ids` are `long`. Removes all of them, or none. */
bool ov_store_forget(OvStore *store, const GArray *ids, GError **error);

OvParcel *ov_store_pack(OvStore *store, long id, GError **error);

/* Takes in all OvParcel items or none, and gives an OvArrival for each. A study with no `origin` is
 * the user's own. The ids in them are changed to this knowledge base's. */
GPtrArray *ov_store_import(OvStore *store, const GPtrArray *parcels, GError **error);
