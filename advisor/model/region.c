#include "model/region.h"

static const OvField THREAD_TIME_FIELDS[] = {
    OV_FIELD(OvThreadTime, thread, COUNT),
    OV_FIELD(OvThreadTime, work_seconds, REAL),
    OV_FIELD(OvThreadTime, wait_seconds, REAL),
};
OV_DEFINE_RECORD(OvThreadTime, ov_thread_time, THREAD_TIME_FIELDS)

static const char *const BARRIER_KINDS[] = {"closing", "explicit",    "workshare",
                                            "runtime", "unspecified", NULL};

static const OvField BARRIER_FIELDS[] = {
    OV_FIELD(OvBarrier, file, TEXT),
    OV_FIELD(OvBarrier, line, COUNT),
    OV_CHOICE(OvBarrier, kind, BARRIER_KINDS),
    OV_FIELD(OvBarrier, calls, COUNT),
    OV_FIELD(OvBarrier, work_seconds, REAL),
    OV_FIELD(OvBarrier, wait_seconds, REAL),
    OV_FIELD(OvBarrier, load_balance, REAL),
    OV_FIELD(OvBarrier, imbalance_seconds, REAL),
    OV_NESTED(OvBarrier, per_thread, LIST, ov_thread_time),
};
OV_DEFINE_RECORD(OvBarrier, ov_barrier, BARRIER_FIELDS)

static const OvField REGION_FIELDS[] = {
    OV_FIELD(OvRegion, file, TEXT),
    OV_FIELD(OvRegion, line, COUNT),
    OV_FIELD(OvRegion, function, TEXT),
    OV_FIELD(OvRegion, module, TEXT),
    OV_FIELD(OvRegion, calls, COUNT),
    OV_FIELD(OvRegion, threads, COUNT),
    OV_FIELD(OvRegion, processes, COUNT),
    OV_FIELD(OvRegion, seconds, REAL),
    OV_FIELD(OvRegion, seconds_per_call, REAL),
    OV_FIELD(OvRegion, work_seconds, REAL),
    OV_FIELD(OvRegion, wait_seconds, REAL),
    OV_FIELD(OvRegion, load_balance, REAL),
    OV_FIELD(OvRegion, imbalance_seconds, REAL),
    OV_FIELD(OvRegion, overhead_seconds, REAL),
    OV_FIELD(OvRegion, overhead_seconds_per_call, REAL),
    OV_FIELD(OvRegion, has_tasks, FLAG),
    OV_FIELD(OvRegion, has_nested, FLAG),
    OV_FIELD(OvRegion, is_nested, FLAG),
    OV_NESTED(OvRegion, per_thread, LIST, ov_thread_time),
    OV_NESTED(OvRegion, barriers, LIST, ov_barrier),
    OV_NESTED(OvRegion, ranks, LIST, ov_region_rank),
};
OV_DEFINE_RECORD(OvRegion, ov_region, REGION_FIELDS)

static const OvField SUMMARY_FIELDS[] = {
    OV_FIELD(OvOpenmpSummary, runtime, TEXT),
    OV_FIELD(OvOpenmpSummary, processes, COUNT),
    OV_FIELD(OvOpenmpSummary, threads, COUNT),
    OV_FIELD(OvOpenmpSummary, seconds, REAL),
    OV_FIELD(OvOpenmpSummary, serial_seconds, REAL),
    OV_FIELD(OvOpenmpSummary, serial_share, REAL),
    OV_FIELD(OvOpenmpSummary, barrier_share, REAL),
    OV_FIELD(OvOpenmpSummary, speedup_perfect_openmp, REAL),
    OV_FIELD(OvOpenmpSummary, speedup_perfect_balance, REAL),
    OV_FIELD(OvOpenmpSummary, speedup_perfect_distribution, REAL),
};
OV_DEFINE_RECORD(OvOpenmpSummary, ov_openmp_summary, SUMMARY_FIELDS)
