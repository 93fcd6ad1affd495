/* This process's journal. Every function is safe from any thread and keeps errno. */
#pragma once

#include "probe/openmp/format.h"

/* Creates the journal on first use, and anew after a fork. If it cannot, the header is one that
 * nobody reads. */
OvJournalHeader *ov_journal(void);

/* Says that something could not be recorded. */
void ov_journal_overflow(void);

/* Records that the library which holds `address` is a runtime in use. */
void ov_journal_add_runtime(const void *address);

/* NULL if there is no room. */
OvJournalSite *ov_journal_add_site(const void *region, const void *barrier, OvSiteKind kind,
                                   unsigned threads, const OvJournalSite *previous);
