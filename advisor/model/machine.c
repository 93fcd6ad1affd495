#include "model/machine.h"

static const OvField MACHINE_FIELDS[] = {
    OV_FIELD(OvMachine, host, TEXT),       OV_FIELD(OvMachine, architecture, TEXT),
    OV_FIELD(OvMachine, cpu, TEXT),        OV_FIELD(OvMachine, kernel, TEXT),
    OV_FIELD(OvMachine, packages, COUNT),  OV_FIELD(OvMachine, numa_nodes, COUNT),
    OV_FIELD(OvMachine, cores, COUNT),     OV_FIELD(OvMachine, hardware_threads, COUNT),
    OV_FIELD(OvMachine, cpu_quota, REAL),  OV_FIELD(OvMachine, usable_threads, COUNT),
    OV_FIELD(OvMachine, huge_pages, TEXT), OV_FIELD(OvMachine, environment, SETTINGS),
};
OV_DEFINE_RECORD(OvMachine, ov_machine, MACHINE_FIELDS)
