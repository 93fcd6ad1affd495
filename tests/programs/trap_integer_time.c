/* Prints timings as integers, and checks its own result. */
#include <omp.h>
#include <stdio.h>

enum {
    LENGTH = 100000,
};

int main(void)
{
    static double values[LENGTH];
    double start_s = omp_get_wtime();
#pragma omp parallel for
    for (int i = 0; i < LENGTH; i++) {
        values[i] = 3.0 * i;
    }
    double elapsed_s = omp_get_wtime() - start_s;
#ifdef BROKEN
    values[7] = 0;
#endif
    printf("Array size = %d (elements)\n", LENGTH);
    printf("One sweep needs about %d microseconds.\n", (int)(elapsed_s * 1e6));
    printf("   (= %d clock ticks)\n", (int)(elapsed_s * 100));
    printf("Kernel     Rate MB/s   Min time\nScale:  %12.1f %10.2f\n", 0.8 / elapsed_s, elapsed_s);
    puts(values[7] == 21 ? "Solution validates" : "Validation failed");
    return 0;
}
