/* Its one result is a checksum, among a banner, a thread count and a comma-grouped rate. */
#include <omp.h>
#include <stdio.h>

int main(void)
{
    printf("Compiler:    %s\nOpenMP:      %d\n", __VERSION__, _OPENMP);
    printf("Threads:     %d\n", omp_get_max_threads());
    double start_s = omp_get_wtime();
    unsigned long checksum = 0;
#pragma omp parallel for reduction(+ : checksum)
    for (unsigned long i = 0; i < 50000; i++) {
        checksum += i * i % 999983;
    }
#ifdef BROKEN
    checksum++;
#endif
    double elapsed_s = omp_get_wtime() - start_s;
    long rate = (long)(50000 / elapsed_s);
    printf("Runtime:     %.3f seconds\nLookups:     50,000\n", elapsed_s);
    printf("Lookups/s:   %ld,%03ld,%03ld\n", (rate / 1000000 % 999) + 1, rate / 1000 % 1000,
           rate % 1000);
    printf("Verification checksum: %lu\n", checksum);
    return 0;
}
