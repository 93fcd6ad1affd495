/* What ovadvise and its launcher, ov-launch, say to each other.
 *
 * The launcher's arguments are the OvLaunchArgument values in order, then changes to the
 * environment (NAME=VALUE sets, NAME unsets), "--" and the program's argv. It starts the program
 * when a byte arrives on the socket OV_LAUNCH_FD, ends it when the socket closes, and answers with
 * one OvExit after the program and all that it started are gone. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

enum {
    OV_LAUNCH_FD = 3,
    OV_LAUNCH_LIFELINE_FD = 4, /* only held, so that the scratch directory outlasts the program */
    OV_LARGE_STACK_BYTES = 1 << 30, /* not unlimited: endless recursion would take all memory */
};

typedef enum {
    OV_LAUNCH_EXECUTABLE = 1,
    OV_LAUNCH_DIRECTORY,
    OV_LAUNCH_STDIN,
    OV_LAUNCH_STDOUT,
    OV_LAUNCH_STDERR,       /* the same path as stdout: one stream */
    OV_LAUNCH_TIMEOUT_MS,   /* 0: none */
    OV_LAUNCH_LARGE_STACK,  /* 1: raise the stack limit to OV_LARGE_STACK_BYTES, if allowed */
    OV_LAUNCH_GRACE,        /* 1: a program that must end gets SIGTERM and a few seconds first */
    OV_LAUNCH_OUTPUT_BYTES, /* the most that one stream may hold */
    OV_LAUNCH_MORE_OUTPUT,  /* a directory whose files count as one more stream, or "" */
    OV_LAUNCH_ENVIRONMENT,
} OvLaunchArgument;

/* The stack limit that OV_LAUNCH_LARGE_STACK sets. */
static inline struct rlimit ov_large_stack_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    if (limit.rlim_cur < OV_LARGE_STACK_BYTES) {
        limit.rlim_cur =
            limit.rlim_max < OV_LARGE_STACK_BYTES ? limit.rlim_max : OV_LARGE_STACK_BYTES;
    }
    return limit;
}

/* What a program was stopped for. */
typedef enum {
    OV_LIMIT_NONE,
    OV_LIMIT_OUTPUT,
    OV_LIMIT_DISK,
    OV_LIMIT_MEMORY,
} OvLimit;

/* How a process ended, and what it and its children used. */
typedef struct {
    int32_t start_errno; /* not 0: it never started */
    int16_t timed_out;
    uint8_t limit;         /* OvLimit; with one, `signal` is 0 and `code` -1 */
    uint8_t left_children; /* it exited, and they had to be ended */
    int32_t signal;        /* 0 if it exited */
    int32_t code;          /* -1 if it did not exit */
    double wall_s;
    double user_s;
    double system_s;
    int64_t page_faults;
    int64_t peak_kib;
} OvExit;

_Static_assert(sizeof(OvExit) == 56, "OvExit crosses a process boundary");
