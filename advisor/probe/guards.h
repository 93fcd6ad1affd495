/* Keeps a program from taking all of the disk or the memory. The launcher asks a few times a
 * second.
 */
#pragma once

#include "probe/launch.h"

typedef struct {
    const char *scratch;     /* any path on the file system of TMPDIR */
    const char *more_output; /* a directory whose files count as output; may be "" */
    int64_t output_bytes;
    int64_t disk_reserve_bytes;
    int64_t memory_reserve_kib;
} OvGuards;

/* The reserves follow from what is free now. */
OvGuards ov_guards_start(const char *scratch, const char *more_output, int64_t output_bytes);

/* The output is what went to our own standard output and error. */
OvLimit ov_guards_check(const OvGuards *guards);

/* A program that met a full disk may well exit with 0, its results cut short. */
OvLimit ov_guards_check_after(const OvGuards *guards);

/* Frees the room that a flood took, but for its beginning. */
void ov_guards_cut_output(void);
