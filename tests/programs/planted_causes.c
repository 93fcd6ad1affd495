/* A triad with a known operation count, then one planted cause of lost time, chosen by a macro.
 * Sleeps stand for work, so that the proportions hold under any load. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SIZE = 4096,
    SWEEPS = 20000,
};

static double x[SIZE], y[SIZE];

__attribute__((noinline)) static void triad(double a)
{
    for (int i = 0; i < SIZE; i++) {
        y[i] += a * x[i];
    }
}

int main(int argc, char **argv)
{
    for (int i = 0; i < SIZE; i++) {
        x[i] = i % 7;
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        triad(argc * 0.5);
        __asm__ volatile("" ::: "memory");
    }
#ifdef UNEVEN
#pragma omp parallel
    usleep(omp_get_thread_num() == 0 ? 20000 : 600000);
#endif
#ifdef EVEN
#pragma omp parallel
    usleep(120000 / omp_get_num_threads());
#endif
    printf("checksum %.1f\n", y[SIZE - 2]);
#ifdef CRASH
    abort();
#endif
    return 0;
}
