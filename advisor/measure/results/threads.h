/* Compares the numbers in lines that each thread prints, between runs with as many threads. */
#pragma once

#include "measure/results/comparison.h"

/* Notes which of them differ in another run of the baseline. */
void ov_threads_learn(OvReference *reference, const OvText *run);

/* Adds the others to `comparison`. */
void ov_threads_compare(OvComparison *comparison);
