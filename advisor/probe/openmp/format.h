/* What the OpenMP preload library leaves for ovadvise, in the directory that OV_JOURNAL_VARIABLE
 * names.
 *
 * Each process that loads the library appends its executable's path and a NUL to the file
 * OV_JOURNAL_PROGRAMS. Each that calls a runtime also maps a journal of its own, so that a crash
 * loses nothing: an OvJournalHeader, then entries, each a multiple of OV_JOURNAL_ALIGNMENT long. */
#pragma once

#include <stdint.h>

#define OV_JOURNAL_VARIABLE "OVADVISE_REGIONS"
#define OV_JOURNAL_PROGRAMS "programs"
#define OV_JOURNAL_PREFIX "journal-"
#define OV_JOURNAL_MAGIC UINT64_C(0x316c6e726a766f)

enum {
    OV_JOURNAL_MAX_BYTES = 64 << 20,
    OV_JOURNAL_MAX_THREADS = 4096,
    OV_JOURNAL_ALIGNMENT = 64, /* teams write to their entries at once: no shared cache lines */
};

/* Moments are in nanoseconds of the process's own clock. */
typedef struct {
    uint64_t magic;
    uint64_t used_bytes; /* the header and all complete entries */
    uint64_t start_ns;
    uint64_t exit_ns;   /* 0 unless the process ran its exit handlers */
    uint64_t latest_ns; /* when an outermost region last began, passed a barrier or ended */
    uint64_t serial_ns; /* before latest_ns, with no region open */
    uint32_t open_regions;
    uint32_t overflowed; /* something did not fit and is missing */
    int64_t rank;        /* -1 unless ov-rank gave it one */
} OvJournalHeader;

typedef enum {
    OV_ENTRY_MODULE = 1, /* followed by a path and a NUL */
    OV_ENTRY_RUNTIME,    /* the same, for a runtime in use */
    OV_ENTRY_SITE,
} OvEntryType;

typedef struct {
    uint32_t type;
    uint32_t bytes;
} OvJournalEntry;

/* `module` is the offset of a module's entry, or 0 if unknown; `address` is that file's own. */
typedef struct {
    uint64_t address;
    uint64_t module;
} OvJournalPlace;

typedef enum {
    OV_SITE_CLOSING,
    OV_SITE_EXPLICIT,
    OV_SITE_WORKSHARE,
    OV_SITE_RUNTIME,
    /* gcc gives these calls no line of their own. */
    OV_SITE_GOMP_ANY,
    OV_SITE_GOMP_LOOP,
    OV_SITE_GOMP_SECTIONS,
    OV_SITE_GOMP_AFTER_SINGLE, /* the first barrier since a "single" began */
    OV_SITE_KINDS,
} OvSiteKind;

enum {
    OV_SITE_HAS_TASKS = 1,
    OV_SITE_HAS_NESTED = 2,
    OV_SITE_IS_NESTED = 4,
};

typedef struct {
    uint64_t work_ns;
    uint64_t wait_ns;
} OvJournalTimes;

/* Sums over the phases that ended at one barrier of one region, for one team size and one opening
 * thread, which alone writes here. */
typedef struct {
    OvJournalEntry entry;
    OvJournalPlace region;  /* the outlined body's start, or else the call that opened it */
    OvJournalPlace barrier; /* a return address; unknown if the body's last act was to jump there */
    uint64_t previous;      /* the offset of the site passed before this was first reached, or 0 */
    uint32_t threads;
    uint16_t kind;
    uint16_t flags;
    uint64_t phases;
    uint64_t first_phases; /* those that began an execution */
    uint64_t elapsed_ns;
    uint64_t longest_work_ns;
    OvJournalTimes times[]; /* one for each thread */
} OvJournalSite;

_Static_assert(sizeof(OvJournalHeader) == OV_JOURNAL_ALIGNMENT, "entries follow the header");
_Static_assert(sizeof(OvJournalSite) == 88, "OvJournalSite crosses a process boundary");
