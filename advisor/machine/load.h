/* How busy the CPUs that we may use have been. */
#pragma once

#include "machine/topology.h"

/* CPU seconds since boot, counting what a hypervisor took; NAN if the system does not tell. */
double ov_busy_seconds(const OvTopology *topology);

/* The same, from the text of /proc/stat. */
double ov_busy_seconds_parse(const OvTopology *topology, const char *stat, long ticks_per_second);
