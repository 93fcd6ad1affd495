/* The computer that a study ran on. */
#pragma once

#include "model/record.h"

typedef struct {
    char *host;
    char *architecture; /* as uname has it: "x86_64", "aarch64" */
    char *cpu;
    char *kernel;
    long packages;
    long numa_nodes;
    long cores; /* these two count what the affinity mask allows */
    long hardware_threads;
    double cpu_quota;    /* in CPUs; unknown if no cgroup sets one */
    long usable_threads; /* hardware threads, within the quota */
    char *huge_pages;    /* the kernel's mode: "always", "madvise", "never" */
    GStrv environment;   /* inherited variables that bear on performance, and no others */
} OvMachine;
OV_DECLARE_RECORD(OvMachine, ov_machine)
