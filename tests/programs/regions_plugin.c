/* A plug-in that brings its runtime with it, and opens a region while it is still being loaded. */
#include <omp.h>

int count_threads(void);

int count_threads(void)
{
    int seen = 0;
#pragma omp parallel num_threads(3) /* @plugin */
    {
#pragma omp atomic
        seen |= 1 << omp_get_thread_num();
#pragma omp barrier
    }
    return __builtin_popcount(seen);
}

__attribute__((constructor)) static void on_load(void)
{
    count_threads();
}
