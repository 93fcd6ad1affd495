/* Decodes the records of probe/samples.h. Does no I/O. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    OV_EVENT_NONE, /* of no use to us, or too short for its type */
    OV_EVENT_SAMPLE,
    OV_EVENT_MAP,
    OV_EVENT_EXEC,
    OV_EVENT_START, /* of a thread or a process */
    OV_EVENT_END,
    OV_EVENT_BLOCK,
    OV_EVENT_PREEMPT,
    OV_EVENT_RESUME,
    OV_EVENT_LOST,
} OvEventKind;

typedef struct {
    OvEventKind kind;
    uint32_t pid, tid, parent_pid;
    uint32_t cpu;
    uint64_t time_ns;
    uint64_t stream; /* which perf event took the sample */
    uint64_t address;
    uint64_t amount; /* a sample's period, a mapping's length, or the number of records lost */
    uint64_t file_offset;
    const char *path; /* points into the record */
} OvEvent;

/* Returns the size of the first record in `bytes`, or 0 if it is not all there yet. A header with
 * an impossible size leaves no way to find the next one, and so takes all of `size`. */
size_t ov_event_decode(const uint8_t *bytes, size_t size, OvEvent *event);
