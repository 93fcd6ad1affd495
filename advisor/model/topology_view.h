/* Which threads ran where in one run. */
#pragma once

#include "model/record.h"

typedef enum {
    OV_LEVEL_NODE,
    OV_LEVEL_PACKAGE,
    OV_LEVEL_NUMA,
    OV_LEVEL_CORE,
    OV_LEVEL_PU,
    OV_LEVEL_THREAD,
} OvLevel;

/* One branch of the tree. What had no time is left out, and counted in `idle_cores` above it. */
typedef struct {
    OvLevel level;
    long index;          /* as in OvPlace, or an OvThreadView's; unknown for the brief visitors */
    double coverage;     /* percent of the node's time */
    long idle_cores;     /* node, package and NUMA levels */
    bool shared;         /* a core that working threads took turns on, or used through SMT */
    GPtrArray *children; /* OvBranch */
} OvBranch;
OV_DECLARE_RECORD(OvBranch, ov_branch)

typedef enum {
    OV_BINDING_UNKNOWN, /* the thread ended before it could be asked */
    OV_BINDING_BOUND,   /* allowed on one core */
    OV_BINDING_UNBOUND,
} OvBinding;

/* A working thread: one with at least a twentieth of the busiest thread's time. */
typedef struct {
    long index; /* in order of creation */
    long rank;
    long pid;
    long tid;
    double seconds; /* sampled */
    double coverage;
    double blocked_seconds;
    double preempted_seconds;
    long core;         /* where it spent the most time */
    double core_share; /* of its time, 0 to 1 */
    long cores;        /* how many it was seen on */
    OvBinding binding;
    bool migrated;    /* over a twentieth of its time was on other cores */
    bool shares_core; /* its core is `shared` */
} OvThreadView;
OV_DECLARE_RECORD(OvThreadView, ov_thread_view)

typedef struct {
    OvBranch *tree;
    GPtrArray *threads; /* OvThreadView */
    long other_threads; /* sampled, but not listed */
    long migrated_threads;
    long unbound_threads;
    long shared_cores;
} OvTopologyView;
OV_DECLARE_RECORD(OvTopologyView, ov_topology_view)
