/* Prints the microseconds that a nearly empty region takes, and those of a barrier inside one. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BATCHES = 15,
    REPEATS = 200,
};

static _Thread_local volatile long executions;

/* In turn, as in a real program: the same region over and over would be served from the caches. */
static void open_two_regions(void)
{
#pragma omp parallel
    executions++;
#pragma omp parallel
    executions += 2;
}

static void open_regions(void)
{
    for (int i = 0; i < REPEATS / 2; i++) {
        open_two_regions();
    }
}

static void pass_barriers(void)
{
#pragma omp parallel
    for (int i = 0; i < REPEATS; i++) {
#pragma omp barrier
    }
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_microseconds(void (*batch)(void))
{
    double seconds[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        double start = omp_get_wtime();
        batch();
        seconds[i] = omp_get_wtime() - start;
    }
    qsort(seconds, BATCHES, sizeof seconds[0], compare);
    return seconds[BATCHES / 2] / REPEATS * 1e6;
}

int main(void)
{
    printf("%f\n", median_microseconds(open_regions));
    printf("%f\n", median_microseconds(pass_barriers));
    return 0;
}
