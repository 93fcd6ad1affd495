/* Binaries from earlier studies, reused while none of the files that they were built from has
 * changed. Any number of processes may share it. It only saves time, so its failures are silent.
 *
 * KEY.inputs holds the binary's digest and then those files, one a line. The binary is named by a
 * digest of the key and of each file's identity, size and times, and appears by rename. So a
 * changed input misses, and so does a binary that a kill or a power cut left half-written. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define OV_CACHE_MAX_BYTES (512L << 20)

/* $XDG_CACHE_HOME/ovadvise/builds; NULL for a user without a home. */
char *ov_cache_directory(void);

bool ov_cache_fetch(const char *cache, const char *key, const char *binary);

/* Keeps nothing if an input changed after `started_us` (real time), while it was being read. */
void ov_cache_store(const char *cache, const char *key, char *const *inputs, gint64 started_us,
                    const char *binary);

/* Removes abandoned drafts, and the least recently used files until the rest fit. */
void ov_cache_trim(const char *cache, long max_bytes);
