/* Lays the threads of a run over the machine's topology. Does no I/O. */
#pragma once

#include "machine/topology.h"
#include "model/topology_view.h"
#include "profile/sampling/tally.h"

OvTopologyView *ov_placement_view(const OvTally *tally, const OvTopology *topology);
