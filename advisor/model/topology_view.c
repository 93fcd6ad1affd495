#include "model/topology_view.h"

static const char *const LEVEL_NAMES[] = {"node", "package", "numa", "core", "pu", "thread", NULL};
static const char *const BINDING_NAMES[] = {"unknown", "bound", "unbound", NULL};

static const OvField BRANCH_FIELDS[] = {
    OV_CHOICE(OvBranch, level, LEVEL_NAMES), OV_FIELD(OvBranch, index, COUNT),
    OV_FIELD(OvBranch, coverage, REAL),      OV_FIELD(OvBranch, idle_cores, COUNT),
    OV_FIELD(OvBranch, shared, FLAG),        OV_NESTED(OvBranch, children, LIST, ov_branch),
};
OV_DEFINE_RECORD(OvBranch, ov_branch, BRANCH_FIELDS)

static const OvField THREAD_FIELDS[] = {
    OV_FIELD(OvThreadView, index, COUNT),
    OV_FIELD(OvThreadView, rank, COUNT),
    OV_FIELD(OvThreadView, pid, COUNT),
    OV_FIELD(OvThreadView, tid, COUNT),
    OV_FIELD(OvThreadView, seconds, REAL),
    OV_FIELD(OvThreadView, coverage, REAL),
    OV_FIELD(OvThreadView, blocked_seconds, REAL),
    OV_FIELD(OvThreadView, preempted_seconds, REAL),
    OV_FIELD(OvThreadView, core, COUNT),
    OV_FIELD(OvThreadView, core_share, REAL),
    OV_FIELD(OvThreadView, cores, COUNT),
    OV_CHOICE(OvThreadView, binding, BINDING_NAMES),
    OV_FIELD(OvThreadView, migrated, FLAG),
    OV_FIELD(OvThreadView, shares_core, FLAG),
};
OV_DEFINE_RECORD(OvThreadView, ov_thread_view, THREAD_FIELDS)

static const OvField VIEW_FIELDS[] = {
    OV_NESTED(OvTopologyView, tree, RECORD, ov_branch),
    OV_NESTED(OvTopologyView, threads, LIST, ov_thread_view),
    OV_FIELD(OvTopologyView, other_threads, COUNT),
    OV_FIELD(OvTopologyView, migrated_threads, COUNT),
    OV_FIELD(OvTopologyView, unbound_threads, COUNT),
    OV_FIELD(OvTopologyView, shared_cores, COUNT),
};
OV_DEFINE_RECORD(OvTopologyView, ov_topology_view, VIEW_FIELDS)
