/* This process's journal. Every function is safe from any thread and keeps errno. */
#pragma once

#include "probe/openmp/format.h"

#include <time.h>

static inline uint64_t ov_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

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
