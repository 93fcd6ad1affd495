#include "model/bench.h"

const char *const ov_roof_kind_names[] = {"bandwidth", "flops", "latency", NULL};
static const char *const BOUND_NAMES[] = {"memory", "compute", NULL};

static const OvField CELL_FIELDS[] = {
    OV_FIELD(OvKernelCell, name, TEXT),          OV_FIELD(OvKernelCell, variant, TEXT),
    OV_FIELD(OvKernelCell, flag_set, TEXT),      OV_FIELD(OvKernelCell, reference, COUNT),
    OV_FIELD(OvKernelCell, bytes, COUNT),        OV_FIELD(OvKernelCell, repetitions, COUNT),
    OV_FIELD(OvKernelCell, gflops, REAL),        OV_FIELD(OvKernelCell, gbytes, REAL),
    OV_FIELD(OvKernelCell, barrier_share, REAL),
};
OV_DEFINE_RECORD(OvKernelCell, ov_kernel_cell, CELL_FIELDS)

static const OvField ROOF_FIELDS[] = {
    OV_FIELD(OvRoof, kernel, TEXT),   OV_CHOICE(OvRoof, kind, ov_roof_kind_names),
    OV_FIELD(OvRoof, threads, COUNT), OV_FIELD(OvRoof, compiler, TEXT),
    OV_FIELD(OvRoof, bytes, COUNT),   OV_FIELD(OvRoof, value, REAL),
    OV_FIELD(OvRoof, bench, COUNT),
};
OV_DEFINE_RECORD(OvRoof, ov_roof, ROOF_FIELDS)

static const OvField POINT_FIELDS[] = {
    OV_FIELD(OvRooflinePoint, bench, COUNT),        OV_FIELD(OvRooflinePoint, roof, TEXT),
    OV_CHOICE(OvRooflinePoint, bound, BOUND_NAMES), OV_FIELD(OvRooflinePoint, threads, COUNT),
    OV_FIELD(OvRooflinePoint, intensity, REAL),     OV_FIELD(OvRooflinePoint, gflops, REAL),
    OV_FIELD(OvRooflinePoint, limit_gflops, REAL),  OV_FIELD(OvRooflinePoint, limit_ratio, REAL),
};
OV_DEFINE_RECORD(OvRooflinePoint, ov_roofline_point, POINT_FIELDS)
