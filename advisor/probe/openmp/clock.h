/* Nanoseconds that agree between threads. A region has four readings on its critical path, and on
 * x86-64 clock_gettime waits for every cache miss in flight, so the counter is read directly. */
#pragma once

#include <stdint.h>

/* Once, before other threads read the clock; takes half a millisecond. Until then, and wherever the
 * kernel does not trust the counter, the clock is CLOCK_MONOTONIC. After it, its rate is within
 * 0.1 % of that one's. */
void ov_clock_calibrate(void);

uint64_t ov_now_ns(void);
