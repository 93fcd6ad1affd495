/* Adds up events, given in order of time. It grows with the code and the threads that were seen,
 * not with the number of samples. */
#pragma once

#include "profile/sampling/event.h"

#include <glib.h>
#include <stdbool.h>

/* A mapped file, or code without one such as "[vdso]". */
typedef struct {
    char *path;
    bool is_program; /* some process executed it */
    char *version;   /* inode, size and time of the file when first seen; NULL if it was gone */
} OvImage;

/* What one thread, or one counter, added up at one instruction. */
typedef struct {
    const OvImage *image;
    uint64_t file_offset;
    guint owner; /* the index of the thread or the counter */
    double amount;
} OvSampledSite;

typedef struct OvAddressSpace OvAddressSpace;

typedef struct {
    guint index;
    uint32_t pid, tid;
    uint32_t parent_pid; /* 0 if its start went unrecorded */
    long rank;           /* negative if it has none */
    long samples;
    double seconds;     /* sampled */
    GArray *pu_seconds; /* double, by the operating system's CPU number */
    GArray *allowed;    /* long: its affinity when last asked; NULL if never */
    double blocked_s, preempted_s;

    /* Working state. */
    OvAddressSpace *space;
    uint64_t start_ns, end_ns, left_cpu_ns;
    bool was_preempted;
    bool sampled_lately;
} OvThread;

typedef struct {
    GPtrArray *threads;        /* OvThread, in order of creation */
    GHashTable *time_sites;    /* a set of OvSampledSite, in seconds */
    GHashTable *counter_sites; /* a set of OvSampledSite, in events */
    GHashTable *counter_of;    /* stream to 1 + index; other streams are the clock */
    long samples;              /* of the clock */
    double seconds;
    long lost_records;

    /* Working state. */
    GHashTable *images;
    GHashTable *thread_of;
    GHashTable *space_of;
} OvTally;

OvTally *ov_tally_new(void);
void ov_tally_free(OvTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvTally, ov_tally_free)

void ov_tally_name_counter(OvTally *tally, uint64_t stream, guint counter);
void ov_tally_add(OvTally *tally, const OvEvent *event);

/* Gives each thread the rank of its process, or of the nearest ancestor that has one. `rank_of`
 * is from a process id to a rank, and gains the descendants. The samples of other threads go. */
void ov_tally_keep_ranks(OvTally *tally, GHashTable *rank_of);

/* Asks the kernel where each thread that was sampled since the last call may run. */
void ov_tally_read_affinities(OvTally *tally);

/* Until its end or, if that went unrecorded, until the last sign of its process. */
double ov_thread_lifetime_s(const OvThread *thread);

/* False once the file was replaced or removed: its symbols would name other code. */
bool ov_image_is_unchanged(const OvImage *image);
