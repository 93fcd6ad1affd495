/* Prints a result and round-off residuals. With -DBROKEN, one is a NaN and it still exits 0. */
#include <math.h>
#include <omp.h>
#include <stdio.h>

int main(void)
{
    double start_s = omp_get_wtime();
    double forward = 0;
    double backward = 0;
#pragma omp parallel for reduction(+ : forward, backward)
    for (int i = 1; i <= 20000; i++) {
        forward += 1000 / (double)i;
        backward += 1000 / (double)(20001 - i);
    }
    double difference = fabs(forward - backward);
    printf("Num threads: %d\n", omp_get_max_threads());
    printf("   Final energy = %12.6e\n      MaxAbsDiff = %12.6e\n", forward, difference);
#ifdef BROKEN
    difference = -NAN;
#endif
    printf("      MaxRelDiff = %12.6e\n\n", difference / forward);
    double elapsed_s = omp_get_wtime() - start_s;
    printf("Elapsed time = %10.2f (s)\nFOM = %10.8g (z/s)\n", elapsed_s, 20 / elapsed_s);
    return 0;
}
