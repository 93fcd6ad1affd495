#include "model/ranks.h"

static const OvField RANK_FIELDS[] = {
    OV_FIELD(OvRank, rank, COUNT),        OV_FIELD(OvRank, host, TEXT),
    OV_FIELD(OvRank, cpus, COUNT),        OV_FIELD(OvRank, sampled, FLAG),
    OV_FIELD(OvRank, seconds, REAL),      OV_FIELD(OvRank, work_seconds, REAL),
    OV_FIELD(OvRank, mpi_seconds, REAL),  OV_FIELD(OvRank, startup_seconds, REAL),
    OV_FIELD(OvRank, cpu_seconds, REAL),  OV_FIELD(OvRank, peak_kib, COUNT),
    OV_FIELD(OvRank, threads, COUNT),     OV_FIELD(OvRank, wait_seconds, REAL),
    OV_FIELD(OvRank, load_balance, REAL),
};
OV_DEFINE_RECORD(OvRank, ov_rank, RANK_FIELDS)

static const OvField CALL_FIELDS[] = {
    OV_FIELD(OvMpiCall, name, TEXT),
    OV_FIELD(OvMpiCall, calls, COUNT),
    OV_FIELD(OvMpiCall, seconds, REAL),
    OV_FIELD(OvMpiCall, max_rank_seconds, REAL),
};
OV_DEFINE_RECORD(OvMpiCall, ov_mpi_call, CALL_FIELDS)

static const OvField SUMMARY_FIELDS[] = {
    OV_FIELD(OvMpiSummary, share, REAL),
    OV_FIELD(OvMpiSummary, load_balance, REAL),
    OV_FIELD(OvMpiSummary, imbalance_seconds, REAL),
    OV_NESTED(OvMpiSummary, calls, LIST, ov_mpi_call),
};
OV_DEFINE_RECORD(OvMpiSummary, ov_mpi_summary, SUMMARY_FIELDS)

static const OvField REGION_RANK_FIELDS[] = {
    OV_FIELD(OvRegionRank, rank, COUNT),
    OV_FIELD(OvRegionRank, threads, COUNT),
    OV_FIELD(OvRegionRank, seconds, REAL),
    OV_FIELD(OvRegionRank, wait_seconds, REAL),
    OV_FIELD(OvRegionRank, longest_work_seconds, REAL),
    OV_FIELD(OvRegionRank, imbalance_seconds, REAL),
    OV_FIELD(OvRegionRank, load_balance, REAL),
};
OV_DEFINE_RECORD(OvRegionRank, ov_region_rank, REGION_RANK_FIELDS)

char *ov_split_words(long ranks, long threads)
{
    return g_strdup_printf("%ld rank%s of %ld thread%s", ranks, ranks == 1 ? "" : "s", threads,
                           threads == 1 ? "" : "s");
}
