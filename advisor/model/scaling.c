#include "model/scaling.h"

static const OvField POINT_FIELDS[] = {
    OV_FIELD(OvScalingPoint, trial, COUNT),
    OV_FIELD(OvScalingPoint, threads, COUNT),
    OV_FIELD(OvScalingPoint, speedup, REAL),
    OV_FIELD(OvScalingPoint, efficiency, REAL),
};
OV_DEFINE_RECORD(OvScalingPoint, ov_scaling_point, POINT_FIELDS)

static const OvField SCALING_FIELDS[] = {
    OV_FIELD(OvScaling, binding, TEXT),
    OV_FIELD(OvScaling, ranks, COUNT),
    OV_NESTED(OvScaling, points, LIST, ov_scaling_point),
    OV_FIELD(OvScaling, knee_threads, COUNT),
    OV_FIELD(OvScaling, serial_fraction, REAL),
    OV_FIELD(OvScaling, fit_error, REAL),
    OV_FIELD(OvScaling, extrapolated_threads, COUNT),
    OV_FIELD(OvScaling, extrapolated_speedup, REAL),
};
OV_DEFINE_RECORD(OvScaling, ov_scaling, SCALING_FIELDS)
