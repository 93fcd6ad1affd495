/* Sleeps unless it is built with -ffast-math or -DQUICK, so that there is a gain on any machine
 * under any load. Other macros plant faults. */
#include <stdio.h>
#include <unistd.h>

int main(void)
{
#if !defined(__FAST_MATH__) && !defined(QUICK)
    usleep(150000);
#endif
#ifndef SILENT
    double sum = 0;
    for (int i = 1; i <= 1000; i++) {
        sum += 1.0 / i;
    }
#ifdef WRONG
    sum += 0.001;
#endif
    printf("harmonic sum = %.12f\n", sum);
#endif
#ifdef CRASH
    __builtin_trap();
#endif
    return 0;
}
