/* The perf_event records that the sampler reads, as the kernel lays them out for OV_SAMPLE_TYPE.
 * The timer library, ov-timer.so, writes the same records into a FIFO. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#define OV_SAMPLE_PERIOD_NS 1000000

#define OV_TIMER_FIFO "OVADVISE_TIMER_FIFO"
#define OV_TIMER_PERIOD_NS "OVADVISE_TIMER_PERIOD_NS"

#define OV_SAMPLE_TYPE                                                                             \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                \
     PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

typedef struct {
    uint32_t pid, tid;
    uint64_t time_ns;
    uint32_t cpu, reserved;
} OvWireOrigin;

typedef struct {
    uint64_t stream;
    uint64_t address;
    OvWireOrigin origin;
    uint64_t period;
} OvWireSample;

/* Ends every record but a sample. */
typedef struct {
    OvWireOrigin origin;
    uint64_t stream;
} OvWireTrailer;

/* Followed by the path, padded with NULs to a multiple of 8 bytes. */
typedef struct {
    uint32_t pid, tid;
    uint64_t address, length, file_offset;
} OvWireMap;

/* A task that starts or ends. */
typedef struct {
    uint32_t pid, parent_pid, tid, parent_tid;
    uint64_t time_ns;
} OvWireTask;

typedef struct {
    uint64_t stream, count;
} OvWireLost;

_Static_assert(sizeof(OvWireSample) == 48 && sizeof(OvWireTrailer) == 32 &&
                   sizeof(OvWireMap) == 32 && sizeof(OvWireTask) == 24,
               "the kernel fixes these layouts");
