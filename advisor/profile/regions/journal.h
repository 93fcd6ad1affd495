/* One process's journal, checked: the program could have written anything into it. */
#pragma once

#include "base/error.h"
#include "probe/openmp/format.h"

typedef struct {
    const OvJournalSite *sums;
    size_t offset;
    const char *region_module; /* paths; NULL if unknown */
    const char *barrier_module;
} OvCheckedSite;

typedef struct {
    char *bytes; /* all the pointers lead in here */
    const OvJournalHeader *header;
    GPtrArray *runtimes; /* paths */
    GArray *sites;       /* OvCheckedSite, in the order in which they were first reached */
} OvJournal;

/* NULL if the file is damaged. No time in it can be longer than `run_ns`. */
OvJournal *ov_journal_read(const char *path, uint64_t run_ns);
void ov_journal_free(OvJournal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvJournal, ov_journal_free)
