#include "probe/openmp/clock.h"

#include "probe/common.h"

#include <string.h>

#ifdef __x86_64__

enum {
    CALIBRATION_NS = 500000,
    FRACTION_BITS = 32,
};

typedef struct {
    uint64_t ns, ticks;
} Moment;

/* Every thread reads this cache line: nothing else may be written in it. */
static struct {
    _Alignas(64) Moment origin;
    uint64_t ns_per_tick; /* fixed point; 0 if the counter is not used */
} counter;

/* The kernel picks this source only if the counter is steady and equal on all cores. */
static bool kernel_uses_counter(void)
{
    char name[8];
    ov_read_start("/sys/devices/system/clocksource/clocksource0/current_clocksource", name,
                  sizeof name);
    return strcmp(name, "tsc\n") == 0;
}

/* The tightest of several tries, since the thread can be interrupted in any one. */
static Moment read_both(void)
{
    Moment best = {0};
    uint64_t best_spread = UINT64_MAX;
    for (int i = 0; i < 8; i++) {
        uint64_t before = __builtin_ia32_rdtsc();
        uint64_t ns = ov_monotonic_ns();
        uint64_t spread = __builtin_ia32_rdtsc() - before;
        if (spread < best_spread) {
            best_spread = spread;
            best = (Moment){ns, before + spread / 2};
        }
    }
    return best;
}

void ov_clock_calibrate(void)
{
    if (counter.ns_per_tick || !kernel_uses_counter()) {
        return;
    }
    Moment first = read_both();
    do {
        counter.origin = read_both();
    } while (counter.origin.ns - first.ns < CALIBRATION_NS);
    counter.ns_per_tick = ((unsigned __int128)(counter.origin.ns - first.ns) << FRACTION_BITS) /
                          (counter.origin.ticks - first.ticks);
}

uint64_t ov_now_ns(void)
{
    if (!counter.ns_per_tick) {
        return ov_monotonic_ns();
    }
    __int128 ticks = (int64_t)(__builtin_ia32_rdtsc() - counter.origin.ticks);
    return counter.origin.ns + (uint64_t)(ticks * counter.ns_per_tick >> FRACTION_BITS);
}

#else

void ov_clock_calibrate(void)
{
}

uint64_t ov_now_ns(void)
{
    return ov_monotonic_ns();
}

#endif
