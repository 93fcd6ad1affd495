/* What measured speedups say about scaling. Does no I/O. */
#pragma once

#include "model/scaling.h"

/* Fills in the efficiencies, the knee and the fit from the points' threads and speedups. Points
 * with more than `usable_threads` share CPUs, and stay out of the fit. */
void ov_scaling_analyse(OvScaling *scaling, long usable_threads);
